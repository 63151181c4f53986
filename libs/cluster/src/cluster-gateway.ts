import {
  type CancelTrigger,
  needsVerdict,
  partitionOf,
  type RegisterTrigger,
} from '@tocsin/domain';
import { type Context, InboxWriter, type Ticket } from '@tocsin/journal';
import { within } from '@tocsin/system';
import type { Gateway, Lookup, Outcome, PartitionStatus } from './gateway';
import { OwnerCalls } from './owner-calls';
import { ANSWER_WITHIN_MS, type AskOwner } from './owner-questions';

/** Long enough to ride out the election of a partition leader. */
const APPEND_WITHIN_MS = 4000;
/** Past this much waiting for the log, writes are refused at once. */
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;
/** A process whose last append failed is not ready for this long, or until one succeeds. */
const UNREADY_FOR_MS = 3000;

const REGISTERED: Outcome = { type: 'Registered' };
const UNDECIDED: Outcome = { type: 'Undecided' };
const UNAVAILABLE: Outcome = { type: 'Unavailable' };

/** The inputs of one call that share an inbox frame, by their places in the call. */
interface Parcel {
  readonly partition: number;
  readonly places: number[];
  readonly awaited: { readonly place: number; readonly sequence: number }[];
}

export class ClusterGateway implements Gateway {
  private readonly writer: InboxWriter;
  private readonly owners: OwnerCalls;
  private readonly closing = new AbortController();
  private unreadyUntil = -Infinity;

  constructor(
    private readonly context: Context,
    ask: AskOwner,
  ) {
    this.writer = new InboxWriter(context, { patienceMs: APPEND_WITHIN_MS });
    this.owners = new OwnerCalls(context, this.writer.id, ask, this.closing.signal);
  }

  async submit(inputs: readonly (RegisterTrigger | CancelTrigger)[]): Promise<Outcome[]> {
    const outcomes = inputs.map(() => UNAVAILABLE);
    if (this.writer.backlogBytes > MAX_BACKLOG_BYTES) return outcomes;

    const parcels = new Map<Ticket['logged'], Parcel>();
    inputs.forEach((input, place) => {
      const partition = partitionOf(input.triggerId, this.context.topics.partitionCount);
      const { logged, sequence } = this.writer.add(partition, input);
      let parcel = parcels.get(logged);
      if (!parcel) parcels.set(logged, (parcel = { partition, places: [], awaited: [] }));
      parcel.places.push(place);
      if (needsVerdict(input)) parcel.awaited.push({ place, sequence });
    });
    await Promise.all(
      Array.from(parcels, ([logged, parcel]) => this.settle(logged, parcel, outcomes)),
    );
    return outcomes;
  }

  async lookUp(caller: string, triggerId: string): Promise<Lookup> {
    const partition = partitionOf(triggerId, this.context.topics.partitionCount);
    const found = await this.owners.lookUp(partition, caller, triggerId);
    return found ?? { type: found === null ? 'NotFound' : 'Unavailable' };
  }

  partitions(): Promise<PartitionStatus[]> {
    return Promise.all(
      this.context.topics.partitions.map(async (partition) => {
        const owner = await this.owners.owner(partition);
        return { partition, owner: owner?.address ?? null, epoch: owner?.epoch ?? null };
      }),
    );
  }

  /** One partition that is away does not make this false, since every instance would be alike. */
  async canAppend(): Promise<boolean> {
    const { clock, log, topics } = this.context;
    if (clock.monotonic() < this.unreadyUntil) return false;
    const ends = topics.partitions.map((partition) => log.endOffset(topics.inbox(partition)));
    const end = await within(clock, ANSWER_WITHIN_MS, Promise.any(ends)).catch(() => undefined);
    return end !== undefined;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.writer.close(APPEND_WITHIN_MS);
  }

  private async settle(
    logged: Ticket['logged'],
    parcel: Parcel,
    outcomes: Outcome[],
  ): Promise<void> {
    const offset = await logged;
    const { clock } = this.context;
    this.unreadyUntil = offset === undefined ? clock.monotonic() + UNREADY_FOR_MS : -Infinity;
    if (offset === undefined) return;

    const { partition, places, awaited } = parcel;
    for (const place of places) outcomes[place] = REGISTERED;
    if (awaited.length === 0) return;
    const sequences = awaited.map(({ sequence }) => sequence);
    const verdicts = await this.owners.verdicts(partition, offset, sequences);
    awaited.forEach(({ place }, index) => (outcomes[place] = verdicts[index] ?? UNDECIDED));
  }
}
