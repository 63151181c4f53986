import {
  type Attempt,
  Bulkheads,
  byTarget,
  NOT_SENT,
  type Sender,
  type SendOutcome,
} from '@tocsin/dispatcher';
import { addressOf, type SqsTarget, type Webhook } from '@tocsin/domain';
import { type Clock, type Host, Notifier } from '@tocsin/system';
import type { SimulatedPolicies } from './control';
import type { Link } from './link';
import { BYSTANDER_URL, type Response, responseOf } from './receivers';
import { newTopicSender } from './topic-receivers';
import type { World } from './world';

export const NO_SOCKET = 'no socket to spare';

const NO_BODY = Buffer.alloc(0);

type Finish = (outcome: SendOutcome) => void;

/** The real bulkheads in front of a simulated webhook sender. It writes down what receivers see. */
export function newSender(link: Link, host: Host, policies: SimulatedPolicies): Sender {
  const { clock, name, world } = link;
  const givenAt = new Map<Attempt, number>();
  const arrive = (attempt: Attempt): Response => {
    const response = responseOf(world, attempt.delivery.target);
    const { statusCode } = response;
    world.history.arrivals.push({
      ...attempt,
      startedAt: world.clock.now(),
      startedAtBySender: givenAt.get(attempt) ?? clock.now(),
      clockAtStart: clock.now(),
      statusCode,
    });
    world.trace(
      name,
      () => `sends ${attempt.triggerId}, attempt ${attempt.attempt}: ${statusCode ?? 'no answer'}`,
    );
    return response;
  };
  const sender = byTarget({
    Webhook: new Bulkheads(new SimulatedSender(world, clock, arrive), policies, host),
    TopicTarget: newTopicSender(link, host, policies, arrive),
    SqsTarget: new SimulatedSender(world, clock, arrive),
    Pull: NOT_SENT,
  });
  return {
    send(attempt, done) {
      givenAt.set(attempt, clock.now());
      sender.send(attempt, done);
    },
    close: (graceMs) => sender.close(graceMs),
  };
}

class SimulatedSender implements Sender<Webhook | SqsTarget> {
  private readonly queued = new Set<Finish>();
  private readonly started = new Set<Finish>();
  private readonly finished = new Notifier();
  private isClosed = false;

  constructor(
    private readonly world: World,
    private readonly clock: Clock,
    private readonly arrive: (attempt: Attempt) => Response,
  ) {}

  send(attempt: Attempt<Webhook | SqsTarget>, done: Finish): void {
    const { clock, world } = this;
    if (this.isClosed) {
      done({ type: 'NotTried', reason: 'shutting down' });
      return;
    }
    const finish: Finish = (outcome) => {
      if (!this.queued.delete(finish) && !this.started.delete(finish)) return;
      done(outcome);
      this.finished.notify();
    };
    const lastStart = clock.monotonic() + attempt.startBy - clock.now();
    this.queued.add(finish);
    clock.after(world.latencyMs(), () => {
      if (!this.queued.has(finish)) return;
      const isLate = clock.monotonic() > lastStart || clock.now() > attempt.startBy;
      if (isLate) finish({ type: 'NotTried', reason: 'waited too long' });
      else if (world.dice.chance(0.03)) finish({ type: 'NotTried', reason: NO_SOCKET });
      else this.start(attempt, finish);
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

  private start(attempt: Attempt<Webhook | SqsTarget>, finish: Finish): void {
    const { clock, world } = this;
    const { target, timeoutMs } = attempt.delivery;
    this.queued.delete(finish);
    this.started.add(finish);
    const { statusCode, retryAfterMs = null } = this.arrive(attempt);

    const longestMs = addressOf(target).startsWith(BYSTANDER_URL) ? 1 : timeoutMs / 2;
    const durationMs = statusCode === null ? timeoutMs : world.dice.between(1, longestMs);
    const error = statusCode === 200 ? null : `The receiver said ${statusCode ?? 'nothing'}`;
    const result = { startedAt: clock.now(), durationMs, statusCode, error, response: NO_BODY };
    clock.after(durationMs, () => finish({ type: 'Tried', result, retryAfterMs }));
  }
}
