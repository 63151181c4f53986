import { type CallerSettings, OPEN_QUEUE, type Policies, type QueueSettings } from '@tocsin/domain';
import { type FormatVersion, NEWEST_FORMAT, OLDEST_FORMAT } from '@tocsin/formats';
import type { ProcessClock } from './process-clock';
import type { World } from './world';

/** A queue's settings from one change until the next. Times are true. */
export interface Period {
  readonly settings: QueueSettings;
  readonly from: number;
  until: number;
}

export const queueKey = (caller: string, queue: string): string => `${caller} ${queue}`;

/** Stands for the control topic: the cluster's format, and every setting that each queue has had. */
export class Control {
  readonly periods = new Map<string, Period[]>();
  readonly readers = new Set<(key: string, settings: QueueSettings) => void>();
  readonly formatReaders = new Set<(version: FormatVersion) => void>();
  format: FormatVersion;

  constructor(private readonly world: World) {
    this.format = world.scenario.isUpgraded ? OLDEST_FORMAT : NEWEST_FORMAT;
  }

  raiseFormat(version: FormatVersion): void {
    this.format = version;
    this.world.trace('control', () => `format ${version}`);
    for (const hear of this.formatReaders) hear(version);
  }

  change(key: string, change: Partial<QueueSettings>): void {
    const now = this.world.clock.now();
    const periods = this.periods.get(key) ?? [];
    const last = periods.at(-1);
    const settings = { ...(last?.settings ?? OPEN_QUEUE), ...change };
    if (last) last.until = now;
    this.periods.set(key, [...periods, { settings, from: now, until: Infinity }]);
    this.world.trace('control', () => `${key} ${JSON.stringify(settings)}`);
    for (const hear of this.readers) hear(key, settings);
  }
}

/** One process's view of the settings. It starts up to date, and hears of each change late. */
export class SimulatedPolicies implements Policies {
  readonly notices = (): undefined => undefined;
  private readonly queues = new Map<string, QueueSettings>();
  private readonly listeners = new Set<() => void>();

  constructor(
    private readonly world: World,
    clock: ProcessClock,
  ) {
    const { control, dice, scenario } = world;
    const lagMs = dice.between(0, scenario.maxControlLagMs);
    for (const [key, periods] of control.periods) {
      this.queues.set(key, periods.at(-1)?.settings ?? OPEN_QUEUE);
    }
    control.readers.add((key, settings) => {
      // By the true clock, so that the checks know by when even a paused process has heard.
      world.clock.after(lagMs, () => {
        this.queues.set(key, settings);
        clock.after(0, () => this.listeners.forEach((listener) => listener()));
      });
    });
  }

  caller(): CallerSettings {
    return this.world.scenario.callerSettings;
  }

  /** Callers' settings never change, so none is looked for, waited for or sealed. */
  readonly callers = (): string[] => [];
  readonly catchUp = (): Promise<boolean> => Promise.resolve(true);
  readonly openHeader = (_caller: string, sealed: string): string => sealed;

  queue(caller: string, queue: string): QueueSettings {
    return this.queues.get(queueKey(caller, queue)) ?? OPEN_QUEUE;
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
