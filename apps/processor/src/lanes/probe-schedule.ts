import type { BreakerSettings, IndexEntry } from '@tocsin/domain';
import { backoffMs } from '@tocsin/system';

/** A probe is a lane's newest trigger or its oldest, since bad triggers tend to come together. */
export type End = 'newest' | 'oldest';

const ENDS: readonly End[] = ['newest', 'oldest'];

export const FIRST_PROBE_MS = 500;
/** The end that gave the last probe waits this much longer, so that the two take turns. */
const TURN_MS = 10;
/** A run of failures shows an outage once it is this many times as long as the usual run. */
const UNUSUAL_RUN = 8;
/** A run of this many times `minAttempts` always does. */
export const LONGEST_RUN = 5;
/** The weight of the latest run in the usual one. */
const SMOOTHING = 0.2;

/**
 * Says when an open breaker probes. It has to tell a destination that is down from one that is up and
 * fails some triggers, and to spend few attempts on the first.
 *
 * While the destination is known to mix successes with failures, probes follow each other at once.
 * Once the run of failures is too long for that, each end waits 0.5 s, then 1 s, 2 s and so on.
 *
 * The ends back off separately, and a newest probe must be newer than the last that failed. So if 300
 * bad triggers have taken the oldest end's wait to a minute, a good one that falls due still goes at once.
 */
export class ProbeSchedule {
  private run = 0;
  private usualRun = 0;
  private failedProbes: Record<End, number> = { newest: 0, oldest: 0 };
  private waitsMs: Record<End, number> = { newest: 0, oldest: 0 };
  private lastEnd: End = 'oldest';
  private lastAt = 0;
  private heldUntil = 0;
  private newestFailed: IndexEntry | undefined;

  dueAt(end: End): number {
    const turnMs = end === this.lastEnd ? TURN_MS : 0;
    return Math.max(this.heldUntil, this.lastAt + this.waitsMs[end]) + turnMs;
  }

  endsDue(now: number): End[] {
    return ENDS.filter((end) => this.dueAt(end) <= now).sort(
      (a, b) => this.dueAt(a) - this.dueAt(b),
    );
  }

  /** The next moment at which an end falls due, or Infinity if both are. */
  nextAfter(now: number): number {
    return Math.min(...ENDS.map((end) => this.dueAt(end)).filter((at) => at > now));
  }

  /** A tie does not count. Else one partition's herd of bad triggers could take every turn from another's good one. */
  isNew(entry: IndexEntry): boolean {
    return !this.newestFailed || entry.at > this.newestFailed.at;
  }

  /** Takes every result, whether the breaker is open or not. */
  count(hasFailed: boolean): void {
    if (!hasFailed) this.usualRun += SMOOTHING * (this.run - this.usualRun);
    this.run = hasFailed ? this.run + 1 : 0;
  }

  holdUntil(moment: number): void {
    this.heldUntil = Math.max(this.heldUntil, moment);
  }

  /** Starts from the shortest waits. */
  begin(settings: BreakerSettings, now: number): void {
    this.failedProbes = { newest: 0, oldest: 0 };
    this.newestFailed = undefined;
    this.plan(settings, now);
  }

  backOff(end: End, entry: IndexEntry, settings: BreakerSettings, now: number): void {
    if (this.seemsDown(settings)) this.failedProbes[end]++;
    if (end === 'newest') this.newestFailed = entry;
    this.lastEnd = end;
    this.plan(settings, now);
  }

  private plan(settings: BreakerSettings, now: number): void {
    const waitMsOf = (end: End): number =>
      this.seemsDown(settings)
        ? backoffMs(this.failedProbes[end], FIRST_PROBE_MS, settings.openMs)
        : 0;
    this.waitsMs = { newest: waitMsOf('newest'), oldest: waitMsOf('oldest') };
    this.lastAt = now;
  }

  private seemsDown({ minAttempts }: BreakerSettings): boolean {
    const unusual = Math.min(UNUSUAL_RUN * this.usualRun, LONGEST_RUN * minAttempts);
    return this.run >= Math.max(minAttempts, unusual);
  }
}
