import type { PartitionStore } from '@tocsin/store';

/** The fired events that one partition may have waiting in a dispatcher's memory. */
const MAX_LEASED_BYTES = 16 * 1024 * 1024;

/** A partition's open leases. There is a cap on them, so what is overdue waits on disk instead. */
export class Leases {
  private readonly open = new Map<string, { readonly until: number; readonly bytes: number }>();
  private bytes = 0;

  constructor(private readonly capacity: number) {}

  /** Takes over the last owner's leases. Their sizes are not stored, and count as nothing. */
  async load(store: PartitionStore): Promise<void> {
    const first = { agenda: 'leased', at: 0, key: '' } as const;
    for (const { key, at } of await store.agenda(first, Infinity, Infinity)) this.add(key, at, 0);
  }

  /** How many more may be issued now. */
  get room(): number {
    return this.bytes < MAX_LEASED_BYTES ? Math.max(0, this.capacity - this.open.size) : 0;
  }

  has(key: string): boolean {
    return this.open.has(key);
  }

  add(key: string, until: number, bytes: number): void {
    if (this.open.has(key)) return;
    this.open.set(key, { until, bytes });
    this.bytes += bytes;
  }

  remove(key: string): void {
    const lease = this.open.get(key);
    if (!lease) return;
    this.open.delete(key);
    this.bytes -= lease.bytes;
  }

  endedBy(moment: number): string[] {
    const keys: string[] = [];
    for (const [key, { until }] of this.open) if (until <= moment) keys.push(key);
    return keys;
  }
}
