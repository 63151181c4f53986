import { Controller, Get, Inject, Post, Req, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import {
  type DeadLetterGroupList,
  deadLetterListQuerySchema,
  expectNoFields,
  parseBulkReplay,
  parseDeadLetterListQuery,
  renderTriggerList,
} from '@tocsin/contracts';
import type { Host } from '@tocsin/system';
import type { FastifyReply } from 'fastify';
import { AccessService } from '../auth/access.service';
import { type ApiRequest, jsonBodyOf, parametersOf, triggerIdOf } from '../http/api-request';
import { sendDecision, sendJsonText } from '../http/replies';
import { HOST } from '../tokens';
import { BulkReplayCommand } from './bulk-replay.handler';
import { GroupDeadLettersQuery, ListDeadLettersQuery } from './read.handlers';
import { ReplayTriggerCommand } from './replay-trigger.handler';

@Controller('v1')
export class DeadLettersController {
  constructor(
    @Inject(AccessService) private readonly access: AccessService,
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(QueryBus) private readonly queries: QueryBus,
    @Inject(HOST) private readonly host: Host,
  ) {}

  @Get('dead-letters')
  async list(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = await this.access.callerOf(request, parametersOf(deadLetterListQuerySchema));
    const query = new ListDeadLettersQuery(caller, parseDeadLetterListQuery(request.query));
    sendJsonText(reply, 200, renderTriggerList(await this.queries.execute(query)));
  }

  @Get('dead-letters/groups')
  async groups(@Req() request: ApiRequest): Promise<DeadLetterGroupList> {
    return this.queries.execute(new GroupDeadLettersQuery(await this.access.callerOf(request)));
  }

  @Post('dead-letters/replay')
  async replayAll(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = await this.access.callerOf(request);
    const replay = parseBulkReplay(jsonBodyOf(request), this.host.clock.now());
    sendDecision(reply, await this.commands.execute(new BulkReplayCommand(caller, replay)));
  }

  @Post('triggers/:id/replay')
  async replay(
    @Req() request: ApiRequest<{ id: string }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const caller = await this.access.callerOf(request);
    expectNoFields(jsonBodyOf(request));
    const command = new ReplayTriggerCommand(caller, triggerIdOf(request.params));
    sendDecision(reply, await this.commands.execute(command));
  }
}
