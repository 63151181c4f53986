import { Controller, Inject } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { MessagePattern } from '@nestjs/microservices';
import {
  inHeaderTerms,
  type IntakeRequest,
  namesInHeaders,
  namesInIntakeRecord,
  parseHeaderRequest,
  parseIntakeRecord,
  type Problem,
  ProblemError,
} from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import type { RefusedRecord } from '@tocsin/public-topics';
import { type Host, StepsPerTurn } from '@tocsin/system';
import { RegionNames } from '../forwarding/region-names';
import { DeleteScheduleCommand } from '../schedules/delete-schedule.handler';
import { PutScheduleCommand } from '../schedules/put-schedule.handler';
import { CONTROL, HOST } from '../tokens';
import { CancelTagCommand } from '../triggers/cancel-tag.handler';
import { CancelTriggerCommand } from '../triggers/cancel-trigger.handler';
import type { Ingress } from '../triggers/ingress';
import { RegisterTriggerCommand } from '../triggers/register-trigger.handler';
import type { RegisterAnswer } from '../triggers/registration.service';
import { UpdateTriggerCommand } from '../triggers/update-trigger.handler';
import { UpsertTriggerCommand } from '../triggers/upsert-trigger.handler';
import {
  type BatchResult,
  INTAKE_PATTERN,
  type IntakeBatch,
  type IntakeRecord,
  type SourcedInput,
} from './intake-batch';
import { CALLER_NOT_FOUND, INTAKE_NOT_ALLOWED, INTERNAL_ERROR } from './intake-problems';
import { KafkaIngress } from './kafka-ingress';

/** Of all partitions together. A firing needs several turns of the event loop, so each must be short. */
const RECORDS_PER_TURN = 100;

/** Turns records into the commands that the HTTP routes give. It waits for no verdict. */
@Controller()
export class IntakeController {
  private readonly steps: StepsPerTurn;

  constructor(
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(RegionNames) private readonly regions: RegionNames,
    @Inject(HOST) private readonly host: Host,
  ) {
    this.steps = new StepsPerTurn(host.clock, RECORDS_PER_TURN);
  }

  @MessagePattern(INTAKE_PATTERN)
  async take(batch: IntakeBatch): Promise<BatchResult> {
    const inputs: SourcedInput[] = [];
    const refused: RefusedRecord[] = [];
    for (const [index, record] of batch.records.entries()) {
      await this.steps.take();
      const ingress = new KafkaIngress(batch, record, this.host.random);
      const problem = await this.problemOf(batch, record, ingress);
      if (problem?.code === 'rate_limited') {
        return { inputs, refused, deferred: batch.records.slice(index) };
      }
      if (problem) refused.push(refusedRecordOf(batch, record, problem));
      else for (const input of ingress.inputs) inputs.push({ record, input });
    }
    return { inputs, refused, deferred: [] };
  }

  private async problemOf(
    { source, boundCaller }: IntakeBatch,
    { offset, content }: IntakeRecord,
    ingress: Ingress,
  ): Promise<Problem | undefined> {
    if (content.type === 'Refused') return content.problem;
    try {
      const request =
        content.type === 'Json'
          ? parseIntakeRecord(content.json, boundCaller, content.trace)
          : parseHeaderRequest(content.record, boundCaller);
      const settings = this.control.caller(request.caller);
      if (!settings) return CALLER_NOT_FOUND;
      if (boundCaller === undefined && !settings.kafkaIntake) return INTAKE_NOT_ALLOWED;
      const elsewhere = this.regions.problemIfElsewhere(request.region, 'on the intake');
      return elsewhere ?? (await this.execute(request, ingress));
    } catch (error) {
      if (error instanceof ProblemError) return error.problem;
      // It would fail again at every reading, and hold up its partition for good.
      this.host.logger.error({ error, ...source, offset }, 'A record failed unexpectedly');
      return INTERNAL_ERROR;
    }
  }

  private async execute(request: IntakeRequest, ingress: Ingress): Promise<Problem | undefined> {
    const { commands } = this;
    const { caller } = request;
    switch (request.type) {
      case 'register':
        return errorOf(
          await commands.execute(new RegisterTriggerCommand(caller, request.request, ingress)),
        );
      case 'upsert':
        return errorOf(
          await commands.execute(new UpsertTriggerCommand(caller, request.request, ingress)),
        );
      case 'update':
        await commands.execute(
          new UpdateTriggerCommand(caller, request.ref, request.patch, ingress),
        );
        return undefined;
      case 'cancel':
        await commands.execute(
          new CancelTriggerCommand(caller, request.ref, request.purge, ingress),
        );
        return undefined;
      case 'cancelTag':
        await commands.execute(new CancelTagCommand(caller, request.tag, ingress));
        return undefined;
      case 'schedule':
        await commands.execute(new PutScheduleCommand(caller, request.request, ingress));
        return undefined;
      case 'unschedule':
        await commands.execute(new DeleteScheduleCommand(caller, request.name, ingress));
        return undefined;
    }
  }
}

function errorOf({ result }: RegisterAnswer): Problem | undefined {
  return 'error' in result ? result.error : undefined;
}

function refusedRecordOf(
  { source, boundCaller }: IntakeBatch,
  { offset, writtenAt, content }: IntakeRecord,
  problem: Problem,
): RefusedRecord {
  const refused = { ...source, offset, at: writtenAt, problem };
  if (content.type === 'Refused') return { ...refused, caller: boundCaller };
  const isJson = content.type === 'Json';
  const names = isJson ? namesInIntakeRecord(content.json) : namesInHeaders(content.record.headers);
  const caller = boundCaller ?? names.caller;
  return { ...refused, problem: isJson ? problem : inHeaderTerms(problem), ...names, caller };
}
