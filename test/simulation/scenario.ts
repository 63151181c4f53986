import { type AdmissionLimits, DEFAULT_ADMISSION } from '@tocsin/cluster';
import {
  type BreakerSettings,
  type CallerSettings,
  DEFAULT_CALLER_SETTINGS,
  type QueueSettings,
} from '@tocsin/domain';
import type { ProcessorSettings } from '@tocsin/processor';
import type { Dice } from './dice';
import { TOPICS } from './world/receivers';

export const ROLES = ['api', 'processor', 'dispatcher', 'audit'] as const;
export type Role = (typeof ROLES)[number];

/** What a seed dwells on, since one with everything would be slow and go deep into nothing. */
export type Theme =
  'plain' | 'breakers' | 'queues' | 'order' | 'flood' | 'keys' | 'tags' | 'schedules';

const SHARES: Record<Theme, number> = {
  flood: 1,
  tags: 2,
  keys: 3,
  plain: 5,
  breakers: 4,
  queues: 4,
  order: 1,
  schedules: 4,
};
const THEMES = Object.entries(SHARES).flatMap(([theme, share]) =>
  Array<Theme>(share).fill(theme as Theme),
);

/** What the bystanders of a flood have beside them. */
const FLOODS = ['registers', 'slow hosts', 'one host', 'not found', 'server errors'] as const;
export type Flood = (typeof FLOODS)[number];

/** It shares no factor with the number of themes, so that each theme meets upgrades. */
const UPGRADE_EVERY = 5;

/** Nor does this, so that each theme meets workers. */
const WORKERS_EVERY = 7;
const THEMES_WITHOUT_WORKERS: readonly Theme[] = ['flood', 'order'];

export type Limits = Omit<QueueSettings, 'paused'>;

/** What one seed is run with. The limits are tiny, so that a few dozen triggers reach them all. */
export interface Scenario {
  readonly theme: Theme;
  readonly flood: Flood | undefined;
  readonly admission: AdmissionLimits;
  readonly partitions: number;
  readonly machines: readonly (readonly Role[])[];
  readonly settings: Omit<ProcessorSettings, 'address'>;
  readonly callerSettings: CallerSettings;
  /** Each caller has these, besides the default queue. */
  readonly queues: Readonly<Record<string, Limits>>;
  readonly maxControlLagMs: number;
  /** Whether good destinations fail for a while. If so, all are well after the busy time. */
  readonly hasOutages: boolean;
  readonly maxSkewMs: number;
  readonly sessionTimeoutMs: number;
  readonly maxLatencyMs: number;
  /** Requests and faults are spread over this long. */
  readonly busyMs: number;
  readonly requests: number;
  /** The share of writes that come through the intake topic. */
  readonly intakeShare: number;
  readonly faults: number;
  /** Whether the run goes on for a year, until the far-future triggers fire. */
  readonly waitsAYear: boolean;
  /** Whether it starts with the release at format 1, and goes through a rolling upgrade. */
  readonly isUpgraded: boolean;
  /** For each caller and queue. With any, most triggers are pulled. */
  readonly workers: number;
}

/** Themes take turns, so that even a short run has each. */
export function drawScenario(seed: number, dice: Dice): Scenario {
  const theme = THEMES[seed % THEMES.length] ?? 'plain';
  const plain = drawPlain(dice);
  const themed = {
    ...plain,
    theme,
    ...VARIATIONS[theme](dice, plain, Math.floor(seed / THEMES.length)),
  };
  // An upgrade restarts processes, which a seed without faults must not do.
  const isUpgraded = themed.faults > 0 && seed % UPGRADE_EVERY === 1;
  const hasWorkers =
    seed % WORKERS_EVERY < 2 && !isUpgraded && !THEMES_WITHOUT_WORKERS.includes(theme);
  return { ...themed, isUpgraded, workers: hasWorkers ? dice.between(1, 3) : 0 };
}

