import type { Ticket } from '@tocsin/journal';
import { type Clock, within } from '@tocsin/system';
import type { OwnerCalls } from './owner-calls';
import { ANSWER_WITHIN_MS } from './owner-questions';

/** A partition that has had no owner for this long is in an outage, and no longer in a takeover. */
export const TAKEOVER_MS = 30_000;

/** Follows the frames that this process writes to the inbox, until their owners have applied them. */
export class InboxProgress {
  private lastFrames = new Map<number, Ticket['logged']>();
  /** Since when each partition has had no owner that answers. */
  private readonly silentSince = new Map<number, number>();
  /** Those of them that are not about to get one. Writes must go on without an owner. */
  private readonly unowned = new Set<number>();
  private readonly surveying = new Set<number>();

  constructor(
    private readonly clock: Clock,
    private readonly owners: Pick<OwnerCalls, 'hasApplied' | 'survey'>,
    private readonly hasProcessors: () => Promise<boolean>,
  ) {}

  note(partition: number, { logged }: Ticket): void {
    this.lastFrames.set(partition, logged);
  }

  /**
   * Resolves once the frames that were noted since the last call are applied. It gives up on a
   * partition after `ANSWER_WITHIN_MS`, so that one long catch-up slows writers but does not stop them.
   */
  readonly confirm = async (): Promise<void> => {
    const { lastFrames } = this;
    this.lastFrames = new Map();
    const follows = Array.from(lastFrames, ([partition, logged]) => this.follow(partition, logged));
    await within(this.clock, ANSWER_WITHIN_MS, Promise.all(follows));
  };

  private async follow(partition: number, logged: Ticket['logged']): Promise<void> {
    const offset = this.unowned.has(partition) ? undefined : await logged;
    const isApplied = offset !== undefined && (await this.owners.hasApplied(partition, offset));
    if (isApplied) this.silentSince.delete(partition);
    else void this.lookForOwner(partition);
  }

  private async lookForOwner(partition: number): Promise<void> {
    if (this.surveying.has(partition)) return;
    this.surveying.add(partition);
    if (await this.willBeRead(partition)) this.unowned.delete(partition);
    else this.unowned.add(partition);
    this.surveying.delete(partition);
  }

  /**
   * An owner that is only behind answers a survey at once. A processor that is taking the partition
   * over does not, but it must read all that is written meanwhile before it fires.
   */
  private async willBeRead(partition: number): Promise<boolean> {
    if (await this.owners.survey(partition)) {
      this.silentSince.delete(partition);
      return true;
    }
    const now = this.clock.monotonic();
    const since = this.silentSince.get(partition) ?? now;
    this.silentSince.set(partition, since);
    return now - since < TAKEOVER_MS && this.hasProcessors();
  }
}
