import { Inject } from '@nestjs/common';
import {
  Command,
  CommandHandler,
  type ICommandHandler,
  type IQueryHandler,
  Query,
  QueryHandler,
} from '@nestjs/cqrs';
import {
  formatInstantOrNull,
  type QueueList,
  type QueueView,
  queueViewOf,
} from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import type { QueueSettings } from '@tocsin/domain';
import type { History } from '@tocsin/history';
import type { Host } from '@tocsin/system';
import { answered } from '../audit/history-answers';
import { catchUp, expectUpgraded } from '../catch-up';
import { RateLimiter } from '../rate-limiter';
import { CONTROL, HISTORY, HOST } from '../tokens';

/** Each change stays on the control topic, which every process reads whole when it starts. */
const CHANGES_PER_SECOND = 2;
/** Enough to configure, at once, every queue that a caller may have. */
const BURST_SECONDS = 500;

export class ConfigureQueueCommand extends Command<QueueView> {
  constructor(
    readonly caller: string,
    readonly name: string,
    readonly patch: Partial<QueueSettings>,
  ) {
    super();
  }
}

@CommandHandler(ConfigureQueueCommand)
export class ConfigureQueueHandler implements ICommandHandler<ConfigureQueueCommand> {
  private readonly limiter: RateLimiter;

  constructor(
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(HOST) host: Host,
  ) {
    this.limiter = new RateLimiter(host.clock, 'limit on queue changes per second', BURST_SECONDS);
  }

  async execute({ caller, name, patch }: ConfigureQueueCommand): Promise<QueueView> {
    this.limiter.take(caller, CHANGES_PER_SECOND, 1);
    return queueViewOf(name, await this.control.configureQueue(caller, name, patch));
  }
}

export class GetQueueQuery extends Query<QueueView> {
  constructor(
    readonly caller: string,
    readonly name: string,
  ) {
    super();
  }
}

@QueryHandler(GetQueueQuery)
export class GetQueueHandler implements IQueryHandler<GetQueueQuery> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute({ caller, name }: GetQueueQuery): Promise<QueueView> {
    await catchUp(this.control);
    return queueViewOf(name, this.control.queue(caller, name));
  }
}

const NO_WORK = { pending: 0, backlog: 0, inFlight: 0, deadLetters: 0, oldestDueAt: null };

export class ListQueuesQuery extends Query<QueueList> {
  constructor(
    readonly caller: string,
    readonly withWork: boolean,
  ) {
    super();
  }
}

@QueryHandler(ListQueuesQuery)
export class ListQueuesHandler implements IQueryHandler<ListQueuesQuery> {
  constructor(
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(HISTORY) private readonly history: History,
  ) {}

  async execute({ caller, withWork }: ListQueuesQuery): Promise<QueueList> {
    const { control } = this;
    await catchUp(control);
    const work = withWork ? await this.workOf(caller) : undefined;
    const names = new Set([...control.queues(caller).keys(), ...(work?.keys() ?? [])]);
    return {
      items: [...names].sort().map((name) => ({
        ...queueViewOf(name, control.queue(caller, name)),
        ...(work && { work: work.get(name) ?? NO_WORK }),
      })),
    };
  }

  private async workOf(caller: string): Promise<Map<string, QueueView['work']>> {
    await expectUpgraded(this.control);
    const { value } = answered(await this.history.queues(caller));
    return new Map(
      value.map(({ queue, ...work }) => [
        queue,
        { ...work, oldestDueAt: formatInstantOrNull(work.oldestDueAt) },
      ]),
    );
  }
}
