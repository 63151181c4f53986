import { type CallerSettings, DEFAULT_CALLER_SETTINGS } from '@tocsin/domain';
import type { ProcessorSettings } from '@tocsin/processor';
import type { Dice } from './dice';

export const ROLES = ['api', 'processor', 'dispatcher', 'audit'] as const;
export type Role = (typeof ROLES)[number];

/** What one seed is run with. The limits are tiny, so that a few dozen triggers reach them all. */
export interface Scenario {
  readonly partitions: number;
  readonly machines: readonly (readonly Role[])[];
  readonly settings: Omit<ProcessorSettings, 'address'>;
  readonly callerSettings: CallerSettings;
  readonly maxControlLagMs: number;
  readonly maxSkewMs: number;
  readonly sessionTimeoutMs: number;
  readonly maxLatencyMs: number;
  /** Requests and faults are spread over this long. */
  readonly busyMs: number;
  readonly requests: number;
  readonly faults: number;
  /** Whether the run goes on for a year, until the far-future triggers fire. */
  readonly waitsAYear: boolean;
}

export function drawScenario(dice: Dice): Scenario {
  return {
    partitions: dice.pick([1, 1, 2, 2, 3]),
    machines: drawMachines(dice),
    settings: {
      standbys: dice.between(0, 2),
      retention: {
        endedMs: dice.pick([1000, 5000, 86_400_000]),
        deadLetterMs: dice.pick([2000, 10_000, 86_400_000]),
      },
      historyRetentionMs: dice.pick([0, 3000, 3000, 86_400_000]),
      snapshotMinBytes: dice.pick([200, 2000, 1_000_000]),
      maxInFlight: dice.pick([2, 5, 1000]),
      maxTimers: dice.pick([2, 6, 1000]),
      batching: {
        frameCommands: dice.pick([1, 3, 1000]),
        pageRows: dice.pick([2, 5, 2000]),
        cachedRows: dice.pick([1, 8, 4000]),
        lanesPerCaller: 2000,
      },
    },
    callerSettings: {
      ...DEFAULT_CALLER_SETTINGS,
      breaker: { ...DEFAULT_CALLER_SETTINGS.breaker, openMs: 500 },
    },
    maxControlLagMs: dice.pick([20, 500]),
    maxSkewMs: dice.pick([250, 1000]),
    sessionTimeoutMs: dice.pick([1500, 3000, 6000]),
    maxLatencyMs: dice.pick([2, 10, 40]),
    busyMs: dice.between(8000, 25_000),
    requests: dice.between(15, 50),
    faults: dice.chance(0.12) ? 0 : dice.between(1, 9),
    waitsAYear: dice.chance(0.3),
  };
}

function drawMachines(dice: Dice): Role[][] {
  const machines = Array.from({ length: dice.between(1, 4) }, () =>
    ROLES.filter((role) => dice.chance(role === 'processor' ? 0.75 : 0.45)),
  );
  for (const role of ROLES) {
    if (!machines.some((roles) => roles.includes(role))) dice.pick(machines).push(role);
  }
  return machines.filter((roles) => roles.length > 0);
}
