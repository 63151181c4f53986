import type { Attempt, Sender, SendOutcome } from '@tocsin/dispatcher';
import { type Clock, Doorbell } from '@tocsin/system';
import { RECEIVERS } from './receivers';
import type { World } from './world';

const NO_BODY = Buffer.alloc(0);

type Finish = (outcome: SendOutcome) => void;

/** Makes attempts at the simulated receivers, and writes down what they saw. */
export class SimulatedSender implements Sender {
  private readonly queued = new Set<Finish>();
  private readonly started = new Set<Finish>();
  private readonly finished = new Doorbell();
  private isClosed = false;

  constructor(
    private readonly world: World,
    private readonly name: string,
    private readonly clock: Clock,
  ) {}

  send(attempt: Attempt, done: Finish): void {
    const { clock, world } = this;
    if (this.isClosed) {
      done({ type: 'NotTried', reason: 'shutting down' });
      return;
    }
    const finish: Finish = (outcome) => {
      if (!this.queued.delete(finish) && !this.started.delete(finish)) return;
      done(outcome);
      this.finished.ring();
    };
    const sentAtBySender = clock.now();
    const lastStart = clock.monotonic() + attempt.startBy - sentAtBySender;
    this.queued.add(finish);
    clock.after(world.latencyMs(), () => {
      if (!this.queued.has(finish)) return;
      const isLate = clock.monotonic() > lastStart || clock.now() > attempt.startBy;
      if (isLate) finish({ type: 'NotTried', reason: 'waited too long' });
      else if (world.dice.chance(0.03)) finish({ type: 'NotTried', reason: 'no socket to spare' });
      else this.start(attempt, sentAtBySender, finish);
    });
  }

  async close(graceMs: number): Promise<void> {
    const { clock } = this;
    this.isClosed = true;
    for (const finish of this.queued) finish({ type: 'NotTried', reason: 'shutting down' });
    const giveUpAt = clock.monotonic() + graceMs;
    while (this.started.size > 0 && clock.monotonic() < giveUpAt) {
      await this.finished.wait(clock, giveUpAt - clock.monotonic());
    }
    for (const finish of this.started) finish({ type: 'NotTried', reason: 'shutting down' });
  }

  private start(attempt: Attempt, startedAtBySender: number, finish: Finish): void {
    const { clock, world } = this;
    const { target, timeoutMs } = attempt.delivery;
    this.queued.delete(finish);
    this.started.add(finish);
    const { statusCode, retryAfterMs = null } = RECEIVERS[target.url]?.(world.dice) ?? {
      statusCode: 404,
    };
    const startedAt = world.clock.now();
    world.history.arrivals.push({ ...attempt, startedAt, startedAtBySender, statusCode });
    world.trace(
      this.name,
      () => `sends ${attempt.triggerId}, attempt ${attempt.attempt}: ${statusCode ?? 'no answer'}`,
    );

    const durationMs = statusCode === null ? timeoutMs : world.dice.between(1, timeoutMs / 2);
    const error = statusCode === 200 ? null : `The receiver said ${statusCode ?? 'nothing'}`;
    const result = { startedAt: clock.now(), durationMs, statusCode, error, response: NO_BODY };
    clock.after(durationMs, () => finish({ type: 'Tried', result, retryAfterMs }));
  }
}
