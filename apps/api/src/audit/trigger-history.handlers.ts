import { Inject } from '@nestjs/common';
import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import {
  eventsViewOf,
  type ListQuery,
  notFound,
  ProblemError,
  type TriggerEvents,
} from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { type Answered, byId, type Page, type Recorded, type TriggerFilter } from '@tocsin/domain';
import type { History } from '@tocsin/history';
import { expectFilterKnown } from '../catch-up';
import { CONTROL, GATEWAY, HISTORY } from '../tokens';
import { READ_UNAVAILABLE } from '../triggers/trigger-problems';
import { answered } from './history-answers';

export class ListTriggersQuery extends Query<Answered<Page<Recorded>>> {
  constructor(
    readonly caller: string,
    readonly list: ListQuery<TriggerFilter>,
  ) {
    super();
  }
}

@QueryHandler(ListTriggersQuery)
export class ListTriggersHandler implements IQueryHandler<ListTriggersQuery> {
  constructor(
    @Inject(HISTORY) private readonly history: History,
    @Inject(CONTROL) private readonly control: CallerAdmin,
  ) {}

  async execute({ caller, list }: ListTriggersQuery): Promise<Answered<Page<Recorded>>> {
    await expectFilterKnown(this.control, list.filter);
    return answered(await this.history.triggers(caller, list.filter, list.page));
  }
}

export class GetTriggerEventsQuery extends Query<TriggerEvents> {
  constructor(
    readonly caller: string,
    readonly triggerId: string,
  ) {
    super();
  }
}

@QueryHandler(GetTriggerEventsQuery)
export class GetTriggerEventsHandler implements IQueryHandler<GetTriggerEventsQuery> {
  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(HISTORY) private readonly history: History,
  ) {}

  async execute({ caller, triggerId }: GetTriggerEventsQuery): Promise<TriggerEvents> {
    const recorded = answered(await this.history.record(caller, triggerId));
    if (recorded.value !== null) return eventsViewOf(recorded.value, recorded.lagMs);

    // It may have been registered a moment ago, and a 404 would say that it had been lost.
    const ref = byId(triggerId);
    const found = await this.gateway.lookUp(caller, ref);
    if (found.type !== 'Trigger' && found.type !== 'Rejection') {
      throw new ProblemError(found.type === 'NotFound' ? notFound(ref) : READ_UNAVAILABLE);
    }
    const { value, lagMs } = answered(await this.history.record(caller, triggerId));
    return eventsViewOf(value ?? { row: found, timeline: [], omitted: 0 }, lagMs);
  }
}
