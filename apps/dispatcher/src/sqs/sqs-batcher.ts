import { MAX_ERROR_LENGTH, MAX_RESPONSE_BYTES } from '@tocsin/domain';
import { type Clock, sleep, within } from '@tocsin/system';
import { failure, NO_RESPONSE, notTried, PAUSE_MS, PAUSED, SHUTTING_DOWN } from '../outcomes';
import type { SendOutcome } from '../sender';
import type { Message } from './message';
import type { Receipt, SqsApi } from './sqs-api';

const MAX_BATCH_MESSAGES = 10;
/** SQS allows 1 MiB, and servers that imitate it often only this. A larger message goes alone. */
const MAX_BATCH_BYTES = 256 * 1024;
const MAX_REQUESTS = 32;

interface Waiting {
  readonly message: Message;
  /** Asked just before its request starts. */
  readonly whyNotNow: () => string | undefined;
  readonly resolve: (outcome: SendOutcome) => void;
}

interface Queue {
  readonly queueUrl: string;
  readonly timeoutMs: number;
}

/** Sends one caller's messages for one queue and time-out, in batches of those that are ready together. */
export class SqsBatcher {
  private readonly waiting: Waiting[] = [];
  private senders = 0;

  constructor(
    private readonly api: Pick<SqsApi, 'send'>,
    private readonly queue: Queue,
    private readonly clock: Clock,
    private readonly closed: AbortSignal,
    private readonly onIdle: () => void,
  ) {}

  send(message: Message, whyNotNow: Waiting['whyNotNow']): Promise<SendOutcome> {
    return new Promise((resolve) => {
      const count = this.waiting.push({ message, whyNotNow, resolve });
      const beginsBatch = count % MAX_BATCH_MESSAGES === 1;
      if (beginsBatch && this.senders < MAX_REQUESTS) void this.sendAll();
    });
  }

  private async sendAll(): Promise<void> {
    this.senders++;
    await sleep(this.clock, 0);
    for (let batch = this.takeBatch(); batch.length > 0; batch = this.takeBatch()) {
      if (this.waiting.length > 0 && this.senders < MAX_REQUESTS) void this.sendAll();
      await this.sendBatch(batch);
    }
    if (--this.senders === 0) this.onIdle();
  }

  private takeBatch(): Waiting[] {
    const batch: Waiting[] = [];
    let bytes = 0;
    for (
      let next = this.waiting[0];
      next && batch.length < MAX_BATCH_MESSAGES;
      next = this.waiting[0]
    ) {
      if (batch.length > 0 && bytes + next.message.bytes > MAX_BATCH_BYTES) break;
      this.waiting.shift();
      const reason = next.whyNotNow();
      if (reason !== undefined) {
        next.resolve(notTried(reason));
        continue;
      }
      batch.push(next);
      bytes += next.message.bytes;
    }
    return batch;
  }

  private async sendBatch(batch: readonly Waiting[]): Promise<void> {
    const { clock, closed } = this;
    const { queueUrl, timeoutMs } = this.queue;
    const [startedAt, startedTick] = [clock.now(), clock.monotonic()];
    const request = new AbortController();
    const abort = (): void => request.abort();
    closed.addEventListener('abort', abort);
    const messages = batch.map(({ message }) => message);
    const receipts = await within(
      clock,
      timeoutMs,
      this.api.send(queueUrl, messages, request.signal),
    );
    closed.removeEventListener('abort', abort);
    if (!receipts) abort();

    const durationMs = Math.round(clock.monotonic() - startedTick);
    const timedOut = `timed out: SQS did not answer in ${timeoutMs / 1000} s`;
    for (const [index, { resolve }] of batch.entries()) {
      const receipt = receipts?.[index];
      if (closed.aborted && receipt?.type !== 'Sent') resolve(notTried(SHUTTING_DOWN));
      else if (receipt) resolve(outcomeOf(receipt, startedAt, durationMs));
      else if (durationMs >= timeoutMs + PAUSE_MS) resolve(notTried(PAUSED));
      else resolve(failure(startedAt, timedOut, durationMs));
    }
  }
}

function outcomeOf(receipt: Receipt, startedAt: number, durationMs: number): SendOutcome {
  if (receipt.type === 'OurFault') return notTried(receipt.reason);
  const answer =
    receipt.type === 'Sent'
      ? { statusCode: null, error: null, response: responseOf(receipt.messageId) }
      : {
          statusCode: receipt.statusCode,
          error: receipt.error.slice(0, MAX_ERROR_LENGTH),
          response: NO_RESPONSE,
        };
  return { type: 'Tried', result: { startedAt, durationMs, ...answer }, retryAfterMs: null };
}

const responseOf = (messageId: string): Buffer =>
  Buffer.from(JSON.stringify({ messageId })).subarray(0, MAX_RESPONSE_BYTES);
