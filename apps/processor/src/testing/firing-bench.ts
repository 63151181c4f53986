import { OwnerClient } from '@tocsin/cluster';
import {
  type Command,
  DEFAULT_CALLER_SETTINGS,
  type Event,
  OPEN_QUEUE,
  type Policies,
  type QueueSettings,
  type RegisterTrigger,
  type Registration,
} from '@tocsin/domain';
import { aRegistration, aResult, aWebhook, NOW } from '@tocsin/domain/testing';
import { NEWEST_FORMAT } from '@tocsin/formats';
import { MemoryStore } from '@tocsin/store/testing';
import { silentLogger } from '@tocsin/system';
import { ManualClock, testHost } from '@tocsin/system/testing';
import { decisionContextAt } from '../decision-context';
import { EventCounts } from '../event-counts';
import { CallBudgets } from '../lanes/call-budgets';
import { Destinations } from '../lanes/destinations';
import { noFailures } from '../lanes/firing-context';
import { Lanes } from '../lanes/lanes';
import { FailedDecisions } from '../owner/failed-decisions';
import { TimerService } from '../owner/timer-service';
import type { PartitionContext } from '../partition-context';
import type { ProcessorSettings } from '../processor-settings';
import { type ChangeListener, FrameDraft } from '../replica/frame-draft';
import type { Replica } from '../replica/replica';
import { type Copy, LonePartition, SETTINGS } from './lone-partition';

export function register(
  triggerId: string,
  { url, ...overrides }: Partial<Registration> & { url?: string } = {},
): RegisterTrigger {
  const { delivery } = aRegistration();
  const target = aWebhook(url === undefined ? {} : { url });
  const registration = aRegistration({ delivery: { ...delivery, target }, ...overrides });
  return { type: 'RegisterTrigger', triggerId, registration };
}

/** An owner's indexes and lanes over real rows, turned by hand in virtual time. */
export class FiringBench {
  readonly queues = new Map<string, Partial<QueueSettings>>();
  /** The latest event about each trigger. */
  readonly latest = new Map<string, Event>();
  /** The queues whose homes would have been nudged. */
  readonly news = new Set<string>();
  /** What a caller's budget is made of. It is ample, so that a spec meets only the lanes' windows. */
  budgetedCalls = 10_000;
  readonly failureCounts = noFailures();
  readonly context: PartitionContext;
  readonly replica: Replica;
  readonly keyValues: MemoryStore;
  readonly lanes: Lanes;
  readonly timerService: TimerService;
  private readonly leases = new Map<string, number>();
  private fired: string[] = [];

  private constructor(
    readonly clock: ManualClock,
    private readonly partition: LonePartition,
    copy: Copy,
  ) {
    ({ context: this.context, replica: this.replica, keyValues: this.keyValues } = copy);
    const policies: Policies = {
      notices: () => undefined,
      caller: () => ({ ...DEFAULT_CALLER_SETTINGS, maxConcurrentCalls: 4 }),
      queue: (_, queue) => ({ ...OPEN_QUEUE, ...this.queues.get(queue) }),
      subscribe: () => () => undefined,
    };
    const owners = new OwnerClient(
      this.context,
      () => Promise.resolve(undefined),
      this.context.signal,
    );
    const { failureCounts } = this;
    const destinations = new Destinations(this.context, policies);
    const budgets = new CallBudgets(this.context, {
      caller: () => ({ ...DEFAULT_CALLER_SETTINGS, maxConcurrentCalls: this.budgetedCalls }),
    });
    const firing = {
      policies,
      owners,
      destinations,
      budgets,
      eventCounts: new EventCounts(),
      failureCounts,
      handBack: () => undefined,
    };
    this.lanes = new Lanes(
      this.context,
      this.replica,
      firing,
      ({ queue }) => this.news.add(queue),
      () => undefined,
    );
    const failures = new FailedDecisions(this.context, failureCounts);
    this.timerService = new TimerService(this.context, this.replica, this.lanes, failures);
  }

  static async open(
    settings: Partial<ProcessorSettings>,
    logger = silentLogger,
  ): Promise<FiringBench> {
    const clock = new ManualClock(NOW);
    const partition = await LonePartition.open(testHost({ clock, logger }));
    const copy = await partition.follow(new MemoryStore(), { ...SETTINGS, ...settings });
    await copy.context.clockCheck.during(() => Promise.resolve({ offset: 0, appendedAt: NOW }));
    return new FiringBench(clock, partition, copy);
  }

  newDraft(onChange: ChangeListener = this.timerService.note): FrameDraft {
    const when = { ...decisionContextAt(this.clock.now(), this.context), random: () => 0 };
    const note: ChangeListener = (change) => {
      const { event } = change;
      // The bench has no journal, so each change is final at once.
      this.replica.rows.endFrame();
      this.latest.set(change.key, event);
      if (event.type === 'TriggerFired') {
        this.leases.set(change.key, event.lease.number);
        this.fired.push(change.key);
      }
      onChange(change);
    };
    return new FrameDraft(
      this.replica.rows,
      when,
      NEWEST_FORMAT,
      note,
      this.timerService.noteFailure,
    );
  }

  async submit(commands: readonly Command[], onChange?: ChangeListener): Promise<void> {
    await this.newDraft(onChange).run(commands);
  }

  /** Reports attempts that were made just now. */
  answer(
    triggerIds: readonly string[],
    statusCode: number,
    retryAfterMs: number | null = null,
  ): Promise<void> {
    const result = { ...aResult(statusCode), startedAt: this.clock.now(), durationMs: 0 };
    const reported = { type: 'RecordAttempt', result, retryAfterMs } as const;
    return this.submit(
      triggerIds.map((triggerId) => ({ ...reported, ...this.leaseOf(triggerId) })),
    );
  }

  handBack(triggerIds: readonly string[]): Promise<void> {
    const handedBack = { type: 'HandBack', reason: 'no room' } as const;
    return this.submit(
      triggerIds.map((triggerId) => ({ ...handedBack, ...this.leaseOf(triggerId) })),
    );
  }

  /** Does all that is due, and returns the triggers that fired, in order. */
  async fire(readThrough = 0): Promise<string[]> {
    const { timerService, clock, lanes } = this;
    this.fired = [];
    lanes.review();
    do {
      await timerService.sweep();
      const draft = this.newDraft();
      await timerService.wakeSchedules(draft);
      await lanes.fireInTurns(draft);
      await timerService.expireAndForget(draft, readThrough);
      await lanes.table.refill();
    } while (
      lanes.haveWork ||
      lanes.table.needsRefill ||
      timerService.wakeAt(clock.now(), readThrough) <= clock.now()
    );
    return this.fired;
  }

  /** One frame's worth of the jobs. */
  async advanceJobs(): Promise<void> {
    await this.timerService.jobs.readAhead();
    await this.timerService.jobs.advance(this.newDraft());
  }

  statusOf(triggerId: string): string | undefined {
    const row = this.replica.rows.get(triggerId);
    return row?.type === 'Trigger' ? row.status : undefined;
  }

  close(): Promise<void> {
    return this.partition.close();
  }

  private leaseOf(triggerId: string): { triggerId: string; lease: number } {
    return { triggerId, lease: this.leases.get(triggerId) ?? 0 };
  }
}
