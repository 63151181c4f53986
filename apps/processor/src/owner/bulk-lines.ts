/**
 * Each caller's bulk changes run one after another. So each finds what the last has done, and a
 * caller with many takes no more turns than a caller with one.
 */
export class BulkLines {
  private readonly byCaller = new Map<string, Set<string>>();
  private readonly callers = new Map<string, string>();

  has(key: string): boolean {
    return this.callers.has(key);
  }

  /** Returns whether the job is first in its line. */
  join(key: string, caller: string): boolean {
    const line = this.byCaller.get(caller) ?? new Set();
    this.byCaller.set(caller, line.add(key));
    this.callers.set(key, caller);
    const [first] = line;
    return first === key;
  }

  /** Returns the job that is then first in that line. */
  leave(key: string): string | undefined {
    const caller = this.callers.get(key);
    if (caller === undefined) return undefined;
    this.callers.delete(key);
    const line = this.byCaller.get(caller);
    line?.delete(key);
    const [first] = line ?? [];
    if (first === undefined) this.byCaller.delete(caller);
    return first;
  }
}
