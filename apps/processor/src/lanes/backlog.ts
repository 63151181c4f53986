import { type AgendaEntry, compareEntries } from '@tocsin/domain';
import type { PartitionStore } from '@tocsin/store';

/**
 * The due triggers of one lane and priority. The first are in memory. The rest cost nothing to
 * leave behind, since every pending trigger is on its lane's agenda in the store already.
 */
export class Backlog {
  entries: AgendaEntry[] = [];
  /** Where the entries that were left behind lie: after a place, and up to a time. */
  private spill: { after: AgendaEntry; throughAt: number } | undefined;

  get isEmpty(): boolean {
    return this.entries.length === 0 && !this.spill;
  }

  get hasSpilled(): boolean {
    return this.spill !== undefined;
  }

  get needsRefill(): boolean {
    return this.entries.length === 0 && this.spill !== undefined;
  }

  add(entry: AgendaEntry, capacity: number): void {
    if (this.spill || this.entries.length >= capacity) this.leaveBehind(entry);
    else this.entries.push(entry);
  }

  leaveBehind(entry: AgendaEntry): void {
    const { spill } = this;
    if (!spill) this.spill = { after: placeBefore(entry), throughAt: entry.at };
    else if (compareEntries(entry, spill.after) <= 0) spill.after = placeBefore(entry);
    else spill.throughAt = Math.max(spill.throughAt, entry.at);
  }

  /** The store must have every change so far. */
  async refill(store: PartitionStore, count: number): Promise<void> {
    const { spill } = this;
    if (!spill) return;
    this.entries = await store.agenda(spill.after, spill.throughAt + 1, count);
    const last = this.entries[count - 1];
    this.spill = last && { ...spill, after: last };
  }

  covers(entry: AgendaEntry): boolean {
    const { spill } = this;
    if (spill && compareEntries(entry, spill.after) > 0 && entry.at <= spill.throughAt) return true;
    return this.entries.some(({ key }) => key === entry.key);
  }
}

/** A key sorts just after itself without its last character. */
export function placeBefore(entry: AgendaEntry, agenda: 'lane' | 'due' = 'lane'): AgendaEntry {
  return { ...entry, agenda, key: entry.key.slice(0, -1) };
}
