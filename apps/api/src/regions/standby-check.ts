import { hash } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import type { Gateway } from '@tocsin/cluster';
import { type Problem, problemOf, problemOfTarget } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import type { Target } from '@tocsin/domain';
import { CONTROL, GATEWAY } from '../tokens';

export interface Proposed {
  readonly name: string;
  /** Without its secrets. */
  readonly target: Target;
  readonly payloadBytes: number;
}

/** Asks a region whether it would run some global schedules of one caller. */
export interface CheckQuestion {
  readonly type: 'CheckQuestion';
  readonly from: string;
  readonly partitions: number;
  readonly caller: string;
  readonly schedules: readonly Proposed[];
}

export interface Checked {
  /** One for each schedule. */
  readonly problems: readonly (Problem | null)[];
  readonly signingDigest: string;
}

export const signingDigestOf = (control: CallerAdmin, caller: string): string =>
  hash('sha256', control.signingSecrets(caller)[0] ?? '');

/** Holds another region's global schedules to this region's settings. */
@Injectable()
export class StandbyCheck {
  constructor(
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(GATEWAY) private readonly gateway: Gateway,
  ) {}

  /** Undefined if it cannot tell: the log is away, so the settings may be old, or an owner is. */
  async answer({ caller, schedules }: CheckQuestion): Promise<Checked | undefined> {
    if (!(await this.control.catchUp())) return undefined;
    const problems = await Promise.all(schedules.map((each) => this.problemOf(caller, each)));
    if (!problems.every((each) => each !== undefined)) return undefined;
    return { problems, signingDigest: signingDigestOf(this.control, caller) };
  }

  private async problemOf(
    caller: string,
    { name, target, payloadBytes }: Proposed,
  ): Promise<Problem | null | undefined> {
    const { control, gateway } = this;
    const settings = control.caller(caller);
    if (!settings)
      return problemOf(
        'forbidden',
        'It has no such caller. Create the caller there first.',
        'regions',
      );
    if (payloadBytes > settings.maxPayloadBytes) {
      return problemOf(
        'payload_too_large',
        `The caller's limit there is ${settings.maxPayloadBytes} bytes.`,
        'payload',
      );
    }
    const refused = problemOfTarget(target, {
      settings,
      isOurTopic: (topic) => control.isOurTopic(topic),
      credential: (credential) => control.credentials.find(caller, credential),
    });
    if (refused) return refused;
    const found = await gateway.lookUpSchedule(caller, name);
    if (found.type === 'Unavailable') return undefined;
    if (found.type !== 'Schedule' || found.definition.regions) return null;
    return problemOf(
      'change_conflicts',
      'It has a schedule of this name that is not global. Delete that one first.',
      'regions',
    );
  }
}
