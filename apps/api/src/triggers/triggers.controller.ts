import { Controller, Inject, Req, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import {
  type Fingerprints,
  IDEMPOTENCY_KEY_HEADER,
  parseBatch,
  parseFingerprintsRequest,
  parseKey,
  parsePatch,
  parseQueryFlag,
  parseTrigger,
  parseUpsert,
  refusal,
  type RegisterAccepted,
  type Registered,
  renderTrigger,
  ROUTES,
  type UndecidedRegister,
} from '@tocsin/contracts';
import { byId, byKey, type TriggerRef } from '@tocsin/domain';
import type { FastifyReply } from 'fastify';
import { callerOf } from '../auth/gate';
import { RegionNames } from '../forwarding/region-names';
import { type ApiRequest, idempotencyKeyOf, jsonBodyOf, triggerIdOf } from '../http/api-request';
import { sendDecision, sendJson, sendJsonText, sendProblem } from '../http/replies';
import { Serves } from '../http/serves';
import { CancelTriggerCommand } from './cancel-trigger.handler';
import { HttpIngress } from './ingress';
import { GetFingerprintsQuery } from './get-fingerprints.handler';
import { GetTriggerQuery } from './get-trigger.handler';
import { PurgeTriggerCommand } from './purge-trigger.handler';
import { RegisterBatchCommand } from './register-batch.handler';
import { RegisterTriggerCommand } from './register-trigger.handler';
import type { RegisterAnswer } from './registration.service';
import { UpdateTriggerCommand } from './update-trigger.handler';
import { UpsertTriggerCommand } from './upsert-trigger.handler';

type RequestByKey = ApiRequest<{ key: string }>;
type RequestByRef = ApiRequest<{ id: string; key?: undefined } | { key: string }>;

@Controller()
export class TriggersController {
  constructor(
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(QueryBus) private readonly queries: QueryBus,
    @Inject(HttpIngress) private readonly ingress: HttpIngress,
    @Inject(RegionNames) private readonly regions: RegionNames,
  ) {}

  @Serves(ROUTES.registerTrigger)
  async register(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = callerOf(request);
    const trigger = parseTrigger(jsonBodyOf(request), idempotencyKeyOf(request), request.headers);
    const command = new RegisterTriggerCommand(caller, trigger, this.ingress);
    sendRegistered(reply, await this.commands.execute(command), this.regions);
  }

  @Serves(ROUTES.registerBatch)
  async registerBatch(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = callerOf(request);
    if (idempotencyKeyOf(request) !== undefined) {
      const detail = `${IDEMPOTENCY_KEY_HEADER} does not cover a batch. Give each item an idempotencyKey instead.`;
      throw refusal('unknown_field', detail, IDEMPOTENCY_KEY_HEADER);
    }
    const command = new RegisterBatchCommand(
      caller,
      parseBatch(jsonBodyOf(request), request.headers),
      this.ingress,
    );
    sendJson(reply, 200, this.regions.named({ results: await this.commands.execute(command) }));
  }

  @Serves(ROUTES.getFingerprints)
  fingerprints(@Req() request: ApiRequest): Promise<Fingerprints> {
    const { requests } = parseFingerprintsRequest(jsonBodyOf(request));
    return this.queries.execute(new GetFingerprintsQuery(callerOf(request), requests));
  }

  @Serves(ROUTES.putTriggerByKey)
  async upsert(@Req() request: RequestByKey, @Res() reply: FastifyReply): Promise<void> {
    const caller = callerOf(request);
    const trigger = parseUpsert(
      request.params.key,
      jsonBodyOf(request),
      idempotencyKeyOf(request),
      request.headers,
    );
    const command = new UpsertTriggerCommand(caller, trigger, this.ingress);
    sendRegistered(reply, await this.commands.execute(command), this.regions);
  }

  @Serves(ROUTES.getTrigger, ROUTES.getTriggerByKey)
  async get(@Req() request: RequestByRef, @Res() reply: FastifyReply): Promise<void> {
    const caller = callerOf(request);
    const trigger = await this.queries.execute(new GetTriggerQuery(caller, refOf(request)));
    sendJsonText(reply, 200, renderTrigger(trigger, this.regions.own));
  }

  @Serves(ROUTES.updateTrigger, ROUTES.updateTriggerByKey)
  async update(@Req() request: RequestByRef, @Res() reply: FastifyReply): Promise<void> {
    const caller = callerOf(request);
    const ref = refOf(request);
    const patch = parsePatch(jsonBodyOf(request), request.params.key);
    const command = new UpdateTriggerCommand(caller, ref, patch, this.ingress);
    sendDecision(reply, this.regions.named(await this.commands.execute(command)));
  }

  @Serves(ROUTES.cancelTrigger, ROUTES.cancelTriggerByKey)
  async cancel(@Req() request: RequestByRef, @Res() reply: FastifyReply): Promise<void> {
    const caller = callerOf(request);
    const purge = parseQueryFlag('purge', request.query.purge);
    const ref = refOf(request);
    const command =
      purge && ref.type === 'ById'
        ? new PurgeTriggerCommand(caller, ref.triggerId)
        : new CancelTriggerCommand(caller, ref, purge, this.ingress);
    sendDecision(reply, this.regions.named(await this.commands.execute(command)));
  }
}

function refOf({ params }: RequestByRef): TriggerRef {
  return params.key === undefined ? byId(triggerIdOf(params)) : byKey(parseKey(params.key));
}

function sendRegistered(
  reply: FastifyReply,
  { result, isRepeat }: RegisterAnswer,
  regions: RegionNames,
): void {
  if ('error' in result) {
    sendProblem(reply, result.error);
    return;
  }
  if (isRepeat) void reply.header('idempotent-replayed', 'true');
  sendJson(reply, result.httpStatus, regions.named(answerOf(result)));
}

function answerOf(result: RegisterAccepted): Registered | UndecidedRegister {
  const { triggerId, fireAt, outcome, warnings } = result;
  return outcome === undefined
    ? { triggerId, fireAt, status: 'pending', warnings }
    : { outcome, triggerId, fireAt, warnings };
}
