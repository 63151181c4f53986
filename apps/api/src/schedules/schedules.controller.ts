import { Controller, Inject, Req, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import {
  expectNoFields,
  parseBackfill,
  parseSchedule,
  parseScheduleBatch,
  parseScheduleChange,
  parseScheduleListQuery,
  parseScheduleName,
  renderSchedule,
  renderScheduleList,
  ROUTES,
} from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import type { Host } from '@tocsin/system';
import type { FastifyReply } from 'fastify';
import { callerOf } from '../auth/gate';
import { type ApiRequest, jsonBodyOf } from '../http/api-request';
import { sendDecision, sendJson, sendJsonText } from '../http/replies';
import { Serves } from '../http/serves';
import { CONTROL, HOST } from '../tokens';
import { HttpIngress } from '../triggers/ingress';
import { BackfillScheduleCommand } from './backfill-schedule.handler';
import { ChangeScheduleCommand } from './change-schedule.handler';
import { DeleteScheduleCommand } from './delete-schedule.handler';
import { PauseScheduleCommand, ResumeScheduleCommand } from './pause.handlers';
import { PutScheduleBatchCommand } from './put-schedule-batch.handler';
import { type Accepted, PutScheduleCommand } from './put-schedule.handler';
import { GetRunResultsQuery, GetScheduleQuery, ListSchedulesQuery } from './read.handlers';
import { runKeyOf } from './run-key';
import { RunScheduleCommand } from './run-schedule.handler';

type RequestByName = ApiRequest<{ name: string }>;

@Controller()
export class SchedulesController {
  constructor(
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(QueryBus) private readonly queries: QueryBus,
    @Inject(HttpIngress) private readonly ingress: HttpIngress,
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(HOST) private readonly host: Host,
  ) {}

  @Serves(ROUTES.putSchedule)
  async put(@Req() request: RequestByName, @Res() reply: FastifyReply): Promise<void> {
    const caller = callerOf(request);
    const schedule = parseSchedule(request.params.name, jsonBodyOf(request));
    this.sendPut(
      reply,
      await this.commands.execute(new PutScheduleCommand(caller, schedule, this.ingress)),
    );
  }

  @Serves(ROUTES.patchSchedule)
  async patch(@Req() request: RequestByName, @Res() reply: FastifyReply): Promise<void> {
    const [caller, name] = scheduleOf(request);
    const change = parseScheduleChange(name, jsonBodyOf(request));
    this.sendPut(
      reply,
      await this.commands.execute(new ChangeScheduleCommand(caller, name, change)),
    );
  }

  @Serves(ROUTES.putSchedules)
  async putBatch(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = callerOf(request);
    const items = parseScheduleBatch(jsonBodyOf(request));
    const command = new PutScheduleBatchCommand(caller, items, this.ingress);
    sendJson(reply, 200, { results: await this.commands.execute(command) });
  }

  @Serves(ROUTES.listSchedules)
  async list(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = callerOf(request);
    const query = new ListSchedulesQuery(caller, parseScheduleListQuery(request.query));
    const page = await this.queries.execute(query);
    const results = await this.queries.execute(new GetRunResultsQuery(caller, page.schedules));
    sendJsonText(reply, 200, renderScheduleList(page, this.now(), results));
  }

  @Serves(ROUTES.getSchedule)
  async get(@Req() request: RequestByName, @Res() reply: FastifyReply): Promise<void> {
    const [caller, name] = scheduleOf(request);
    const schedule = await this.queries.execute(new GetScheduleQuery(caller, name));
    const results = await this.queries.execute(new GetRunResultsQuery(caller, [schedule]));
    sendJsonText(reply, 200, renderSchedule(schedule, this.now(), undefined, results.get(name)));
  }

  @Serves(ROUTES.deleteSchedule)
  async delete(@Req() request: RequestByName, @Res() reply: FastifyReply): Promise<void> {
    const command = new DeleteScheduleCommand(...scheduleOf(request), this.ingress);
    sendDecision(reply, await this.commands.execute(command));
  }

  @Serves(ROUTES.pauseSchedule)
  async pause(@Req() request: RequestByName, @Res() reply: FastifyReply): Promise<void> {
    const command = new PauseScheduleCommand(...scheduleOf(request));
    expectNoFields(jsonBodyOf(request));
    sendDecision(reply, await this.commands.execute(command));
  }

  @Serves(ROUTES.resumeSchedule)
  async resume(@Req() request: RequestByName, @Res() reply: FastifyReply): Promise<void> {
    const command = new ResumeScheduleCommand(...scheduleOf(request));
    expectNoFields(jsonBodyOf(request));
    sendDecision(reply, await this.commands.execute(command));
  }

  @Serves(ROUTES.runSchedule)
  async run(@Req() request: RequestByName, @Res() reply: FastifyReply): Promise<void> {
    const [caller, name] = scheduleOf(request);
    expectNoFields(jsonBodyOf(request));
    const { key, warnings } = await runKeyOf(request, this.control);
    const { run, isRepeat } = await this.commands.execute(
      new RunScheduleCommand(caller, name, key),
    );
    if (isRepeat) void reply.header('idempotent-replayed', 'true');
    sendDecision(reply, { ...run, warnings }, isRepeat ? 200 : 201);
  }

  @Serves(ROUTES.backfillSchedule)
  async backfill(@Req() request: RequestByName, @Res() reply: FastifyReply): Promise<void> {
    const [caller, name] = scheduleOf(request);
    const range = parseBackfill(jsonBodyOf(request), this.now());
    const { key, warnings } = await runKeyOf(request, this.control);
    const command = new BackfillScheduleCommand(caller, name, range, key);
    sendDecision(reply, { ...(await this.commands.execute(command)), warnings });
  }

  private sendPut(reply: FastifyReply, answer: Accepted): void {
    const { warnings } = answer;
    if (answer.httpStatus === 202) sendDecision(reply, { outcome: answer.outcome, warnings });
    else
      sendJsonText(reply, answer.httpStatus, renderSchedule(answer.schedule, this.now(), warnings));
  }

  private now(): number {
    return this.host.clock.now();
  }
}

function scheduleOf(request: RequestByName): [caller: string, name: string] {
  return [callerOf(request), parseScheduleName(request.params.name)];
}
