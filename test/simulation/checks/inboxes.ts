import type { CallerInput, Input, Origin } from '@tocsin/domain';
import { decodeInboxFrame, type InboxEntry, type InboxPosition } from '@tocsin/formats';
import { ticketOf, type Write } from '../history';
import type { Cluster } from '../world/cluster';
import { nameOfRecord } from '../world/source-topic';

/** A caller's request, where it first reached an inbox. */
export interface Logged extends InboxPosition {
  readonly input: CallerInput;
  readonly loggedAt: number;
  /** It came by one of these two. */
  readonly call: Write | undefined;
  readonly origin: Origin | null;
  /** The inbox offset of its last copy. */
  lastCopy: number;
}

export function isBefore(one: InboxPosition, other: InboxPosition): boolean {
  return one.offset < other.offset || (one.offset === other.offset && one.index < other.index);
}

/** What must take effect, in order. It knows a copy by having seen it, and not by the owner's marks. */
export class Inboxes {
  readonly requests: readonly Logged[][];
  private readonly offsets: number[] = [];
  private readonly seen = new Map<string, Logged>();
  private readonly highest = new Map<string, number>();
  /** For each source partition and inbox, its writers in the order in which they appeared. */
  private readonly writers = new Map<string, string[]>();

  constructor(private readonly cluster: Cluster) {
    this.requests = cluster.world.topics.partitions.map(() => []);
  }

  readOn(): this {
    const { broker, world } = this.cluster;
    for (const partition of world.topics.partitions) {
      const { records } = broker.partition(world.topics.inbox(partition));
      for (const { value, offset, appendedAt } of records.slice(this.offsets[partition])) {
        const { writerId = '', entries = [] } = decodeInboxFrame(value) ?? {};
        entries.forEach((entry, index) =>
          this.take(partition, writerId, entry, { offset, index, loggedAt: appendedAt }),
        );
      }
      this.offsets[partition] = records.length;
    }
    return this;
  }

  private take(
    partition: number,
    writerId: string,
    { input, origin, sequence }: InboxEntry,
    place: InboxPosition & { loggedAt: number },
  ): void {
    if (!isFromCaller(input)) return;
    const { history } = this.cluster.world;
    const ticket = ticketOf(writerId, sequence);
    // Only a cancel by tag is meant for more than one partition.
    const scope = input.type === 'CancelTag' ? partition : '';
    const name = `${origin ? nameOfRecord(origin) : ticket} ${scope}`;
    const first = this.seen.get(name);
    if (origin) this.noteWriter(`${origin.partition} ${partition}`, writerId, first !== undefined);
    if (first) {
      first.lastCopy = place.offset;
      return;
    }
    // A gateway that gave a frame up and sent a later one has told its callers "unavailable".
    const writer = `${writerId} ${partition}`;
    if (!origin && sequence < (this.highest.get(writer) ?? 0)) return;
    this.highest.set(writer, sequence);

    const call = history.tickets.get(ticket);
    const asked = origin ? this.inputAt(origin) : call?.input;
    const request = {
      ...place,
      input: asAsked(input, asked),
      call,
      origin,
      lastCopy: place.offset,
    };
    this.seen.set(name, request);
    this.requests[partition]?.push(request);
  }

  private noteWriter(route: string, writerId: string, isCopy: boolean): void {
    const { world } = this.cluster;
    const writers = this.writers.get(route) ?? [];
    this.writers.set(route, writers);
    if (!writers.includes(writerId)) {
      writers.push(writerId);
      if (isCopy) world.count('source record read again');
    }
    if (writers.at(-1) !== writerId) world.count('zombie wrote for a source');
  }

  private inputAt({ partition, offset, appendedAt }: Origin): CallerInput | undefined {
    return this.cluster.source.partitions[partition]?.records.find(
      (record) => record.offset === offset && record.appendedAt === appendedAt,
    )?.input;
  }
}

function isFromCaller(input: Input): input is CallerInput {
  return 'registration' in input || ('caller' in input && !('lease' in input));
}

/** What the caller gave, which no codec has touched, with the ids that were drawn on the way. */
function asAsked(logged: CallerInput, asked: CallerInput | undefined): CallerInput {
  if (!asked) throw new Error(`Expected a call or a record behind a ${logged.type}, found none`);
  if ('jobId' in logged && 'jobId' in asked) return { ...asked, jobId: logged.jobId };
  if ('triggerId' in logged && 'triggerId' in asked) {
    return { ...asked, triggerId: logged.triggerId };
  }
  return asked;
}
