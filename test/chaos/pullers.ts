import { setTimeout as delay } from 'node:timers/promises';
import type { Job } from '@tocsin/client';
import { ApiClient } from '../support/api-client';
import type { Dice } from './dice';
import { payloadOf } from './payload';
import type { Recorder } from './recorder';

export const PULLED_QUEUE = 'jobs';

const PULL = { max: 500, waitSeconds: 5, leaseSeconds: 8, jsonAsText: true };
const LONGEST_JOB_MS = 500;
const AGAIN_AFTER_MS = 500;
/** It outlasts any pause. A worker that gave up on an answer as it was written would be to blame. */
const CALL_TIMEOUT_MS = 300_000;

/** The workers of a chaos run: two for each API instance. What they get goes into the same stories. */
export class Pullers {
  private readonly clients: ApiClient[];
  private readonly heldUntil = new Map<string, number>();
  private isClosed = false;

  constructor(
    apiUrls: readonly string[],
    private readonly recorder: Recorder,
    private readonly dice: Dice,
  ) {
    this.clients = apiUrls.map((url) => new ApiClient(url, undefined, CALL_TIMEOUT_MS));
    for (const client of [...this.clients, ...this.clients]) void this.keepPulling(client);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(this.clients.map((client) => client.close()));
  }

  private async keepPulling(client: ApiClient): Promise<void> {
    while (!this.isClosed) {
      const jobs = (await this.call(client, 'pull', PULL))?.items as Job[] | undefined;
      if (jobs) void this.work(jobs);
      else await delay(AGAIN_AFTER_MS);
    }
  }

  private async work(jobs: readonly Job[]): Promise<void> {
    const at = Date.now();
    const receipts = { ack: [] as string[], nack: [] as string[] };
    for (const { triggerId, attempt, leaseUntil, payloadText = '', receipt } of jobs) {
      const story = this.recorder.stories[Number(/\d+/.exec(payloadText))];
      if (!story) continue;
      if (at < (this.heldUntil.get(triggerId) ?? 0)) story.hadTwoLeases = true;
      this.heldUntil.set(triggerId, Date.parse(leaseUntil));
      const isIntact = payloadText === payloadOf(story);
      const succeeded = this.recorder.sight(story, { triggerId, attempt, at, isIntact });
      receipts[succeeded ? 'ack' : 'nack'].push(receipt);
    }
    await delay(this.dice.between(0, LONGEST_JOB_MS));
    for (const { triggerId } of jobs) this.heldUntil.delete(triggerId);
    await Promise.all(Object.entries(receipts).map((each) => this.report(...each)));
  }

  /** Through every instance at once, so that no lease runs out for want of trying. */
  private async report(word: string, receipts: readonly string[]): Promise<void> {
    const reportTo = async (client: ApiClient): Promise<void> => {
      for (
        const giveUpAt = Date.now() + 2000 * PULL.leaseSeconds;
        !this.isClosed && Date.now() < giveUpAt;
      ) {
        const results = (await this.call(client, word, { receipts }))?.results as
          { httpStatus: number }[] | undefined;
        if (results?.every(({ httpStatus }) => httpStatus !== 503)) return;
        await delay(AGAIN_AFTER_MS);
      }
    };
    if (receipts.length > 0) await Promise.all(this.clients.map(reportTo));
  }

  private async call(client: ApiClient, word: string, body: object) {
    const reply = await client
      .call('POST', `/v1/queues/${PULLED_QUEUE}/${word}`, body)
      .catch(() => undefined);
    return reply?.status === 200 ? reply.json : undefined;
  }
}
