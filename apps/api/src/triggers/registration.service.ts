import { Inject, Injectable } from '@nestjs/common';
import type { Outcome } from '@tocsin/cluster';
import {
  DECISION_FAILED,
  formatInstant,
  isProblem,
  orProblem,
  type Problem,
  problemOfVerdict,
  type RegisterResult,
  type TriggerRequest,
  type Warned,
  warnedOf,
} from '@tocsin/contracts';
import {
  ID_ENTROPY_BYTES,
  newTriggerId,
  type RegisterTrigger,
  shardOf,
  type Target,
  type UpsertTrigger,
} from '@tocsin/domain';
import type { Host } from '@tocsin/system';
import { HOST } from '../tokens';
import { AcceptanceService } from './acceptance.service';
import type { Arrival, Ingress } from './ingress';
import { type Acceptance, registrationOf } from './registration';
import { REGISTER_UNAVAILABLE } from './trigger-problems';

type NewTrigger = RegisterTrigger | UpsertTrigger;

export interface RegisterAnswer {
  readonly result: RegisterResult;
  /** Whether its idempotency key was known. A replacement is answered 200 too. */
  readonly isRepeat: boolean;
}

/** The one path from valid requests to the log: for a single trigger, an upsert and a batch. */
@Injectable()
export class RegistrationService {
  constructor(
    @Inject(AcceptanceService) private readonly acceptances: AcceptanceService,
    @Inject(HOST) private readonly host: Host,
  ) {}

  async registerOne(
    type: NewTrigger['type'],
    caller: string,
    request: TriggerRequest,
    ingress: Ingress,
  ): Promise<RegisterAnswer> {
    const judged = await this.acceptances.judge(
      caller,
      ingress,
      (acceptance) => [this.entryOf(type, request, acceptance, ingress, 'alone')] as const,
    );
    const [entry = judged[0]] = await this.acceptances.checkPartitions(judged, targetOf, ingress);
    if (isProblem(entry)) return { result: failure(entry), isRepeat: false };
    const [outcome] = await this.submit(caller, [entry], ingress);
    return { result: resultOf(entry, outcome, request), isRepeat: outcome?.type === 'Repeated' };
  }

  async registerAll(
    caller: string,
    items: readonly (TriggerRequest | Problem)[],
    ingress: Ingress,
  ): Promise<RegisterResult[]> {
    const judged = await this.acceptances.judge(caller, ingress, (acceptance) =>
      items.map((item) =>
        isProblem(item)
          ? item
          : this.entryOf('RegisterTrigger', item, acceptance, ingress, 'in a batch'),
      ),
    );
    const entries = await this.acceptances.checkPartitions(judged, targetOf, ingress);
    const inputs = entries.filter((entry): entry is NewTrigger => !isProblem(entry));
    const outcomes = inputs.length === 0 ? [] : await this.submit(caller, inputs, ingress);
    let next = 0;
    return entries.map((entry, index) =>
      isProblem(entry) ? failure(entry) : resultOf(entry, outcomes[next++], warnedOf(items[index])),
    );
  }

  private submit(caller: string, inputs: NewTrigger[], ingress: Ingress): Promise<Outcome[]> {
    this.acceptances.countRegisters(caller, inputs.length);
    return ingress.submit(inputs);
  }

  private entryOf(
    type: NewTrigger['type'],
    request: TriggerRequest,
    acceptance: Acceptance,
    ingress: Ingress,
    came: Arrival,
  ): NewTrigger | Problem {
    const registration =
      this.acceptances.problemOfRegion(request.region, came) ??
      this.acceptances.problemOfTarget(request.delivery.target, acceptance) ??
      orProblem(() => registrationOf(request, acceptance));
    if (isProblem(registration)) return registration;
    const shard = shardOf(registration) ?? ingress.freeShard(came);
    const entropy = this.host.random.bytes(ID_ENTROPY_BYTES);
    const triggerId = newTriggerId(acceptance.acceptedAt, shard, entropy);
    const input: NewTrigger = { type, triggerId, registration };
    return this.acceptances.ifStorable(input);
  }
}

function targetOf({ registration }: NewTrigger): Target {
  return registration.delivery.target;
}

function resultOf(
  input: NewTrigger,
  outcome: Outcome | undefined,
  { warnings }: Warned,
): RegisterResult {
  const { triggerId } = input;
  const fireAt = formatInstant(
    outcome?.type === 'Repeated' ? outcome.fireAt : input.registration.fireAt,
  );
  switch (outcome?.type) {
    case 'Registered':
      return { httpStatus: 201, triggerId, fireAt, warnings };
    case 'Replaced':
    case 'Repeated':
      return { httpStatus: 200, triggerId: outcome.triggerId, fireAt, warnings };
    case 'Undecided':
      return { httpStatus: 202, triggerId, fireAt, outcome: 'undecided', warnings };
    case 'IdempotencyKeyReused':
    case 'KeyInUse':
      return failure(problemOfVerdict(outcome));
    case 'Failed':
      return failure(DECISION_FAILED);
    case 'Unavailable':
      return failure(REGISTER_UNAVAILABLE);
    default:
      throw new Error(`Expected the outcome of a register, but found ${outcome?.type ?? 'none'}`);
  }
}

function failure(error: Problem): RegisterResult {
  return { httpStatus: error.status, error };
}
