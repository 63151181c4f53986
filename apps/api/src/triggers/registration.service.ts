import { Inject, Injectable } from '@nestjs/common';
import type { Gateway, Outcome } from '@tocsin/cluster';
import {
  formatInstant,
  isProblem,
  orProblem,
  type Problem,
  type RegisterResult,
  registrationOf,
  REJECTION_PROBLEMS,
  type TriggerRequest,
} from '@tocsin/contracts';
import {
  DEFAULT_CALLER_SETTINGS,
  ID_ENTROPY_BYTES,
  newTriggerId,
  type RegisterTrigger,
  SLOT_COUNT,
  slotOfKey,
} from '@tocsin/domain';
import type { Host } from '@tocsin/system';
import { GATEWAY, HOST } from '../tokens';
import { REGISTER_UNAVAILABLE } from './trigger-problems';

/** The one path from valid requests to the log, for a single trigger and for a batch. */
@Injectable()
export class RegistrationService {
  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(HOST) private readonly host: Host,
  ) {}

  async registerOne(caller: string, request: TriggerRequest): Promise<RegisterResult> {
    const input = this.inputOf(caller, request, this.host.clock.now());
    const [outcome] = await this.gateway.submit([input]);
    return resultOf(input, outcome);
  }

  async registerAll(
    caller: string,
    items: readonly (TriggerRequest | Problem)[],
  ): Promise<RegisterResult[]> {
    const now = this.host.clock.now();
    const entries = items.map((item) =>
      isProblem(item) ? item : orProblem(() => this.inputOf(caller, item, now)),
    );
    const inputs = entries.filter((entry): entry is RegisterTrigger => !isProblem(entry));
    const outcomes = inputs.length === 0 ? [] : await this.gateway.submit(inputs);
    let next = 0;
    return entries.map((entry) =>
      isProblem(entry) ? failure(entry) : resultOf(entry, outcomes[next++]),
    );
  }

  private inputOf(caller: string, request: TriggerRequest, now: number): RegisterTrigger {
    const { random } = this.host;
    const slot =
      request.idempotencyKey === null
        ? Math.floor(random.fraction() * SLOT_COUNT)
        : slotOfKey(caller, request.idempotencyKey);
    return {
      type: 'RegisterTrigger',
      triggerId: newTriggerId(now, slot, random.bytes(ID_ENTROPY_BYTES)),
      registration: registrationOf(request, {
        caller,
        settings: DEFAULT_CALLER_SETTINGS,
        acceptedAt: now,
        random,
        seal: (value) => value,
      }),
    };
  }
}

function resultOf(input: RegisterTrigger, outcome: Outcome | undefined): RegisterResult {
  const { triggerId, registration } = input;
  switch (outcome?.type) {
    case 'Registered':
      return { httpStatus: 201, triggerId, fireAt: formatInstant(registration.fireAt) };
    case 'Repeated':
      return {
        httpStatus: 200,
        triggerId: outcome.triggerId,
        fireAt: formatInstant(outcome.fireAt),
      };
    case 'Undecided':
      return {
        httpStatus: 202,
        triggerId,
        fireAt: formatInstant(registration.fireAt),
        outcome: 'undecided',
      };
    case 'IdempotencyKeyReused':
      return failure(REJECTION_PROBLEMS.idempotency_key_reused);
    case 'Unavailable':
      return failure(REGISTER_UNAVAILABLE);
    default:
      throw new Error(`Expected the outcome of a register, but found ${outcome?.type ?? 'none'}`);
  }
}

function failure(error: Problem): RegisterResult {
  return { httpStatus: error.status, error };
}
