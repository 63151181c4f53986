import {
  type AttemptResult,
  type BreakerSettings,
  BUSY_STATUSES,
  DEFAULT_CALLER_SETTINGS,
  type Incident,
  isDestinationFault,
  type LaneName,
  NOTICE_QUEUE,
  type Policies,
} from '@tocsin/domain';
import type { Host, Timer } from '@tocsin/system';
import { Breaker } from './breaker';
import type { Lane } from './lane';

/** The weight of the latest attempt in a destination's usual duration. */
const SMOOTHING = 0.2;

/** An attempt that was made, as its dispatcher reported it. */
export interface Report {
  readonly result: AttemptResult;
  readonly retryAfterMs: number | null;
}

type OnIncident = (caller: string, incident: Incident) => void;

/** What a process has learned of one caller's destination, and the lanes that lead there. */
export class Destination {
  readonly breaker = new Breaker();
  readonly lanes = new Set<Lane>();
  /** How long its attempts usually take. Undefined until one has ended. */
  usualMs: number | undefined;
  private probeTimer: Timer | undefined;

  constructor(
    private readonly name: LaneName,
    private readonly host: Host,
    private readonly policies: Policies,
    private readonly onIncident: OnIncident,
  ) {}

  record(key: string, { result, retryAfterMs }: Report, queue?: string): void {
    const { breaker, usualMs = result.durationMs } = this;
    const { clock, logger } = this.host;
    this.usualMs = usualMs + SMOOTHING * (result.durationMs - usualMs);

    const wasOpen = breaker.openSince !== undefined;
    const hasFailed = isDestinationFault(result);
    const holdMs = BUSY_STATUSES.includes(result.statusCode) ? (retryAfterMs ?? 0) : 0;
    if (!breaker.record(key, { hasFailed, holdMs }, this.settings, clock.monotonic())) return;

    const fields = { caller: this.name.caller, destination: this.name.destination };
    if (!wasOpen) logger.warn({ ...fields, lastError: result.error }, 'Circuit breaker opened');
    if (!wasOpen && queue !== NOTICE_QUEUE) {
      const { caller, destination } = fields;
      this.onIncident(caller, {
        kind: 'breakerOpened',
        triggerId: null,
        destination,
        error: result.error,
      });
    }
    if (!hasFailed) {
      logger.info(fields, 'Circuit breaker closed');
      for (const lane of this.lanes) lane.restart();
    }
    this.wakeLanes();
  }

  /** Closes its breaker, and returns whether that was open. */
  reset(): boolean {
    if (this.breaker.openSince === undefined) return false;
    this.breaker.close();
    const { caller, destination } = this.name;
    this.host.logger.info({ caller, destination }, 'Circuit breaker reset');
    for (const lane of this.lanes) lane.restart();
    this.wakeLanes();
    return true;
  }

  /** Its caller believes that it is up again, so an open breaker starts from its shortest waits. */
  probeSoon(): void {
    if (this.breaker.openSince === undefined) return;
    this.breaker.probes.begin(this.settings, this.host.clock.monotonic());
    this.armProbeTimer();
  }

  close(): void {
    this.probeTimer?.cancel();
  }

  private get settings(): BreakerSettings {
    return (this.policies.caller(this.name.caller) ?? DEFAULT_CALLER_SETTINGS).breaker;
  }

  private wakeLanes(): void {
    for (const lane of this.lanes) if (lane.isWaiting) lane.wake();
    this.armProbeTimer();
  }

  private armProbeTimer(): void {
    const { clock } = this.host;
    const now = clock.monotonic();
    const at = this.breaker.openSince === undefined ? Infinity : this.breaker.probes.nextAfter(now);
    this.probeTimer?.cancel();
    if (at < Infinity) this.probeTimer = clock.after(at - now, () => this.wakeLanes());
  }
}

/**
 * A process's destinations. Its partitions share them, so that a breaker sees enough attempts to judge
 * by, and they send one probe between them. A destination lasts for as long as a lane uses it.
 */
export class Destinations {
  private readonly inUse = new Map<string, Destination>();

  constructor(
    private readonly host: Host,
    private readonly policies: Policies,
    private readonly onIncident: OnIncident = () => undefined,
  ) {}

  get openBreakers(): number {
    let count = 0;
    for (const { breaker } of this.inUse.values()) if (breaker.openSince !== undefined) count++;
    return count;
  }

  find(name: Omit<LaneName, 'queue'>): Destination | undefined {
    return this.inUse.get(keyOf(name));
  }

  /** The caller adds its lane to the destination's `lanes`. */
  acquire(name: LaneName): Destination {
    const destination =
      this.find(name) ?? new Destination(name, this.host, this.policies, this.onIncident);
    this.inUse.set(keyOf(name), destination);
    return destination;
  }

  release(lane: Lane): void {
    const { destination } = lane;
    destination.lanes.delete(lane);
    if (destination.lanes.size > 0) return;
    destination.close();
    this.inUse.delete(keyOf(lane.name));
  }
}

const keyOf = ({ caller, destination }: Omit<LaneName, 'queue'>): string =>
  `${caller} ${destination}`;
