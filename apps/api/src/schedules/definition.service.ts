import { Inject, Injectable } from '@nestjs/common';
import type { Gateway, ScheduleOutcome } from '@tocsin/cluster';
import {
  DECISION_FAILED,
  hasSameExpression,
  isProblem,
  orProblem,
  type Problem,
  problemUnlessStored,
  SCHEDULE_NOT_FOUND,
  SCHEDULE_RUNS_ELSEWHERE,
  type ScheduleRequest,
  type Warned,
  warnedOf,
} from '@tocsin/contracts';
import type { PutSchedule, Schedule } from '@tocsin/domain';
import { GATEWAY } from '../tokens';
import { AcceptanceService } from '../triggers/acceptance.service';
import type { Ingress } from '../triggers/ingress';
import type { Acceptance } from '../triggers/registration';
import { CHANGE_UNAVAILABLE } from '../triggers/trigger-problems';
import { definitionOf } from './definition';
import { SCHEDULES_UNAVAILABLE } from './schedule-problems';
import { GlobalSchedules } from '../regions/global-schedules';

export type PutAnswer =
  | (Warned & { readonly httpStatus: 200 | 201; readonly schedule: Schedule })
  | (Warned & { readonly httpStatus: 202; readonly name: string; readonly outcome: 'undecided' })
  | { readonly httpStatus: number; readonly error: Problem };

/** The one path from valid schedules to the log: for a PUT, a record and a batch. */
@Injectable()
export class DefinitionService {
  constructor(
    @Inject(AcceptanceService) private readonly acceptances: AcceptanceService,
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(GlobalSchedules) private readonly globals: GlobalSchedules,
  ) {}

  /** Undefined if the schedule no longer has the fingerprint that the request was made from. */
  async change(
    caller: string,
    request: ScheduleRequest,
    replaces: string,
    ingress: Ingress,
  ): Promise<PutAnswer | undefined> {
    const items = await this.screened(caller, [request]);
    const [entry] = await this.judge(caller, items, ingress);
    if (entry === undefined || isProblem(entry)) return entry && failure(entry);
    this.acceptances.countRegisters(caller, 1);
    const [outcome] = await ingress.submitSchedules([
      { ...entry, type: 'ChangeSchedule', replaces },
    ]);
    if (outcome?.type === 'ScheduleNotFound') return failure(SCHEDULE_NOT_FOUND);
    return outcome?.type === 'ScheduleOutdated'
      ? undefined
      : answerOf(entry, outcome, warnedOf(items[0]));
  }

  /** @param isAdmitted Whether they have been screened, and counted towards the caller's register rate. */
  async putAll(
    caller: string,
    requested: readonly (ScheduleRequest | Problem)[],
    ingress: Ingress,
    isAdmitted = false,
  ): Promise<PutAnswer[]> {
    const items = isAdmitted ? requested : await this.screened(caller, requested);
    const entries = await this.judge(caller, items, ingress);
    const inputs = entries.filter((entry): entry is PutSchedule => !isProblem(entry));
    if (inputs.length > 0 && !isAdmitted) this.acceptances.countRegisters(caller, inputs.length);
    const outcomes = inputs.length === 0 ? [] : await ingress.submitSchedules(inputs);
    let next = 0;
    return entries.map((entry, index) =>
      isProblem(entry) ? failure(entry) : answerOf(entry, outcomes[next++], warnedOf(items[index])),
    );
  }

  /** Makes the checks that have to ask an owner or another region. */
  async screened(
    caller: string,
    items: readonly (ScheduleRequest | Problem)[],
  ): Promise<readonly (ScheduleRequest | Problem)[]> {
    return this.globals.screen(
      caller,
      await Promise.all(items.map((item) => this.unlessMisread(caller, item))),
    );
  }

  private async judge(
    caller: string,
    items: readonly (ScheduleRequest | Problem)[],
    ingress: Ingress,
  ): Promise<(PutSchedule | Problem)[]> {
    const judged = await this.acceptances.judge(caller, ingress, (acceptance) =>
      items.map((item) => (isProblem(item) ? item : this.entryOf(item, acceptance))),
    );
    return this.acceptances.checkPartitions(
      judged,
      ({ definition }: PutSchedule) => definition.template.delivery.target,
      ingress,
    );
  }

  /** Only a doubtful expression costs a read. */
  private async unlessMisread(
    caller: string,
    item: ScheduleRequest | Problem,
  ): Promise<ScheduleRequest | Problem> {
    if (isProblem(item)) return item;
    const problem = problemUnlessStored(item);
    if (!problem) return item;
    const found = await this.gateway.lookUpSchedule(caller, item.name);
    if (found.type === 'Unavailable') return SCHEDULES_UNAVAILABLE;
    return found.type === 'Schedule' &&
      hasSameExpression(item.recurrence, found.definition.recurrence)
      ? item
      : problem;
  }

  private entryOf(request: ScheduleRequest, acceptance: Acceptance): PutSchedule | Problem {
    const definition =
      this.acceptances.problemOfTarget(request.template.delivery.target, acceptance) ??
      orProblem(() => definitionOf(request, acceptance));
    if (isProblem(definition)) return definition;
    const { caller, acceptedAt } = acceptance;
    return this.acceptances.ifStorable({
      type: 'PutSchedule',
      caller,
      name: request.name,
      acceptedAt,
      definition,
    });
  }
}

function answerOf(
  input: PutSchedule,
  outcome: ScheduleOutcome | undefined,
  { warnings }: Warned,
): PutAnswer {
  const { caller, name, definition } = input;
  switch (outcome?.type) {
    case 'ScheduleCreated':
    case 'ScheduleChanged':
    case 'ScheduleUnchanged': {
      const schedule: Schedule = { caller, name, definition, ...outcome, type: 'Schedule' };
      return { httpStatus: outcome.type === 'ScheduleCreated' ? 201 : 200, schedule, warnings };
    }
    case 'ScheduleRunsElsewhere':
      return failure(SCHEDULE_RUNS_ELSEWHERE);
    case 'Undecided':
      return { httpStatus: 202, name, outcome: 'undecided', warnings };
    case 'Failed':
      return failure(DECISION_FAILED);
    case 'Unavailable':
      return failure(CHANGE_UNAVAILABLE);
    default:
      throw new Error(`Expected the outcome of a put, but found ${outcome?.type ?? 'none'}`);
  }
}

function failure(error: Problem): PutAnswer {
  return { httpStatus: error.status, error };
}
