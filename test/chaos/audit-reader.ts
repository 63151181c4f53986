import { createHash } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { ApiClient, type Reply } from '../support/api-client';
import type { AuditView, Listed } from './audit-checker';

const SETTLE_LIMIT_MS = 300_000;
const LOOK_EVERY_MS = 250;
const DAY_MS = 24 * 60 * 60 * 1000;
/** Timelines are read for the triggers that did not simply succeed, and for a sample of the rest. */
const TIMELINE_OF_EVERY = 100;
const READS_AT_ONCE = 20;

const digestOf = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value)).digest('base64');

/** Reads all that the audit routes tell of a run that began at `fromAt`. */
export class AuditReader {
  private readonly client: ApiClient;
  private window: string | undefined;

  constructor(
    apiUrl: string,
    private readonly fromAt: number,
  ) {
    this.client = new ApiClient(apiUrl);
  }

  async read(): Promise<AuditView> {
    await this.settled();
    const answers = new Map<string, string>();
    const listed: Listed[] = [];
    for await (const item of this.itemsOf('/v1/triggers')) {
      const { triggerId, status, attempts, fireAt, callbackUrl, payload } = item;
      answers.set(`trigger ${listed.length}`, digestOf(item));
      const serial = payload?.serial;
      listed.push({ triggerId, status, attempts, fireAt, callbackUrl, payload: { serial } });
    }
    for await (const item of this.itemsOf('/v1/dead-letters')) {
      answers.set(`dead letter ${item.triggerId}`, digestOf(item));
    }
    const sample = listed.filter(
      ({ status, attempts }, index) =>
        status !== 'delivered' || attempts > 1 || index % TIMELINE_OF_EVERY === 0,
    );
    while (sample.length > 0) {
      const reads = sample.splice(0, READS_AT_ONCE).map(async ({ triggerId }) => {
        const { json } = await this.get(`/v1/triggers/${triggerId}/events`);
        answers.set(`events of ${triggerId}`, digestOf(json.items));
      });
      await Promise.all(reads);
    }
    this.window ??= `from=${new Date(this.fromAt).toISOString()}&to=${new Date().toISOString()}`;
    const { counts, totals, series } = (await this.get(`/v1/stats?${this.window}`)).json;
    answers.set('statistics', digestOf([counts, totals, series]));
    return { listed, counts: counts as AuditView['counts'], answers };
  }

  close(): Promise<void> {
    return this.client.close();
  }

  /** A lease whose result was lost has to run out, even if the receiver has had the trigger. */
  private async settled(): Promise<void> {
    const startedAt = performance.now();
    for (;;) {
      const waitedMs = performance.now() - startedAt;
      const { json, text } = await this.get('/v1/stats');
      const { lagMs, counts, upcoming } = json as {
        lagMs: number;
        counts: { in_flight: number };
        upcoming: { nextAt: string | null };
      };
      const isIdle = upcoming.nextAt === null || Date.parse(upcoming.nextAt) > Date.now() + DAY_MS;
      if (lagMs <= waitedMs && counts.in_flight === 0 && isIdle) return;
      if (waitedMs > SETTLE_LIMIT_MS)
        throw new Error(`History never settled: ${text.slice(0, 300)}`);
      await delay(LOOK_EVERY_MS);
    }
  }

  private async *itemsOf(path: string): AsyncGenerator<Listed> {
    let query = '';
    for (;;) {
      const { json } = await this.get(`${path}?limit=1000${query}`);
      yield* json.items as Listed[];
      if (typeof json.nextCursor !== 'string') return;
      query = `&cursor=${encodeURIComponent(json.nextCursor)}`;
    }
  }

  /** A trigger can leave history between the list and its timeline, so a 404 is an answer too. */
  private async get(path: string): Promise<Reply> {
    const giveUpAt = performance.now() + SETTLE_LIMIT_MS;
    for (;;) {
      const reply = await this.client.call('GET', path);
      if (reply.status === 200 || reply.status === 404) return reply;
      if (reply.status !== 503 || performance.now() > giveUpAt) {
        throw new Error(`${path} was answered ${reply.status}: ${reply.text}`);
      }
      await delay(LOOK_EVERY_MS);
    }
  }
}
