import assert from 'node:assert';
import { type Change, type Event, evolve, type Row, type State } from '@tocsin/domain';
import type { Checkpoint, Footprint, PartitionStore } from '@tocsin/store';

/** How many items ahead are searched for rows to load along with a missing one. */
const LOOK_AHEAD = 255;
/** An evaluation that asks for a new row each time would otherwise hold up its partition for ever. */
const MAX_LOADS_PER_ITEM = 10_000;

interface CachedRow {
  readonly key: string;
  row: Row | undefined;
  footprint: Footprint | undefined;
  dirty: boolean;
}

/**
 * The synchronous state that the domain needs, over a store that is asynchronous and best used in
 * batches. Changes stay here until `flush`, so a row that changes often is written once.
 */
export class RowCache implements State {
  /** Rows that stayed in memory at the last flush. */
  kept = 0;
  /** Some change belongs to a frame that has not counted yet. */
  private isAheadOfJournal = false;
  private isEvaluating = false;
  private rows = new Map<string, CachedRow>();
  private dirty: CachedRow[] = [];
  private readonly misses = new Set<string>();

  constructor(private readonly store: PartitionStore) {}

  /** Rows that have come into memory since the last flush. */
  get growth(): number {
    return this.rows.size - this.kept;
  }

  /** A row that is not in memory reads as missing, and `each` then loads it and evaluates again. */
  get(key: string): Row | undefined {
    const cached = this.rows.get(key);
    if (cached) return cached.row;
    assert(
      this.isEvaluating,
      'Expected a row that is not in memory to be read only in an evaluation',
    );
    this.misses.add(key);
    return undefined;
  }

  /**
   * Performs the items in order, until `perform` returns false, and returns how many it performed.
   *
   * Nobody has to declare which rows an item needs. `evaluate` finds that out, and must be pure,
   * since it may be called several times for one item.
   *
   * Take cancels of triggers a, b and c, none of them in memory. Evaluating the first asks for a,
   * which is a miss, so the result is thrown away. The other two are evaluated only to collect
   * their misses. Then a, b and c are loaded in one batch, and each cancel is evaluated again and
   * performed.
   */
  async each<Item, Plan>(
    items: readonly Item[],
    evaluate: (item: Item) => Plan,
    perform: (plan: Plan, item: Item) => boolean,
  ): Promise<number> {
    let performed = 0;
    for (const item of items) {
      performed++;
      let plan = this.evaluating(evaluate, item);
      for (let loads = 0; this.misses.size > 0; loads++) {
        assert(
          loads < MAX_LOADS_PER_ITEM,
          'Expected an evaluation to ask for the same rows each time',
        );
        for (const later of items.slice(performed, performed + LOOK_AHEAD)) {
          this.evaluating(evaluate, later);
        }
        await this.loadMisses();
        plan = this.evaluating(evaluate, item);
      }
      if (!perform(plan, item)) break;
    }
    return performed;
  }

  /** What a pure function of the rows gives for each item. */
  async read<Item, Found>(items: readonly Item[], find: (item: Item) => Found): Promise<Found[]> {
    const found: Found[] = [];
    await this.each(items, find, (one) => found.push(one) > 0);
    return found;
  }

  /**
   * The changes that an event would make. It also asks for each row that would be replaced, since
   * the old row's index entries have to be deleted.
   */
  evaluate(event: Event, at: number): readonly Change[] {
    const changes = evolve(this, event, at);
    for (const { key, isNew } of changes) if (!isNew) this.get(key);
    return changes;
  }

  set(key: string, row: Row | undefined): void {
    let cached = this.rows.get(key);
    if (!cached) {
      cached = { key, row, footprint: undefined, dirty: false };
      this.rows.set(key, cached);
    }
    cached.row = row;
    if (!cached.dirty) this.dirty.push(cached);
    cached.dirty = true;
    this.isAheadOfJournal = true;
  }

  /** Notes that every change so far is final, usually because its frame has counted. */
  endFrame(): void {
    this.isAheadOfJournal = false;
  }

  /** For whatever lets a change out of memory: a frame that is being decided may never count. */
  assertBetweenFrames(action: string): void {
    if (!this.isAheadOfJournal) return;
    assert.fail(`Expected to ${action} between frames, but a frame with changes has yet to count`);
  }

  /** Returns the live size. Rows under a lease stay in memory, since their results are on the way. */
  async flush(checkpoint: Checkpoint): Promise<number> {
    const liveBytes = await this.store.commit(this.dirty, checkpoint);
    const kept = new Map<string, CachedRow>();
    for (const cached of this.rows.values()) {
      cached.dirty = false;
      const { row } = cached;
      if (row?.type === 'Trigger' && row.status === 'in_flight') kept.set(cached.key, cached);
    }
    this.rows = kept;
    this.kept = kept.size;
    this.dirty = [];
    return liveBytes;
  }

  private evaluating<Item, Plan>(evaluate: (item: Item) => Plan, item: Item): Plan {
    this.isEvaluating = true;
    try {
      return evaluate(item);
    } finally {
      this.isEvaluating = false;
    }
  }

  private async loadMisses(): Promise<void> {
    const keys = [...this.misses];
    this.misses.clear();
    const found = await this.store.load(keys);
    keys.forEach((key, index) => {
      const stored = found[index];
      this.rows.set(key, { key, row: stored?.row, footprint: stored?.footprint, dirty: false });
    });
  }
}
