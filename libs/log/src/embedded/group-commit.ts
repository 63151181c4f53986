import { type Deferred, deferred } from '@tocsin/system';

interface Group<Item, Result> {
  readonly items: Item[];
  readonly outcome: Deferred<Result>;
  bytes: number;
}

/** Writes one group at a time. Whatever arrives during a write shares the next, and its sync. */
export class GroupCommit<Item, Result = void> {
  private filling: Group<Item, Result> | undefined;
  private lastWrite: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly write: (items: readonly Item[]) => Promise<Result>,
    private readonly maxGroupBytes = Infinity,
  ) {}

  /** Resolves with the result of the write that carried the item. */
  submit(item: Item, bytes = 0): Promise<Result> {
    if (bytes > this.maxGroupBytes) {
      const fault = `Expected at most ${this.maxGroupBytes} bytes to store, found ${bytes}`;
      return Promise.reject(new RangeError(fault));
    }
    if (this.filling === undefined || this.filling.bytes + bytes > this.maxGroupBytes) {
      this.filling = this.startGroup();
    }
    this.filling.items.push(item);
    this.filling.bytes += bytes;
    return this.filling.outcome.promise;
  }

  /** Resolves once everything submitted so far has succeeded or failed. */
  async settled(): Promise<void> {
    await this.lastWrite;
  }

  private startGroup(): Group<Item, Result> {
    const group: Group<Item, Result> = { items: [], outcome: deferred(), bytes: 0 };
    this.lastWrite = this.lastWrite
      .then(() => {
        if (this.filling === group) this.filling = undefined;
        return this.write(group.items);
      })
      .then(group.outcome.resolve, group.outcome.reject);
    return group;
  }
}
