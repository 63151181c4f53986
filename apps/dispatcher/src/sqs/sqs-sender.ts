import { setMaxListeners } from 'node:events';
import { faultOfMessageBody } from '@tocsin/contracts';
import { refusalOfQueueUrl } from '@tocsin/destinations';
import type { SqsTarget } from '@tocsin/domain';
import type { Host } from '@tocsin/system';
import { type CallerDirectory, openTarget } from '../caller-directory';
import { CatchUps } from '../catch-ups';
import { InHand } from '../in-hand';
import {
  failure,
  notTried,
  SEALED_HEADER,
  SETTINGS_CHANGED,
  SETTINGS_UNREAD,
  SHUTTING_DOWN,
  TOO_LATE,
  UNKNOWN_CALLER,
} from '../outcomes';
import type { Attempt, Sender, SendOutcome } from '../sender';
import { messageOf } from './message';
import { SqsApi } from './sqs-api';
import { SqsBatcher } from './sqs-batcher';

const NO_CREDENTIALS = notTried('the dispatcher has no AWS credentials');

/** Makes attempts by sending messages to SQS. */
export class SqsSender implements Sender<SqsTarget> {
  private readonly catchUps: CatchUps;
  private readonly inHand: InHand;
  private readonly batchers = new Map<string, SqsBatcher>();
  private readonly closed = new AbortController();
  private api: Promise<SqsApi> | undefined;
  private findingCredentials: Promise<boolean> | undefined;

  constructor(
    private readonly callers: Omit<CallerDirectory, 'signingSecrets'>,
    private readonly host: Host,
  ) {
    setMaxListeners(0, this.closed.signal);
    this.catchUps = new CatchUps(callers, host);
    this.inHand = new InHand(host);
  }

  send(attempt: Attempt<SqsTarget>, done: (outcome: SendOutcome) => void): void {
    this.inHand.run(() => this.carryOut(attempt), done);
  }

  async close(graceMs: number): Promise<void> {
    this.catchUps.giveUp();
    await this.inHand.close(graceMs, () => this.closed.abort());
    (await this.api)?.close();
  }

  private async carryOut(attempt: Attempt<SqsTarget>): Promise<SendOutcome> {
    if (this.refusalOf(attempt)) {
      // It is not final yet: the API may have heard of a change that we have not.
      if (!(await this.catchUps.next())) return notTried(SETTINGS_UNREAD);
      const refusal = this.refusalOf(attempt);
      if (refusal) return refusal;
    }
    // A change can bring the target and the payload together after each was checked alone.
    const fault = attempt.delivery.payload && faultOfMessageBody(attempt.delivery.payload);
    if (fault) return failure(this.host.clock.now(), `the payload ${fault.slice(0, -1)}`);
    const attributes = openTarget(this.callers, attempt)?.attributes;
    if (attributes === undefined) return notTried(SEALED_HEADER);

    const api = await (this.api ??= SqsApi.load());
    this.findingCredentials ??= api
      .hasCredentials()
      .finally(() => (this.findingCredentials = undefined));
    if (!(await this.findingCredentials)) return NO_CREDENTIALS;
    const message = messageOf(attempt, attributes);
    return this.batcherFor(attempt, api).send(message, () => this.whyNotNow(attempt));
  }

  private batcherFor({ caller, delivery }: Attempt<SqsTarget>, api: SqsApi): SqsBatcher {
    const queue = { queueUrl: delivery.target.queueUrl, timeoutMs: delivery.timeoutMs };
    const key = `${caller} ${queue.timeoutMs} ${queue.queueUrl}`;
    const batcher =
      this.batchers.get(key) ??
      new SqsBatcher(api, queue, this.host.clock, this.closed.signal, () =>
        this.batchers.delete(key),
      );
    this.batchers.set(key, batcher);
    return batcher;
  }

  private whyNotNow(attempt: Attempt<SqsTarget>): string | undefined {
    if (this.inHand.isClosing) return SHUTTING_DOWN;
    if (this.host.clock.now() > attempt.startBy) return TOO_LATE;
    return this.refusalOf(attempt) && SETTINGS_CHANGED;
  }

  private refusalOf({ caller, delivery }: Attempt<SqsTarget>): SendOutcome | undefined {
    const settings = this.callers.caller(caller);
    if (settings === undefined) return notTried(UNKNOWN_CALLER);
    const refusal = refusalOfQueueUrl(delivery.target.queueUrl, settings);
    return refusal && failure(this.host.clock.now(), refusal.detail);
  }
}
