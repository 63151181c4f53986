import type { Row } from '@tocsin/domain';
import {
  type Claim,
  claimFormat,
  decodeJournalRecord,
  eventFormat,
  type FrameHead,
  type InboxPosition,
  type ItemList,
  type JournalRecord,
  pageFormat,
  type RestorePoint,
} from '@tocsin/formats';
import { persist, recordsBetween } from '@tocsin/log';
import { withoutOverlap } from '@tocsin/system';
import type { PartitionContext } from '../partition-context';
import type { FrameDraft } from '../replica/frame-draft';
import type { Replica } from '../replica/replica';

/** Another claim has come. What this owner decided since its last acknowledged frame is void. */
export class DeposedError extends Error {
  override readonly name = 'DeposedError';
}

/** An owner does not replay its own records, since its rows already have their effects. */
const nothingToReplay = (): never[] => [];

/** Appends to a partition's journal, one record at a time, and notices when that no longer counts. */
export class JournalWriter {
  /**
   * Set when the journal's last record is not ours. Other processes find the owner by that record,
   * so the owner then appends a frame even if it has no events.
   */
  isLastRecordForeign = false;

  constructor(
    private readonly context: PartitionContext,
    private readonly replica: Replica,
  ) {}

  /** Takes the partition, and returns the new epoch. The replica has yet to replay up to it. */
  claim(): Promise<number> {
    return this.send(claimFormat.encode(this.newClaim(), this.context.format.version));
  }

  /** Starts a new epoch without letting go of the partition. */
  async claimAgain(): Promise<void> {
    const claim = this.newClaim();
    await this.append(claim, claimFormat.encode(claim, this.context.format.version));
  }

  async appendEvents(
    { events, eventTypes, when }: FrameDraft,
    inbox: InboxPosition,
  ): Promise<void> {
    const head = { eventTypes: [...eventTypes], ...this.nextHead(when.now, inbox) };
    const value = eventFormat.encodeFrame(head, events);
    await this.append(
      { type: 'EventFrame', format: events.version, ...head, events: nothingToReplay },
      value,
    );
  }

  async appendPage(rows: ItemList<Row>, restorePoints: RestorePoint[] | null): Promise<void> {
    const { inbox } = this.replica.checkpoint;
    const head = { ...this.nextHead(this.context.clockCheck.now(), inbox), restorePoints };
    const value = pageFormat.encodeFrame(head, rows);
    await this.append(
      { type: 'SnapshotPage', format: rows.version, ...head, rows: nothingToReplay },
      value,
    );
  }

  /**
   * Reads what others have appended since our last record, and throws if there is a claim in it.
   */
  async expectNoClaimBefore(endOffset: number): Promise<void> {
    const { journal, log, signal } = this.context;
    const from = this.replica.checkpoint.offset;
    if (from >= endOffset) return;
    for await (const { offset, value } of recordsBetween(log, journal, [from, endOffset], signal)) {
      const record = decodeJournalRecord(value);
      if (record?.type === 'Claim')
        throw new DeposedError(`${record.address} claimed at ${offset}`);
    }
    this.replica.skipTo(endOffset);
    this.isLastRecordForeign = true;
  }

  private async append(record: JournalRecord, value: Buffer): Promise<void> {
    const offset = await this.send(value);
    const expected = this.replica.checkpoint.offset;
    if (offset < expected) {
      throw new DeposedError(`Expected to append at ${expected} or later, but landed at ${offset}`);
    }
    await this.expectNoClaimBefore(offset);
    this.replica.count(record, offset, value.length);
    this.isLastRecordForeign = false;
  }

  /** A retry sends the same bytes, and the reader's rule counts only the first copy of a frame. */
  private readonly send = withoutOverlap('append to the journal', async (value: Buffer) => {
    const { clock, clockCheck, journal, log, signal } = this.context;
    const append = () => clockCheck.during(() => log.append(journal, [{ value }]));
    return (await persist(clock, signal, append)).offset;
  });

  private nextHead(at: number, inbox: InboxPosition): FrameHead {
    const { epoch, sequence } = this.replica.checkpoint.fence;
    return { epoch, sequence, at, restoreFrom: this.replica.restoreFrom, inbox };
  }

  private newClaim(): Claim {
    return {
      type: 'Claim',
      claimId: this.context.random.bytes(12).toString('base64url'),
      address: this.context.settings.address,
      restoreFrom: this.replica.restoreFrom,
    };
  }
}
