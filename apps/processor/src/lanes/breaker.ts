import type { BreakerSettings, IndexEntry } from '@tocsin/domain';
import { FailureRatio } from './failure-ratio';
import { type End, ProbeSchedule } from './probe-schedule';

/** The longest that a probe can take: a start window, the longest time-out, and a margin. */
const PROBE_LOST_AFTER_MS = 330_000;

/** What an attempt showed of its destination. */
export interface Finding {
  readonly hasFailed: boolean;
  /** How long the destination asked to be left alone for. */
  readonly holdMs: number;
}

export interface Probe {
  readonly entry: IndexEntry;
  readonly end: End;
}

/**
 * One caller's circuit breaker for one destination. It never reads a clock; its times are monotonic.
 *
 * It opens when too many attempts fail, or when the destination asks for a pause. Open, it lets one
 * probe through at a time, and only a probe's success closes it: results of attempts that were
 * already under way say nothing new.
 */
export class Breaker {
  openSince: number | undefined;
  probes = new ProbeSchedule();
  private ratio = new FailureRatio();
  private out: (Probe & { readonly lostAt: number }) | undefined;

  /** While it is open: when it next lets any waiting trigger through, or undefined if a probe is out. */
  get nextProbeAt(): number | undefined {
    return this.out ? undefined : this.probes.dueAt('oldest');
  }

  /** While it is open: the ends of a lane that may give a probe now, the one whose turn it is first. */
  endsToProbe(now: number): End[] {
    return this.out && now < this.out.lostAt ? [] : this.probes.endsDue(now);
  }

  /**
   * Whether it has been open for this long, and its latest probe has only just failed. Time in
   * which nobody tried, as in a pause or an outage of ours, says nothing about the destination.
   */
  hasFailedFor(durationMs: number, now: number): boolean {
    if (this.openSince === undefined || now - this.openSince < durationMs) return false;
    return now < (this.nextProbeAt ?? 0);
  }

  startProbe(probe: Probe, now: number): void {
    this.out = { ...probe, lostAt: now + PROBE_LOST_AFTER_MS };
  }

  /** Stops waiting for a probe that was not tried, or whose result will go to another process. */
  withdraw(key: string): void {
    if (key === this.out?.entry.key) this.out = undefined;
  }

  close(): void {
    this.openSince = this.out = undefined;
    this.ratio = new FailureRatio();
    this.probes = new ProbeSchedule();
  }

  /** Returns whether it has opened or closed, or its probe has failed. */
  record(
    key: string,
    { hasFailed, holdMs }: Finding,
    settings: BreakerSettings,
    now: number,
  ): boolean {
    const { out, probes } = this;
    probes.count(hasFailed);
    if (holdMs > 0) probes.holdUntil(now + Math.min(holdMs, settings.openMs));

    if (this.openSince === undefined) {
      if (!this.ratio.count(hasFailed, settings, now) && holdMs === 0) return false;
      this.openSince = now;
      this.ratio = new FailureRatio();
      probes.begin(settings, now);
      return true;
    }
    if (key !== out?.entry.key) return false;
    this.out = undefined;
    if (hasFailed) probes.backOff(out.end, out.entry, settings, now);
    else this.openSince = undefined;
    return true;
  }
}
