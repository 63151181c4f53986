import type { Answer, Question, Surveyed } from '@tocsin/cluster';
import { Notifier } from '@tocsin/system';
import { decisionContextAt } from '../decision-context';
import type { FiringContext } from '../lanes/firing-context';
import { Lanes } from '../lanes/lanes';
import type { PartitionContext } from '../partition-context';
import { OwnershipCheck } from '../queues/ownership-check';
import { QueueGate } from '../queues/queue-gate';
import { QueueHomes } from '../queues/queue-homes';
import { ReplayHomes } from '../queues/replay-homes';
import { type ChangeListener, FrameDraft } from '../replica/frame-draft';
import type { Replica } from '../replica/replica';
import { FailedDecisions } from './failed-decisions';
import { InboxIntake } from './inbox-intake';
import { JournalWriter } from './journal-writer';
import { LogWatch } from './log-watch';
import { QueryQueue } from './query-queue';
import { readerOffset } from './reader-offset';
import { Reconciler } from './reconciler';
import { Snapshotter } from './snapshotter';
import { TimerService } from './timer-service';
import { Trimmer } from './trimmer';
import { RegionSync } from './region-sync';

const FEW_EVENTS = 300;
const GATHER_MS = 20;

/** For how long the work that keeps a partition's topics small has been waiting. */
export interface Overdue {
  readonly snapshotMs: number;
  readonly trimMs: number;
}

/**
 * Decides for one partition, from its own claim until the next. One loop does all that touches the
 * rows, so between two frames they are exactly what the journal says.
 */
export class Owner {
  private readonly notifier = new Notifier();
  /** Cuts short the waits that gather work into one frame. Somebody is waiting for an answer. */
  private readonly haste = new Notifier();
  private readonly queries: QueryQueue;
  private readonly writer: JournalWriter;
  private readonly intake: InboxIntake;
  private readonly watch: LogWatch;
  private readonly gate: QueueGate;
  private readonly homes: QueueHomes;
  private readonly replayHomes: ReplayHomes;
  private readonly lanes: Lanes;
  private readonly timerService: TimerService;
  private readonly snapshotter: Snapshotter;
  private readonly trimmer: Trimmer;
  private readonly reconciler: Reconciler;
  private readonly regions: RegionSync | undefined;
  private isReviewDue = false;
  /** The last frame took a few inputs, and nobody was waiting for it. */
  private isTrickling = false;

  constructor(
    private readonly context: PartitionContext,
    private readonly replica: Replica,
    private readonly firing: FiringContext,
    confirmAssignment: () => Promise<boolean>,
  ) {
    const { notify } = this.notifier;
    this.writer = new JournalWriter(context, replica);
    this.intake = new InboxIntake(context, replica.checkpoint.inbox, notify);
    this.watch = new LogWatch(context, this.askForReview);
    const ownership = new OwnershipCheck(context, replica, () => this.hasCaughtUp);
    this.gate = new QueueGate(context, replica, firing, ownership, notify);
    this.homes = new QueueHomes(context, firing, ownership);
    this.lanes = new Lanes(context, replica, firing, this.gate.hear, notify);
    this.queries = new QueryQueue(context, replica, this.lanes, this.noteQuestion);
    this.replayHomes = new ReplayHomes(context.clock);
    const failures = new FailedDecisions(context, firing.failureCounts);
    this.timerService = new TimerService(context, replica, this.lanes, failures);
    this.snapshotter = new Snapshotter(context, replica, this.writer, confirmAssignment, notify);
    this.trimmer = new Trimmer(context, replica);
    this.reconciler = new Reconciler(context, replica, this.timerService);
    this.regions = context.regions && new RegionSync(context, replica, context.regions, notify);
    context.signal.addEventListener('abort', () => {
      notify();
      this.haste.notify();
    });
  }

  get overdue(): Overdue {
    return { snapshotMs: this.snapshotter.overdueMs, trimMs: this.trimmer.overdueMs };
  }

  async answer(question: Question): Promise<Answer | undefined> {
    switch (question.type) {
      case 'Enquiry':
      case 'Listing':
        return this.queries.ask(question);
      case 'Offer':
        if (question.workers) this.haste.notify();
        return this.gate.ask(question);
      case 'Nudge':
      case 'PullRequest':
        return this.homes.answer(question);
      case 'LapseNotice':
        for (const lapse of question.leases) this.lanes.leases.noteLapse(lapse);
        return { type: 'Noted' };
      case 'TurnRequest':
        return this.replayHomes.answer(question);
      case 'SyncQuestion':
        return this.regions?.answer(question);
      case 'Survey':
        return this.survey();
      case 'BreakerReset':
        return {
          type: 'Reset',
          wasOpen: this.firing.destinations.find(question)?.reset() ?? false,
        };
      case 'BreakerCheck':
        return {
          type: 'OpenBreakers',
          open: this.lanes.table.openBreakersOf(question.caller),
          pulledQueues: this.homes.pulledQueuesOf(question.caller),
        };
    }
  }

