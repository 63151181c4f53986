import { Controller, Delete, Get, Inject, Post, Req, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import {
  IDEMPOTENCY_KEY_HEADER,
  parseBatch,
  parseTrigger,
  refusal,
  type RegisterAccepted,
  type Registered,
  renderTrigger,
  type UndecidedRegister,
  unsupportedField,
} from '@tocsin/contracts';
import type { FastifyReply } from 'fastify';
import { AccessService } from '../auth/access.service';
import { type ApiRequest, jsonBodyOf } from '../http/api-request';
import { sendJson, sendJsonText, sendProblem } from '../http/replies';
import { CancelTriggerCommand } from './cancel-trigger.handler';
import { GetTriggerQuery } from './get-trigger.handler';
import { RegisterBatchCommand } from './register-batch.handler';
import { RegisterTriggerCommand } from './register-trigger.handler';

type RequestById = ApiRequest<{ id: string }>;

@Controller('v1/triggers')
export class TriggersController {
  constructor(
    @Inject(AccessService) private readonly access: AccessService,
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(QueryBus) private readonly queries: QueryBus,
  ) {}

  @Post()
  async register(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = await this.access.callerOf(request);
    const trigger = parseTrigger(jsonBodyOf(request), idempotencyKeyOf(request));
    const result = await this.commands.execute(new RegisterTriggerCommand(caller, trigger));
    if ('error' in result) {
      sendProblem(reply, result.error);
      return;
    }
    if (result.httpStatus === 200) void reply.header('idempotent-replayed', 'true');
    sendJson(reply, result.httpStatus, answerOf(result));
  }

  @Post('batch')
  async registerBatch(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = await this.access.callerOf(request);
    if (idempotencyKeyOf(request) !== undefined) {
      const detail = `${IDEMPOTENCY_KEY_HEADER} does not cover a batch. Give each item an idempotencyKey instead.`;
      throw refusal('unknown_field', detail, IDEMPOTENCY_KEY_HEADER);
    }
    const items = parseBatch(jsonBodyOf(request));
    const results = await this.commands.execute(new RegisterBatchCommand(caller, items));
    sendJson(reply, 200, { results });
  }

  @Get(':id')
  async get(@Req() request: RequestById, @Res() reply: FastifyReply): Promise<void> {
    const caller = await this.access.callerOf(request);
    const trigger = await this.queries.execute(new GetTriggerQuery(caller, request.params.id));
    sendJsonText(reply, 200, renderTrigger(trigger));
  }

  @Delete(':id')
  async cancel(@Req() request: RequestById, @Res() reply: FastifyReply): Promise<void> {
    const caller = await this.access.callerOf(request, ['caller', 'purge']);
    if ((request.query.purge ?? 'false') !== 'false') throw unsupportedField('purge');
    const result = await this.commands.execute(new CancelTriggerCommand(caller, request.params.id));
    sendJson(reply, 'outcome' in result ? 202 : 200, result);
  }
}

function idempotencyKeyOf({ headers }: ApiRequest): string | undefined {
  return headers['idempotency-key']?.toString();
}

function answerOf(result: RegisterAccepted): Registered | UndecidedRegister {
  const { triggerId, fireAt, outcome } = result;
  return outcome === undefined
    ? { triggerId, fireAt, status: 'pending' }
    : { outcome, triggerId, fireAt };
}
