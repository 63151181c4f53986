/** One attempt, as the receiver or a worker saw it. */
export interface Sighting {
  readonly triggerId: string;
  readonly attempt: number;
  readonly at: number;
  readonly isIntact: boolean;
  /** Whether the receiver answered 2xx. */
  readonly succeeded: boolean;
}

/**
 * All that is known of one trigger that the load asked for, however many calls that took. It goes
 * by a serial number in its URL and payload, since a call that got no answer can still take effect.
 */
export interface Story {
  readonly serial: number;
  readonly maxAttempts: number;
  /** The receiver fails this many attempts, and accepts later ones. */
  readonly failures: number;
  /** A worker gets it, and not the receiver. */
  readonly isPulled?: boolean;
  hadTwoLeases?: true;
  fireAt: number;
  acknowledged: boolean;
  /** The ids answered with 200 or 201. A 202's id may turn out to be an alias of one of them. */
  triggerIds: readonly string[];
  undecidedId?: string;
  sightings: readonly Sighting[];
  /** When a cancel was first answered 200. */
  cancelledAt?: number;
  /** When a cancel was first sent, whatever came of it. */
  cancelSentAt?: number;
  /** Whether the journal has its `TriggerCancelled`. */
  journaledCancel?: boolean;
  /** Whether the `dlq` topic has it. */
  deadLettered?: boolean;
  /** Read at the end, for a trigger that was not seen to finish. */
  status?: string;
  /** It excuses nothing, and helps to explain a violation. */
  lastError?: unknown;
}

/** Something that a process did, and should never do. */
export interface Incident {
  readonly kind: 'exited' | 'alarm';
  readonly process: string;
  readonly detail: string;
}

export interface History {
  readonly stories: readonly Story[];
  readonly incidents: readonly Incident[];
  readonly hadFaults: boolean;
  readonly endedAt: number;
}

/** A cancel in the journal counts only if the caller asked for one. */
export function isCancelled({ cancelledAt, cancelSentAt, journaledCancel }: Story): boolean {
  return cancelledAt !== undefined || (cancelSentAt !== undefined && journaledCancel === true);
}

export function isFinished(story: Story): boolean {
  return (
    isCancelled(story) ||
    story.deadLettered === true ||
    story.sightings.some(({ succeeded }) => succeeded)
  );
}

export function idOf({ triggerIds, sightings, undecidedId }: Story): string | undefined {
  return triggerIds[0] ?? sightings[0]?.triggerId ?? undecidedId;
}
