import { Controller, Inject, Req, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import {
  type DeadLetterGroupList,
  expectNoFields,
  parseBulkReplay,
  parseDeadLetterListQuery,
  renderTriggerList,
  renderWithCaller,
  ROUTES,
} from '@tocsin/contracts';
import { EVERYONE } from '@tocsin/history';
import type { Host } from '@tocsin/system';
import type { FastifyReply } from 'fastify';
import { callerOf } from '../auth/gate';
import { type ApiRequest, jsonBodyOf, triggerIdOf } from '../http/api-request';
import { sendDecision, sendJsonText } from '../http/replies';
import { Serves } from '../http/serves';
import { HOST } from '../tokens';
import { BulkReplayCommand } from './bulk-replay.handler';
import { GroupDeadLettersQuery, ListDeadLettersQuery } from './read.handlers';
import { ReplayTriggerCommand } from './replay-trigger.handler';

@Controller()
export class DeadLettersController {
  constructor(
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(QueryBus) private readonly queries: QueryBus,
    @Inject(HOST) private readonly host: Host,
  ) {}

  @Serves(ROUTES.listDeadLetters)
  async list(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = callerOf(request);
    const query = new ListDeadLettersQuery(caller, parseDeadLetterListQuery(request.query));
    sendJsonText(reply, 200, renderTriggerList(await this.queries.execute(query)));
  }

  @Serves(ROUTES.listAllDeadLetters)
  async listAll(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const query = new ListDeadLettersQuery(EVERYONE, parseDeadLetterListQuery(request.query));
    sendJsonText(
      reply,
      200,
      renderTriggerList(await this.queries.execute(query), renderWithCaller),
    );
  }

  @Serves(ROUTES.groupDeadLetters)
  groups(@Req() request: ApiRequest): Promise<DeadLetterGroupList> {
    return this.queries.execute(new GroupDeadLettersQuery(callerOf(request)));
  }

  @Serves(ROUTES.replayDeadLetters)
  async replayAll(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = callerOf(request);
    const replay = parseBulkReplay(jsonBodyOf(request), this.host.clock.now());
    sendDecision(reply, await this.commands.execute(new BulkReplayCommand(caller, replay)));
  }

  @Serves(ROUTES.replayTrigger)
  async replay(
    @Req() request: ApiRequest<{ id: string }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const caller = callerOf(request);
    expectNoFields(jsonBodyOf(request));
    const command = new ReplayTriggerCommand(caller, triggerIdOf(request.params));
    sendDecision(reply, await this.commands.execute(command));
  }
}
