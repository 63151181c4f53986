import { Controller, Get, Inject, Patch, Put, Req } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import {
  parseName,
  parseQueue,
  parseQueuePatch,
  type QueueList,
  type QueueView,
} from '@tocsin/contracts';
import { AccessService } from '../auth/access.service';
import { type ApiRequest, jsonBodyOf } from '../http/api-request';
import { ConfigureQueueCommand, GetQueueQuery, ListQueuesQuery } from './queue.handlers';

type RequestByName = ApiRequest<{ name: string }>;

@Controller('v1/queues')
export class QueuesController {
  constructor(
    @Inject(AccessService) private readonly access: AccessService,
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(QueryBus) private readonly queries: QueryBus,
  ) {}

  @Get()
  async list(@Req() request: ApiRequest): Promise<QueueList> {
    return this.queries.execute(new ListQueuesQuery(await this.access.callerOf(request)));
  }

  @Get(':name')
  async get(@Req() request: RequestByName): Promise<QueueView> {
    const caller = await this.access.callerOf(request);
    return this.queries.execute(new GetQueueQuery(caller, parseName(request.params.name, 'name')));
  }

  @Put(':name')
  put(@Req() request: RequestByName): Promise<QueueView> {
    return this.configure(request, parseQueue);
  }

  @Patch(':name')
  patch(@Req() request: RequestByName): Promise<QueueView> {
    return this.configure(request, parseQueuePatch);
  }

  private async configure(
    request: RequestByName,
    parse: typeof parseQueuePatch,
  ): Promise<QueueView> {
    const caller = await this.access.callerOf(request);
    const name = parseName(request.params.name, 'name');
    const patch = parse(name, jsonBodyOf(request));
    return this.commands.execute(new ConfigureQueueCommand(caller, name, patch));
  }
}
