import { type Deferred, deferred } from '@tocsin/system';

/** A worker's handler that only notes how late each job came. */
export class EmptyHandler {
  private readonly latenessMs = new Map<string, number>();
  private awaited: { readonly count: number; readonly done: Deferred<void> } | undefined;

  handle(id: string, dueAt: number): void {
    if (!this.latenessMs.has(id))
      this.latenessMs.set(id, performance.timeOrigin + performance.now() - dueAt);
    if (this.latenessMs.size === this.awaited?.count) this.awaited.done.resolve();
  }

  /** Waits for this many different jobs, and gives the lateness of each. */
  async collect(count: number): Promise<number[]> {
    this.awaited = { count, done: deferred() };
    if (this.latenessMs.size < count) await this.awaited.done.promise;
    const collected = [...this.latenessMs.values()];
    this.latenessMs.clear();
    return collected;
  }
}
