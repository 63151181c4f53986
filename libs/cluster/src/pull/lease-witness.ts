import { partitionOf } from '@tocsin/domain';
import type { Context } from '@tocsin/runtime';
import { remember } from '@tocsin/system';
import type { OwnerClient } from '../owner-client';
import type { UnansweredLease } from '../owner-questions';

const LOOK_EVERY_MS = 250;
/** A look that is this late means that the process was not running. */
const PAUSE_MS = 2000;
/** Past this, the lease that has been quiet for longest is forgotten. */
const MAX_WATCHED = 200_000;
const MAX_PER_NOTICE = 2000;

/**
 * Tells a worker's silence from a fault of Tocsin's. An owner cannot: the lease may have been lost on
 * its way to the worker, or the worker may have found no API instance to report to.
 *
 * So the instance that last gave out or extended a lease remembers it. If it is still there when the
 * lease runs out, and could write to the log all along, it says so to the owner, and the attempt counts
 * as failed. Without that word no attempt is spent, just as when a dispatcher dies.
 */
export class LeaseWitness {
  private readonly watched = new Map<
    string,
    { readonly lease: UnansweredLease; readonly endsAt: number }
  >();
  private isLooking = false;

  constructor(
    private readonly context: Context,
    private readonly owners: Pick<OwnerClient, 'call'>,
    /** Once it aborts, workers may find this instance closed. */
    private readonly stopping: AbortSignal,
  ) {}

  /** @param leftMs How long the worker takes the lease to last. Clocks may disagree about `until`. */
  watch(lease: Omit<UnansweredLease, 'since'>, leftMs: number): void {
    const { clock, clockCheck } = this.context;
    const watched = {
      lease: { since: clockCheck.now(), ...lease },
      endsAt: clock.monotonic() + leftMs,
    };
    remember(this.watched, lease.triggerId, watched, MAX_WATCHED);
    if (!this.isLooking) this.lookSoon();
  }

  forget(triggerId: string, lease: number): void {
    if (this.watched.get(triggerId)?.lease.lease === lease) this.watched.delete(triggerId);
  }

  /** This process has been away, or could not write. Any worker may have tried to reach it meanwhile. */
  forgetAll(): void {
    this.watched.clear();
  }

  private lookSoon(): void {
    const { clock, log } = this.context;
    const pausedFrom = clock.monotonic() + LOOK_EVERY_MS + PAUSE_MS;
    this.isLooking = this.watched.size > 0 && !this.stopping.aborted;
    if (!this.isLooking) return;
    clock.after(LOOK_EVERY_MS, () => {
      // While the log has a fault, the API refuses every report.
      if (clock.monotonic() >= pausedFrom || log.faults.first || this.stopping.aborted)
        this.forgetAll();
      this.giveNotices();
      this.lookSoon();
    });
  }

  private giveNotices(): void {
    const { clock, topics } = this.context;
    // An owner must have the notice before it ends the lease. A heartbeat or an ack still overrules it.
    const through = clock.monotonic() + LOOK_EVERY_MS;
    const byPartition = new Map<number, UnansweredLease[]>();
    for (const { lease, endsAt } of this.watched.values()) {
      if (endsAt > through) continue;
      const partition = partitionOf(lease.triggerId, topics.partitionCount);
      const leases = byPartition.get(partition) ?? [];
      if (leases.length === MAX_PER_NOTICE) continue;
      leases.push(lease);
      byPartition.set(partition, leases);
      this.watched.delete(lease.triggerId);
    }
    for (const [partition, leases] of byPartition) {
      void this.owners.call({ type: 'LapseNotice', partition, leases });
    }
  }
}
