import { Inject, Injectable } from '@nestjs/common';
import type { Gateway, Outcome } from '@tocsin/cluster';
import {
  type Acceptance,
  formatInstant,
  isProblem,
  orProblem,
  type Problem,
  problemOf,
  type RegisterResult,
  registrationOf,
  REJECTION_PROBLEMS,
  type TriggerRequest,
} from '@tocsin/contracts';
import { type CallerAdmin, UnknownCallerError } from '@tocsin/control';
import { refusalOfUrl } from '@tocsin/destinations';
import {
  type CallerSettings,
  ID_ENTROPY_BYTES,
  newTriggerId,
  type RegisterTrigger,
  SLOT_COUNT,
  slotOfKey,
} from '@tocsin/domain';
import type { Host } from '@tocsin/system';
import { RateLimiter } from '../rate-limiter';
import { CONTROL, GATEWAY, HOST } from '../tokens';
import { REGISTER_UNAVAILABLE } from './trigger-problems';

type Entry = RegisterTrigger | Problem;

/** The one path from valid requests to the log, for a single trigger and for a batch. */
@Injectable()
export class RegistrationService {
  private readonly limiter: RateLimiter;

  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(HOST) private readonly host: Host,
  ) {
    this.limiter = new RateLimiter(host.clock, 'registersPerSecond', 1);
  }

  async registerOne(caller: string, request: TriggerRequest): Promise<RegisterResult> {
    let entry = this.entryOf(request, this.acceptanceOf(caller));
    if (isRefusedBySettings(entry)) {
      await this.control.catchUp();
      entry = this.entryOf(request, this.acceptanceOf(caller));
    }
    if (isProblem(entry)) return failure(entry);
    const [outcome] = await this.submit(caller, [entry]);
    return resultOf(entry, outcome);
  }

  async registerAll(
    caller: string,
    items: readonly (TriggerRequest | Problem)[],
  ): Promise<RegisterResult[]> {
    let entries = this.entriesOf(caller, items);
    if (entries.some(isRefusedBySettings)) {
      await this.control.catchUp();
      entries = this.entriesOf(caller, items);
    }
    const inputs = entries.filter((entry): entry is RegisterTrigger => !isProblem(entry));
    const outcomes = inputs.length === 0 ? [] : await this.submit(caller, inputs);
    let next = 0;
    return entries.map((entry) =>
      isProblem(entry) ? failure(entry) : resultOf(entry, outcomes[next++]),
    );
  }

  private submit(caller: string, inputs: RegisterTrigger[]): Promise<Outcome[]> {
    this.limiter.take(caller, this.settingsOf(caller).registersPerSecond, inputs.length);
    return this.gateway.submit(inputs);
  }

  private entriesOf(caller: string, items: readonly (TriggerRequest | Problem)[]): Entry[] {
    const acceptance = this.acceptanceOf(caller);
    return items.map((item) => (isProblem(item) ? item : this.entryOf(item, acceptance)));
  }

  private entryOf(request: TriggerRequest, acceptance: Acceptance): Entry {
    const refused = refusalOfUrl(request.delivery.target.url, acceptance.settings);
    if (refused === undefined) return orProblem(() => this.inputOf(request, acceptance));
    const detail = `callbackUrl is refused: ${refused.detail}. Use another URL, or ask the admin about this caller's settings.`;
    return { ...problemOf('url_not_allowed', detail, 'callbackUrl'), rule: refused.rule };
  }

  private inputOf(request: TriggerRequest, acceptance: Acceptance): RegisterTrigger {
    const { random } = this.host;
    const slot =
      request.idempotencyKey === null
        ? Math.floor(random.fraction() * SLOT_COUNT)
        : slotOfKey(acceptance.caller, request.idempotencyKey);
    return {
      type: 'RegisterTrigger',
      triggerId: newTriggerId(acceptance.acceptedAt, slot, random.bytes(ID_ENTROPY_BYTES)),
      registration: registrationOf(request, acceptance),
    };
  }

  private acceptanceOf(caller: string): Acceptance {
    return {
      caller,
      settings: this.settingsOf(caller),
      acceptedAt: this.host.clock.now(),
      random: this.host.random,
      seal: (value) => this.control.sealHeader(caller, value),
    };
  }

  private settingsOf(caller: string): CallerSettings {
    const settings = this.control.caller(caller);
    if (settings !== undefined) return settings;
    throw new UnknownCallerError(caller);
  }
}

/**
 * Such a refusal may rest on settings that another instance has just changed. It stands if the
 * newest cannot be read, since one item must not fail a whole batch.
 */
function isRefusedBySettings(entry: Entry): boolean {
  return isProblem(entry) && ['url_not_allowed', 'payload_too_large'].includes(entry.code);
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
