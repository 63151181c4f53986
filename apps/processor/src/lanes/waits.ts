import { hasLimits, type IndexEntry, laneOf, type Trigger, type WaitCause } from '@tocsin/domain';
import { OLDEST_FORMAT } from '@tocsin/formats';
import type { PartitionContext } from '../partition-context';
import type { FiringContext } from './firing-context';
import type { Lane } from './lane';
import type { LaneTable } from './lane-table';
import type { Leases } from './leases';
import type { FrameDraft } from '../replica/frame-draft';

/** A shorter wait is not worth explaining. */
const NOTICED_AFTER_MS = 1000;

/** Says what keeps a due trigger from firing, while it waits and once it has fired. */
export class Waits {
  private readonly noted = new WeakMap<Lane, { readonly cause: WaitCause; readonly at: number }>();

  constructor(
    private readonly context: PartitionContext,
    private readonly firing: FiringContext,
    private readonly table: LaneTable,
    private readonly leases: Leases,
  ) {}

  of(trigger: Trigger): WaitCause | undefined {
    const waitedMs = this.context.clockCheck.now() - trigger.statusAt;
    if (trigger.status !== 'pending' || waitedMs < 0) return undefined;
    const lane = this.table.find(laneOf(trigger));
    return (lane && this.causeIn(lane)) ?? (waitedMs < NOTICED_AFTER_MS ? undefined : 'backlog');
  }

  /** Call it about once a second for each lane in which triggers wait. */
  note(lane: Lane, now: number): void {
    const cause = this.causeIn(lane);
    if (cause) this.noted.set(lane, { cause, at: now });
  }

  /** For a trigger that is about to fire. Format 1 has no room for the answer. */
  before(
    lane: Lane,
    { at }: IndexEntry,
    draft: FrameDraft,
    outageMs: number,
  ): WaitCause | undefined {
    const waitedMs = draft.when.now - at;
    if (waitedMs < NOTICED_AFTER_MS || draft.events.version === OLDEST_FORMAT) return undefined;
    if (outageMs > waitedMs / 2) return 'outage';
    const noted = this.noted.get(lane);
    return noted && noted.at >= at ? noted.cause : undefined;
  }

  /** A queue's limits come last, since they hold up only what could otherwise go. */
  private causeIn(lane: Lane): WaitCause | undefined {
    const { caller, queue, pace } = lane.name;
    const settings = this.firing.policies.queue(caller, queue);
    if (settings.paused) return 'queue_paused';
    if (lane.breaker.openSince !== undefined) return 'breaker_open';
    if (lane.room === 0 || lane.budget?.hasInLine(lane)) return 'destination_busy';
    if (!this.leases.haveRoomFor(lane)) return 'partition_full';
    if (pace) return 'replay_rate';
    if (lane.taker === 'workers') return 'no_worker';
    return hasLimits(settings) ? 'queue_limits' : undefined;
  }
}
