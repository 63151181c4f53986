import type { RunResults, Trigger } from '@tocsin/domain';
import type { Queries } from '@tocsin/history';
import { decoding, type KeyValueStore, type Write } from '@tocsin/store';
import type { Keys } from './keys';
import type { PartitionHistory } from './partition-history';

interface Change {
  /** Undefined if the schedule has been deleted. */
  readonly last: RunResults['last'] | undefined;
  readonly failures: number;
  /** Its failures come on top of the stored ones. */
  readonly goesOn: boolean;
}

const resultsIn = (value: Buffer): RunResults =>
  decoding(() => JSON.parse(value.toString()) as RunResults);

/** What a batch of events does to the results of schedules. */
export class RunResultsDraft {
  private readonly changes = new Map<string, Change>();

  constructor(private readonly keys: Keys) {}

  /** For a trigger whose status has just changed. */
  note({ triggerId, registration, status, statusAt: at, failures }: Trigger): void {
    const { caller, schedule } = registration;
    if (!schedule || (status !== 'delivered' && status !== 'failed' && status !== 'expired'))
      return;
    const key = this.keys.runResults(caller, schedule.name);
    if (status === 'delivered') {
      this.changes.set(key, {
        last: { triggerId, status, at, error: null },
        failures: 0,
        goesOn: false,
      });
      return;
    }
    const before = this.changes.get(key) ?? { failures: 0, goesOn: true };
    const last = { triggerId, status, at, error: failures.at(-1)?.error ?? null };
    this.changes.set(key, { ...before, last, failures: before.failures + 1 });
  }

  forget(caller: string, name: string): void {
    this.changes.set(this.keys.runResults(caller, name), {
      last: undefined,
      failures: 0,
      goesOn: false,
    });
  }

  async writes(store: KeyValueStore): Promise<Write[]> {
    const continued = [...this.changes].filter(([, { goesOn }]) => goesOn).map(([key]) => key);
    const values = continued.length > 0 ? await store.get(continued) : [];
    const stored = new Map(continued.map((key, index) => [key, values[index]]));
    return Array.from(this.changes, ([key, { last, failures }]) => {
      const before = stored.get(key);
      const failuresInARow = failures + (before ? resultsIn(before).failuresInARow : 0);
      return { key, value: last && Buffer.from(JSON.stringify({ last, failuresInARow })) };
    });
  }
}

export async function readRunResults(
  { keys, store }: PartitionHistory,
  caller: string,
  { names }: Queries['runResults'],
): Promise<[string, RunResults][]> {
  const values = await store.get(names.map((name) => keys.runResults(caller, name)));
  return names.flatMap((name, index): [string, RunResults][] => {
    const value = values[index];
    return value ? [[name, resultsIn(value)]] : [];
  });
}
