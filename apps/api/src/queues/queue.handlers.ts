import { Inject } from '@nestjs/common';
import {
  Command,
  CommandHandler,
  type ICommandHandler,
  type IQueryHandler,
  Query,
  QueryHandler,
} from '@nestjs/cqrs';
import { type QueueList, type QueueView, queueViewOf } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import type { QueueSettings } from '@tocsin/domain';
import type { Host } from '@tocsin/system';
import { catchUp } from '../catch-up';
import { RateLimiter } from '../rate-limiter';
import { CONTROL, HOST } from '../tokens';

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

export class ListQueuesQuery extends Query<QueueList> {
  constructor(readonly caller: string) {
    super();
  }
}

@QueryHandler(ListQueuesQuery)
export class ListQueuesHandler implements IQueryHandler<ListQueuesQuery> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute({ caller }: ListQueuesQuery): Promise<QueueList> {
    await catchUp(this.control);
    const queues = [...this.control.queues(caller)].sort(([a], [b]) => (a < b ? -1 : 1));
    return { items: queues.map(([name, settings]) => queueViewOf(name, settings)) };
  }
}
