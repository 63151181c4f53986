import { type AgendaEntry, compareEntries } from '@tocsin/domain';
import type { PartitionStore } from '@tocsin/store';

/** Due triggers that memory had no room for. All that is kept is where on an agenda they lie. */
export class Spill {
  private range: { after: AgendaEntry; throughAt: number } | undefined;

  constructor(private readonly agenda: 'lane' | 'due') {}

  get isEmpty(): boolean {
    return this.range === undefined;
  }

  add(entry: AgendaEntry): void {
    const { range } = this;
    if (!range) this.range = { after: this.placeBefore(entry), throughAt: entry.at };
    else if (compareEntries(entry, range.after) <= 0) range.after = this.placeBefore(entry);
    else range.throughAt = Math.max(range.throughAt, entry.at);
  }

  covers(entry: AgendaEntry): boolean {
    const { range } = this;
    return !!range && compareEntries(entry, range.after) > 0 && entry.at <= range.throughAt;
  }

  /**
   * Takes the first entries back from the store, which must have every change so far. It does not
   * read up to the present: a trigger that is not due yet would block the front of its lane.
   */
  async take(store: PartitionStore, count: number): Promise<AgendaEntry[]> {
    const { range } = this;
    if (!range) return [];
    const entries = await store.agenda(range.after, range.throughAt + 1, count);
    const last = entries[count - 1];
    this.range = last && { ...range, after: last };
    return entries;
  }

  /** A key sorts just after itself without its last character. */
  private placeBefore(entry: AgendaEntry): AgendaEntry {
    return { ...entry, agenda: this.agenda, key: entry.key.slice(0, -1) };
  }
}
