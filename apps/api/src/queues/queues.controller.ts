import { Controller, Inject, Req } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import {
  parseName,
  parseQueue,
  parseQueuePatch,
  parseWithWork,
  type QueueList,
  type QueueView,
  ROUTES,
} from '@tocsin/contracts';
import { callerOf } from '../auth/gate';
import { type ApiRequest, jsonBodyOf } from '../http/api-request';
import { Serves } from '../http/serves';
import { ConfigureQueueCommand, GetQueueQuery, ListQueuesQuery } from './queue.handlers';

type RequestByName = ApiRequest<{ name: string }>;

@Controller()
export class QueuesController {
  constructor(
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(QueryBus) private readonly queries: QueryBus,
  ) {}

  @Serves(ROUTES.listQueues)
  list(@Req() request: ApiRequest): Promise<QueueList> {
    return this.queries.execute(
      new ListQueuesQuery(callerOf(request), parseWithWork(request.query)),
    );
  }

  @Serves(ROUTES.getQueue)
  get(@Req() request: RequestByName): Promise<QueueView> {
    const caller = callerOf(request);
    return this.queries.execute(new GetQueueQuery(caller, parseName(request.params.name, 'name')));
  }

  @Serves(ROUTES.putQueue)
  put(@Req() request: RequestByName): Promise<QueueView> {
    return this.configure(request, parseQueue);
  }

  @Serves(ROUTES.patchQueue)
  patch(@Req() request: RequestByName): Promise<QueueView> {
    return this.configure(request, parseQueuePatch);
  }

  private configure(request: RequestByName, parse: typeof parseQueuePatch): Promise<QueueView> {
    const caller = callerOf(request);
    const name = parseName(request.params.name, 'name');
    const patch = parse(name, jsonBodyOf(request));
    return this.commands.execute(new ConfigureQueueCommand(caller, name, patch));
  }
}
