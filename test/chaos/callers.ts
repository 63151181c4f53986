import { setTimeout as delay } from 'node:timers/promises';
import { backoffMs } from '@tocsin/system';
import { ApiClient, type Reply } from '../support/api-client';
import type { Dice } from './dice';
import type { Story } from './history';
import { payloadOf } from './payload';
import { REPEAT_FOR_MS, type Timing } from './plan';
import { PULLED_QUEUE } from './pullers';

const REPEAT_AFTER_MS = 1000;
/** Repeats back off, or those of a long outage would become most of the load. */
const LONGEST_REPEAT_MS = 15_000;
const CALL_TIMEOUT_MS = 10_000;
const UNAVAILABLE = 503;
/** The load makes up for an outage, and so can outrun owners that are catching up. */
const TOO_FAST = 429;

type Call = (client: ApiClient) => Promise<Reply>;

interface RegisterResult {
  readonly httpStatus: number;
  readonly triggerId?: string;
}

/** Calls the API instances as careful programs would, and writes each answer into its story. */
export class Callers {
  /** Answers that the contract does not allow for these calls, with how often each came. */
  readonly surprises = new Map<string, number>();
  private readonly clients: ApiClient[];
  private isClosed = false;

  constructor(
    apiUrls: readonly string[],
    private readonly receiverUrl: string,
    private readonly timing: Timing,
    private readonly dice: Dice,
  ) {
    this.clients = apiUrls.map((url) => new ApiClient(url, undefined, CALL_TIMEOUT_MS));
  }

  /** Never repeated: without keys, that would make second triggers. */
  async registerBatch(stories: readonly Story[]): Promise<void> {
    const body = `{"triggers":[${stories.map((story) => this.requestFor(story)).join(',')}]}`;
    const reply = await this.call((client) => client.call('POST', '/v1/triggers/batch', body));
    if (!reply || !this.isOneOf([200], 'batch', reply.status)) return;
    const results = reply.json.results as RegisterResult[];
    stories.forEach((story, index) => this.record(story, results[index] ?? { httpStatus: 0 }));
  }

  /** Sends one key to every instance at once, and then once more, or until it is decided. */
  async registerKeyed(story: Story): Promise<void> {
    const register: Call = async (client) => {
      const reply = await client.register(this.requestFor(story), `key-${story.serial}`);
      this.record(story, { ...reply.json, httpStatus: reply.status });
      return reply;
    };
    const giveUpAt = performance.now() + REPEAT_FOR_MS;
    await Promise.allSettled(this.clients.map(register));
    await this.repeat(register, () => story.triggerIds.length > 0, giveUpAt);
  }

  async cancel(story: Story, triggerId: string): Promise<void> {
    story.cancelSentAt = Date.now();
    const reply = await this.repeat(
      (client) => client.cancel(triggerId),
      ({ status }) => this.isOneOf([200, 202, 409], 'cancel', status) && status !== 202,
    );
    if (reply?.status === 200) story.cancelledAt = Date.now();
  }

  async readStatus(story: Story, triggerId: string): Promise<void> {
    const reply = await this.repeat(
      (client) => client.get(triggerId),
      ({ status }) => status !== UNAVAILABLE,
    );
    if (!reply) return;
    story.lastError = reply.json.lastError;
    story.status = reply.status === 200 ? String(reply.json.status) : `HTTP ${reply.status}`;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all(this.clients.map((client) => client.close()));
  }

  private requestFor(story: Story): string {
    const fields = JSON.stringify({
      ...(story.isPulled
        ? { pull: true, queue: PULLED_QUEUE }
        : { callbackUrl: `${this.receiverUrl}/${story.serial}` }),
      fireAt: new Date(story.fireAt).toISOString(),
      timeoutSeconds: this.timing.attemptTimeoutMs / 1000,
      retry: { maxAttempts: story.maxAttempts, backoffSeconds: [0.1] },
    });
    return `${fields.slice(0, -1)},"payload":${payloadOf(story)}}`;
  }

  private record(story: Story, { httpStatus, triggerId = '' }: RegisterResult): void {
    if (!this.isOneOf([200, 201, 202], 'register', httpStatus)) return;
    story.acknowledged = true;
    if (httpStatus === 202) story.undecidedId = triggerId;
    else if (!story.triggerIds.includes(triggerId)) {
      story.triggerIds = story.triggerIds.concat(triggerId);
    }
  }

  private isOneOf(expected: readonly number[], call: string, status: number): boolean {
    if (expected.includes(status)) return true;
    const surprise = `a ${call} was answered ${status}`;
    if (status !== UNAVAILABLE && status !== TOO_FAST)
      this.surprises.set(surprise, (this.surprises.get(surprise) ?? 0) + 1);
    return false;
  }

  private call(call: Call): Promise<Reply | undefined> {
    return call(this.dice.pick(this.clients)).catch(() => undefined);
  }

  private async repeat(
    call: Call,
    isFinal: (reply: Reply) => boolean,
    giveUpAt = performance.now() + REPEAT_FOR_MS,
  ): Promise<Reply | undefined> {
    for (let tries = 0; !this.isClosed && performance.now() < giveUpAt; tries++) {
      const reply = await this.call(call);
      if (reply && isFinal(reply)) return reply;
      await delay(backoffMs(tries, REPEAT_AFTER_MS, LONGEST_REPEAT_MS));
    }
    return undefined;
  }
}
