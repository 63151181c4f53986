import { Doorbell } from '@tocsin/system';
import type { PartitionContext } from '../partition-context';
import type { Replica } from '../replica/replica';
import { Agendas } from './agendas';
import { FrameDraft } from './frame-draft';
import { FrontDesk } from './front-desk';
import { InboxIntake } from './inbox-intake';
import { JournalWriter } from './journal-writer';
import { LogWatch } from './log-watch';
import { Reconciler } from './reconciler';
import { Snapshotter } from './snapshotter';
import { keepTrimming } from './trimming';

/**
 * Decides for one partition, from its own claim until the next. One loop does all that touches the
 * rows, so between two frames they are exactly what the journal says.
 */
export class Owner {
  readonly desk: FrontDesk;
  private readonly bell = new Doorbell();
  private readonly writer: JournalWriter;
  private readonly intake: InboxIntake;
  private readonly watch: LogWatch;
  private readonly agendas: Agendas;
  private readonly snapshotter: Snapshotter;
  private readonly reconciler: Reconciler;

  constructor(
    private readonly context: PartitionContext,
    private readonly replica: Replica,
    confirmTenure: () => Promise<boolean>,
  ) {
    const { ring } = this.bell;
    this.desk = new FrontDesk(context, replica, ring);
    this.writer = new JournalWriter(context, replica);
    this.intake = new InboxIntake(context, replica.checkpoint.inbox, ring);
    this.watch = new LogWatch(context, ring);
    this.agendas = new Agendas(context, replica);
    this.snapshotter = new Snapshotter(context, replica, this.writer, confirmTenure);
    this.reconciler = new Reconciler(context, replica, this.agendas);
    context.signal.addEventListener('abort', ring);
  }

  /**
   * Ends only by throwing: `DeposedError`, the signal's reason, or a fault. The replica is of no use
   * after that, and the caller aborts the signal.
   */
  async run(): Promise<never> {
    const { clock, signal } = this.context;
    this.inBackground(this.watch.run());
    this.inBackground(keepTrimming(this.context, this.replica));
    try {
      await this.agendas.load();
      for (;;) {
        signal.throwIfAborted();
        await this.writer.expectNoClaimBefore(this.watch.journalEnd);
        await this.agendas.sweep();
        await this.writeFrame();
        await this.desk.serve(this.intake.position.offset);
        await this.replica.flushIfDue();
        await this.snapshotter.step();
        await this.reconciler.step();
        const { idleMs } = this;
        if (idleMs > 0) await this.bell.wait(clock, idleMs);
      }
    } finally {
      this.desk.close();
      this.intake.close();
    }
  }

  private async writeFrame(): Promise<void> {
    const { clockCheck, random, settings } = this.context;
    // Asked along with the time, so that the time of a frame that fires is one we trusted.
    const now = clockCheck.now();
    const isClockTrusted = clockCheck.trusted;
    const when = { now, random: () => random.fraction(), retention: settings.retention };
    const draft = new FrameDraft(this.replica.rows, when, this.agendas.note);

    const verdicts = await this.intake.fill(draft);
    const { position } = this.intake;
    if (isClockTrusted && this.watch.hasCaughtUp(position.offset)) {
      // The dispatcher's clock and ours may be off in opposite directions.
      const endedBy = this.watch.readThrough(position.offset) - 2 * clockCheck.maxSkewMs;
      await this.agendas.expireLeases(draft, endedBy);
      await this.agendas.fireAndForget(draft);
    }
    if (draft.events.count === 0 && !this.writer.isOvershadowed) return;

    await this.writer.appendEvents(draft.events, now, position);
    this.desk.post(verdicts);
  }

  private get idleMs(): number {
    if (this.intake.hasInputs || this.snapshotter.isUnderWay) return 0;
    const { clock, clockCheck } = this.context;
    const now = clock.now();
    const mayFire = clockCheck.trusted && this.watch.hasCaughtUp(this.intake.position.offset);
    const choreInMs = mayFire ? this.agendas.wakeAt(now) - now : Infinity;
    return Math.min(choreInMs, this.replica.flushInMs, this.reconciler.dueInMs);
  }

  private inBackground(task: Promise<void>): void {
    task.catch((error: unknown) => {
      if (!this.context.signal.aborted) this.context.fail(error);
    });
  }
}
