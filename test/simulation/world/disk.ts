import { type KeyValueStore, StoreDamagedError, type Write } from '@tocsin/store';
import { MemoryStore } from '@tocsin/store/testing';
import { type Clock, sleep } from '@tocsin/system';
import type { World } from './world';

const MAX_LOST_WRITES = 12;
/** Most calls are answered at once, since a timer for each would be most of a run's cost. */
const SLOW_CALLS = 0.1;

/** A machine's store. It outlives the processes that open it. */
export class Disk {
  isDamaged = false;
  private readonly store = new MemoryStore();
  /** For each of the newest writes, the writes that take it back. */
  private undoing: Write[][] = [];

  constructor(private readonly world: World) {}

  open(clock: Clock): KeyValueStore {
    const { store, world } = this;
    const call = async <Result>(effect: () => Promise<Result>): Promise<Result> => {
      if (world.dice.chance(SLOW_CALLS)) await sleep(clock, world.latencyMs());
      if (this.isDamaged) throw new StoreDamagedError('A block fails its checksum');
      return effect();
    };
    return {
      get: (keys) => call(() => store.get(keys)),
      scan: (range, limit) => call(() => store.scan(range, limit)),
      write: (writes) =>
        call(() => {
          this.remember(writes.map(({ key }) => key));
          return store.write(writes);
        }),
      clear: (range) =>
        call(() => {
          this.remember([...store.values.keys()]);
          return store.clear(range);
        }),
      reset: () => {
        world.count('damaged store rebuilt');
        this.wipe();
        return Promise.resolve();
      },
      close: () => store.close(),
    };
  }

  loseNewestWrites(): void {
    const lost = this.undoing.reverse().slice(0, this.world.dice.between(0, MAX_LOST_WRITES));
    for (const writes of lost) void this.store.write(writes);
    this.undoing = [];
  }

  wipe(): void {
    this.store.values.clear();
    this.undoing = [];
    this.isDamaged = false;
  }

  copy(): MemoryStore {
    const copy = new MemoryStore();
    for (const [key, value] of this.store.values) copy.values.set(key, value);
    return copy;
  }

  private remember(keys: readonly string[]): void {
    this.undoing.push(keys.map((key) => ({ key, value: this.store.values.get(key) })));
    if (this.undoing.length > MAX_LOST_WRITES) this.undoing.shift();
  }
}
