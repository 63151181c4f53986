import type { Clock } from '@tocsin/system';

/** A host name's IP addresses, best first. It rejects with an error that has a `code`. */
export type Resolve = (host: string) => Promise<readonly string[]>;

/** Long enough to serve a burst of connections, and too short to hide a fail-over. */
const KEEP_ANSWER_MS = 5000;
const KEEP_FAILURE_MS = 1000;

/** A look-up that has hung for this long is no longer joined. */
const JOIN_LOOKUP_MS = 30_000;

const MAX_CACHED_NAMES = 10_000;

interface Entry {
  readonly addresses: Promise<readonly string[]>;
  untilTick: number;
}

/** Looks each name up once at a time, and keeps the outcome briefly. */
export class NameCache {
  private readonly entries = new Map<string, Entry>();

  constructor(
    private readonly resolve: Resolve,
    private readonly clock: Clock,
  ) {}

  addressesOf(host: string): Promise<readonly string[]> {
    const tick = this.clock.monotonic();
    const known = this.entries.get(host);
    if (known !== undefined && tick < known.untilTick) return known.addresses;

    const entry: Entry = { addresses: this.lookUp(host), untilTick: tick + JOIN_LOOKUP_MS };
    const keepFor = (keepMs: number) => (): void => {
      entry.untilTick = this.clock.monotonic() + keepMs;
    };
    entry.addresses.then(keepFor(KEEP_ANSWER_MS), keepFor(KEEP_FAILURE_MS));
    if (this.entries.size >= MAX_CACHED_NAMES) this.entries.clear();
    this.entries.set(host, entry);
    return entry.addresses;
  }

  private async lookUp(host: string): Promise<readonly string[]> {
    const addresses = await this.resolve(host);
    if (addresses.length === 0) throw lookupError('ENOTFOUND');
    return addresses;
  }
}

export function lookupError(code: string): Error {
  return Object.assign(new Error('The host name was not resolved'), { code });
}
