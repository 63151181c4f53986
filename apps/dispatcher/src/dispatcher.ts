import assert from 'node:assert';
import { type Input, isPulled, type TriggerFired } from '@tocsin/domain';
import { eventsOfType } from '@tocsin/formats';
import { InboxWriter, type JournalReader, ReaderGroup } from '@tocsin/journal';
import type { Context } from '@tocsin/runtime';
import { Notifier, sleep } from '@tocsin/system';
import { gauge, type Metric, type MetricSource } from '@tocsin/telemetry';
import { AttemptTally } from './attempt-tally';
import { DelayQueue } from './delay-queue';
import { notTried, TOO_LATE } from './outcomes';
import type { Attempt, Sender, SendOutcome } from './sender';

/**
 * Each frame of results leads to a frame of new attempts and a commit, and each of those costs as
 * much as several deliveries. So results wait to share a frame, and wait longer while the
 * dispatcher has plenty to send.
 */
const RESULT_LINGER_MS = 20;
const BUSY_RESULT_LINGER_MS = 60;
const ENOUGH_RESULTS = 100;
const BUSY_IN_HAND = 500;
/** Past this much waiting for the log, no more attempts are taken on. */
const MAX_RESULT_BACKLOG_BYTES = 16 * 1024 * 1024;
const LOOK_AGAIN_MS = 100;
/** While stopping: how long a commit under way, and the last results, may take. */
const FINAL_WRITES_MS = 3000;

/** The dispatcher role: it makes the attempts that the journal issues, and reports what came of them. */
export class Dispatcher implements MetricSource {
  private readonly results: InboxWriter;
  private readonly group: ReaderGroup;
  private readonly tally = new AttemptTally();
  private readonly delayQueues: Record<'plain' | 'exact', DelayQueue<[number, TriggerFired]>>;
  private inHand = 0;
  private readonly drained = new Notifier();

  constructor(
    private readonly context: Context,
    private readonly sender: Sender,
  ) {
    const lingerMs = (count: number): number => {
      if (count >= ENOUGH_RESULTS) return 0;
      return this.inHand > BUSY_IN_HAND ? BUSY_RESULT_LINGER_MS : RESULT_LINGER_MS;
    };
    const delayQueue = (isExact: boolean) =>
      new DelayQueue<[number, TriggerFired]>(context.clock, isExact, (waiting) =>
        this.dispatch(...waiting),
      );
    this.delayQueues = { plain: delayQueue(false), exact: delayQueue(true) };
    this.results = new InboxWriter(context, { lingerMs, patienceMs: Infinity });
    this.group = new ReaderGroup(context, context.topics.dispatchers, (reader, signal) =>
      this.read(reader, signal),
    );
  }

  measure(): Metric[] {
    const help = 'Attempts that this dispatcher has taken on and not yet ended.';
    return [...this.tally.metrics, gauge('tocsin_attempts_in_hand', help, this.inHand)];
  }

  /** Passes its partitions on, and goes on with the attempts that it has in hand. */
  leave(): Promise<void> {
    return this.group.stop(FINAL_WRITES_MS);
  }

  /** Leaves at once, and then finishes what it has in hand, for up to `graceMs`. */
  async stop(graceMs: number): Promise<void> {
    const { clock } = this.context;
    const giveUpAt = clock.monotonic() + graceMs;
    await this.leave();
    while (this.inHand > 0 && clock.monotonic() < giveUpAt) {
      await this.drained.wait(clock, giveUpAt - clock.monotonic());
    }
    await this.sender.close(0);
    await this.results.close(FINAL_WRITES_MS);
  }

  private async read(reader: JournalReader, signal: AbortSignal): Promise<void> {
    const { clock } = this.context;
    for (;;) {
      const frames = await reader.next();
      const fired = frames
        .flatMap(({ frame }) => eventsOfType(frame, 'TriggerFired'))
        .filter((event) => !isPulled(event));
      if (fired.length === 0) continue;
      while (!this.isFit && !signal.aborted) await sleep(clock, LOOK_AGAIN_MS, signal);

      // Committing first means that no lease is ever sent twice. If we die now, the leases expire.
      await reader.commit();
      this.inHand += fired.length;
      for (const event of fired) this.dispatch(reader.partition, event);
    }
  }

  private get isFit(): boolean {
    return this.context.clockCheck.trusted && this.results.backlogBytes < MAX_RESULT_BACKLOG_BYTES;
  }

  private dispatch(partition: number, fired: TriggerFired): void {
    const { clock, clockCheck } = this.context;
    const { fireAt, dueAt, lease, delivery, precise } = fired;
    let isDone = false;
    const done = (outcome: SendOutcome): void => {
      assert(!isDone, 'Expected a sender to report each attempt once');
      isDone = true;
      this.report(partition, fired, outcome);
    };
    const now = clock.now();
    const startBy = lease.until - delivery.timeoutMs;
    // It may have been issued early, and the owner's clock may be ahead of ours.
    const startAt = Math.max(fireAt, dueAt);

    if (!clockCheck.trusted) done(notTried("the dispatcher's clock is off"));
    else if (now > startBy) done(notTried(TOO_LATE));
    else if (startAt > now)
      this.delayQueues[precise ? 'exact' : 'plain'].add(startAt, [partition, fired]);
    else this.sender.send(attemptOf(fired, startBy), done);
  }

  private report(partition: number, fired: TriggerFired, outcome: SendOutcome): void {
    this.tally.count(fired, outcome);
    this.results.add(partition, inputFor(fired, outcome));
    if (--this.inHand === 0) this.drained.notify();
  }
}

function attemptOf(fired: TriggerFired, startBy: number): Attempt {
  const { triggerId, caller, key, attempt, fireAt, schedule, traceparent, delivery } = fired;
  return {
    triggerId,
    caller,
    key,
    attempt,
    scheduledAt: schedule?.slotAt ?? fireAt,
    scheduleName: schedule?.name ?? null,
    traceparent,
    tracestate: fired.tracestate,
    delivery,
    startBy,
  };
}

function inputFor({ triggerId, lease }: TriggerFired, outcome: SendOutcome): Input {
  if (outcome.type === 'NotTried') {
    return { type: 'HandBack', triggerId, lease: lease.number, reason: outcome.reason };
  }
  const { result, retryAfterMs } = outcome;
  return { type: 'RecordAttempt', triggerId, lease: lease.number, result, retryAfterMs };
}
