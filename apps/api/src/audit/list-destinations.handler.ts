import { Inject } from '@nestjs/common';
import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import { type DestinationList, type DestinationView, formatInstantOrNull } from '@tocsin/contracts';
import { isPullDestination, PULL_PREFIX } from '@tocsin/domain';
import type { History } from '@tocsin/history';
import { GATEWAY, HISTORY } from '../tokens';
import { answered } from './history-answers';

const NOTHING_WAITS = { pending: 0, backlog: 0, inFlight: 0, deadLetters: 0, oldestDueAt: null };

export class ListDestinationsQuery extends Query<DestinationList> {
  constructor(readonly caller: string) {
    super();
  }
}

/** Backlogs come from history. Breakers and waiting workers are in the owners' memory alone. */
@QueryHandler(ListDestinationsQuery)
export class ListDestinationsHandler implements IQueryHandler<ListDestinationsQuery> {
  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(HISTORY) private readonly history: History,
  ) {}

  async execute({ caller }: ListDestinationsQuery): Promise<DestinationList> {
    const [answer, { open, pulledQueues, isComplete }] = await Promise.all([
      this.history.destinations(caller),
      this.gateway.breakers(caller),
    ]);
    const { value: backlogs, lagMs } = answered(answer);
    const breakers = new Map(open.map((breaker) => [breaker.destination, breaker]));
    const listed = new Set(backlogs.map(({ destination }) => destination));
    const idle = [...breakers.keys()]
      .filter((destination) => !listed.has(destination))
      .map((destination) => ({ destination, ...NOTHING_WAITS }));

    const isPulled = (destination: string): boolean | null =>
      pulledQueues.includes(destination.slice(PULL_PREFIX.length)) || (isComplete ? false : null);
    const items = [...backlogs, ...idle].map((backlog): DestinationView => {
      const breaker = breakers.get(backlog.destination);
      return {
        ...backlog,
        oldestDueAt: formatInstantOrNull(backlog.oldestDueAt),
        breaker: breaker ? 'open' : isComplete ? 'closed' : 'unknown',
        openSince: formatInstantOrNull(breaker?.openSince ?? null),
        nextProbeAt: formatInstantOrNull(breaker?.nextProbeAt ?? null),
        ...(isPullDestination(backlog.destination) && { isPulled: isPulled(backlog.destination) }),
      };
    });
    return { items, lagMs };
  }
}