  /**
   * Ends only by throwing: `DeposedError`, the signal's reason, or a fault. The replica is of no use
   * after that, and the caller aborts the signal.
   */
  async run(): Promise<never> {
    const { clock, signal } = this.context;
    const unsubscribe = this.firing.policies.subscribe(this.askForReview);
    this.inBackground(this.watch.run());
    this.inBackground(this.trimmer.run());
    try {
      await this.timerService.load();
      await (this.regions?.load() ?? this.timerService.wakeGlobalSchedules());
      if (this.regions) this.inBackground(this.regions.run());
      for (;;) {
        signal.throwIfAborted();
        await this.turn();
        if (this.isTrickling) await this.letInputsGather();
        const { idleMs } = this;
        if (idleMs <= 0) continue;
        await this.notifier.wait(clock, idleMs);
        // If a firing is imminent, wait for it, so that it shares one frame with whatever woke us.
        const firingInMs = this.timerService.imminentFiringInMs(clock.now());
        if (firingInMs > 0) await this.haste.wait(clock, firingInMs);
      }
    } finally {
      unsubscribe();
      for (const part of [this.queries, this.gate, this.intake, this.lanes, this.regions])
        part?.close();
    }
  }

  private async survey(): Promise<Surveyed> {
    const { journal, topics } = this.context;
    const { fence, offset } = this.replica.checkpoint;
    const taken = await readerOffset(this.context, topics.dispatchers, journal.partition);
    const load = {
      inboxLag: Math.max(0, this.watch.inboxEnd - this.intake.position.offset),
      dispatcherLag: taken === undefined ? null : Math.max(0, offset - (taken ?? 0)),
      inFlight: this.lanes.leases.count,
    };
    return { type: 'Surveyed', epoch: fence.epoch, load, regions: this.regions?.survey };
  }

  private async turn(): Promise<void> {
    await this.writer.expectNoClaimBefore(this.watch.journalEnd);
    await this.timerService.sweep();
    if (this.isReviewDue) this.lanes.review();
    this.isReviewDue = false;
    await this.timerService.jobs.readAhead();

    await this.writeFrame();

    await this.queries.serve(this.intake.position.offset);
    await this.regions?.serve();
    await this.lanes.table.refill();
    this.gate.report(this.lanes, this.mayFire);
    await this.replica.flushIfDue();
    await this.snapshotter.step();
    await this.reconciler.step();
  }

  private async writeFrame(): Promise<void> {
    const { clockCheck } = this.context;
    // Both are read together, so that a frame fires only at a time at which the clock was trusted.
    const now = clockCheck.now();
    const isClockTrusted = clockCheck.trusted;
    this.regions?.tick(this.mayFire);
    const when = decisionContextAt(now, this.context, this.regions);
    const draft = new FrameDraft(
      this.replica.rows,
      when,
      this.context.format.version,
      this.noteChange,
      this.timerService.noteFailure,
    );

    const verdicts = await this.intake.fill(draft);
    const { position } = this.intake;
    await this.timerService.jobs.advance(draft);
    await this.regions?.advance(draft);
    const mayFire = isClockTrusted && this.mayFire;
    if (mayFire) this.lanes.noteFiring(now);
    await this.gate.accept(this.lanes, mayFire ? draft : undefined);
    if (mayFire) {
      const readThrough = this.watch.readThrough(position.offset);
      // The dispatcher's clock and ours may be off in opposite directions.
      await this.timerService.expireLeases(draft, readThrough - 2 * clockCheck.maxSkewMs);
      await this.timerService.wakeSchedules(draft);
      await this.lanes.fireInTurns(draft);
      await this.timerService.expireAndForget(draft, readThrough);
    }
    const { count } = draft.events;
    this.isTrickling =
      count < FEW_EVENTS && verdicts.length === 0 && draft.eventTypes.has('TriggerRegistered');
    if (count === 0 && !this.writer.isLastRecordForeign) return;

    await this.writer.appendEvents(draft, position);
    this.queries.post(verdicts);
  }

  /** Waits briefly for more inputs, since even a small frame costs as much as tens of registers. */
  private async letInputsGather(): Promise<void> {
    const { clock } = this.context;
    const now = clock.now();
    const timerInMs = this.timerService.wakeAt(now, 0) - now;
    if (!this.lanes.haveWork && timerInMs > 0)
      await this.haste.wait(clock, Math.min(timerInMs, GATHER_MS));
  }

  private get mayFire(): boolean {
    return this.context.clockCheck.trusted && this.hasCaughtUp;
  }

  private get hasCaughtUp(): boolean {
    return this.watch.hasCaughtUp(this.intake.position.offset, this.replica.checkpoint.offset);
  }

  private get idleMs(): number {
    const { intake, lanes, mayFire } = this;
    if (intake.hasInputs || this.snapshotter.isUnderWay || lanes.table.needsRefill) return 0;
    if (this.timerService.jobs.haveWork || this.regions?.haveWork || (mayFire && lanes.haveWork))
      return 0;
    const now = this.context.clock.now();
    const readThrough = this.watch.readThrough(intake.position.offset);
    const timerInMs = mayFire ? this.timerService.wakeAt(now, readThrough) - now : Infinity;
    return Math.min(timerInMs, this.replica.flushInMs, this.reconciler.dueInMs);
  }

  private readonly noteChange: ChangeListener = (change) => {
    this.timerService.note(change);
    this.regions?.note(change);
    if (change.row?.type === 'Trigger')
      this.firing.eventCounts.count(change.event.type, change.row.registration);
  };

  /** An API instance that holds back a flood asks how far the inbox is read, and sends no more until it hears. */
  private readonly noteQuestion = (): void => {
    if (this.isTrickling) this.haste.notify();
    this.notifier.notify();
  };

  private readonly askForReview = (): void => {
    this.isReviewDue = true;
    this.notifier.notify();
  };

  private inBackground(task: Promise<void>): void {
    task.catch((error: unknown) => {
      if (!this.context.signal.aborted) this.context.fail(error);
    });
  }
}