/** `round` counts how often the themes have gone round. */
const VARIATIONS: Record<Theme, (dice: Dice, plain: Scenario, round: number) => Partial<Scenario>> =
  {
    plain: () => ({}),

    breakers: (dice, plain) => ({
      ...withLaneTrouble(dice, plain),
      queues: dice.chance(0.2) ? drawQueues(dice) : {},
    }),

    queues: (dice, plain) => ({
      ...(dice.chance(0.25) ? withLaneTrouble(dice, plain) : {}),
      partitions: dice.pick([1, 2, 2, 3]),
      queues: drawQueues(dice),
      requests: dice.between(10, 25),
    }),

    // Only without faults and crowding is the order of a queue's triggers promised.
    order: (dice, { settings }) => ({
      partitions: dice.between(2, 3),
      settings: { ...settings, maxInFlight: 1000 },
      maxLatencyMs: dice.pick([2, 10]),
      queues: { first: { concurrency: 1, ratePerSecond: null } },
      requests: dice.between(15, 25),
      faults: 0,
      waitsAYear: false,
    }),

    flood: (dice, plain, round) => ({
      ...withFlood(FLOODS[round % FLOODS.length] ?? 'registers', dice, plain),
      maxSkewMs: 250,
      hasOutages: true,
      busyMs: 20_000,
      requests: 30,
      intakeShare: 0,
      faults: 0,
      waitsAYear: false,
    }),

    keys: (dice) => ({ intakeShare: dice.pick([0, 0.5, 0.9]) }),

    // With small pages a job takes many frames, and so meets firings, snapshots and takeovers.
    tags: (dice, { settings }) => ({
      settings: {
        ...settings,
        snapshotMinBytes: dice.pick([200, 2000]),
        batching: { ...settings.batching, frameCommands: dice.pick([1, 1, 3, 1000]) },
      },
      maxLatencyMs: dice.pick([10, 40]),
      intakeShare: dice.pick([0, 0.3]),
      busyMs: dice.between(6000, 12_000),
      requests: dice.between(8, 18),
    }),

    // A paused queue or an open breaker holds a run up as an outage does.
    schedules: (dice, plain) => ({
      ...(dice.chance(0.15) ? withLaneTrouble(dice, plain) : {}),
      queues: dice.chance(0.15) ? drawQueues(dice) : {},
      busyMs: dice.between(10_000, 18_000),
      requests: dice.between(3, 10),
      waitsAYear: false,
    }),
  };

function drawPlain(dice: Dice): Scenario {
  return {
    theme: 'plain',
    flood: undefined,
    admission: DEFAULT_ADMISSION,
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
      allowedTopics: Object.values(TOPICS),
      breaker: { ...DEFAULT_CALLER_SETTINGS.breaker, minAttempts: Infinity },
    },
    queues: {},
    hasOutages: false,
    maxControlLagMs: dice.pick([20, 500]),
    maxSkewMs: dice.pick([250, 1000]),
    sessionTimeoutMs: dice.pick([1500, 3000, 6000]),
    maxLatencyMs: dice.pick([2, 10, 40]),
    busyMs: dice.between(8000, 25_000),
    requests: dice.between(15, 50),
    intakeShare: dice.pick([0, 0, 0, 0.4]),
    faults: dice.chance(0.12) ? 0 : dice.between(1, 9),
    waitsAYear: dice.chance(0.3),
    isUpgraded: false,
    workers: 0,
  };
}

/** A flood is larger than the window of admission, the partition's cap on leases and the caller's bulkhead. */
function withFlood(
  flood: Flood,
  dice: Dice,
  { callerSettings, settings }: Scenario,
): Partial<Scenario> {
  // Small frames make an owner slow, so that a few hundred registers are seconds of work.
  const frameCommands = flood === 'registers' ? 3 : 1000;
  const batching = { ...settings.batching, frameCommands, pageRows: dice.pick([5, 2000]) };
  const maxInFlight = flood === 'one host' ? dice.pick([24, 1000]) : 1000;
  const mayBreak = flood === 'one host' && dice.chance(0.3);
  const breaker = mayBreak ? drawBreaker(dice) : DEFAULT_CALLER_SETTINGS.breaker;
  return {
    flood,
    admission:
      flood === 'registers' ? { window: 6, narrowWindow: 4, lightLoad: 2 } : DEFAULT_ADMISSION,
    settings: { ...settings, batching, maxInFlight, snapshotMinBytes: 1_000_000 },
    callerSettings: { ...callerSettings, maxConcurrentCalls: 24, breaker },
    maxLatencyMs: flood === 'registers' ? 10 : dice.pick([2, 10]),
  };
}

function withLaneTrouble(dice: Dice, { callerSettings, settings }: Scenario): Partial<Scenario> {
  const lanesPerCaller = dice.pick([1, 2, 4, 2000]);
  const maxConcurrentCalls = dice.pick([3, 100]);
  return {
    settings: { ...settings, batching: { ...settings.batching, lanesPerCaller } },
    callerSettings: { ...callerSettings, maxConcurrentCalls, breaker: drawBreaker(dice) },
    hasOutages: true,
  };
}

function drawBreaker(dice: Dice): BreakerSettings {
  const [minAttempts, openMs] = [dice.between(1, 4), dice.pick([300, 2000])];
  return { failureRatio: 0.5, windowMs: dice.pick([2000, 10_000]), minAttempts, openMs };
}

function drawQueues(dice: Dice): Scenario['queues'] {
  const limits: Limits[] = [
    { concurrency: 1, ratePerSecond: null },
    { concurrency: dice.between(1, 3), ratePerSecond: null },
    { concurrency: null, ratePerSecond: dice.pick([2, 10]) },
    { concurrency: 2, ratePerSecond: 4 },
  ];
  const first = dice.pick(limits);
  return dice.chance(0.7) ? { first } : { first, second: dice.pick(limits) };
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
