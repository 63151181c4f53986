import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient, Reply } from '../../test/support/api-client';
import { type Figures, percentile, perSecond } from '../figures';
import { residentMiB } from '../gauges';
import { tomorrow } from '../load';
import type { Scenario } from '../rig';

const READS = 500;
const LOOK_EVERY_MS = 500;
const TAGS = 50;
const DAY_MS = 24 * 60 * 60 * 1000;

async function read(client: ApiClient, path: string): Promise<Reply['json']> {
  const { status, text, json } = await client.call('GET', path);
  if (status !== 200) throw new Error(`${path} was answered ${status}: ${text.slice(0, 300)}`);
  return json;
}

async function untilCounted(client: ApiClient, wanted: Record<string, number>): Promise<void> {
  for (;;) {
    const { counts } = (await client.call('GET', '/v1/stats')).json as { counts?: typeof wanted };
    if (Object.entries(wanted).every(([status, count]) => counts?.[status] === count)) return;
    await sleep(LOOK_EVERY_MS);
  }
}

/** Asks one question at a time, each at a random place in history. An empty answer fails the run. */
async function p99Of(client: ApiClient, pathAt: (fraction: number) => string): Promise<number> {
  const latenciesMs = [];
  while (latenciesMs.length < READS) {
    const path = pathAt(Math.random());
    const askedAt = performance.now();
    const { items, series } = await read(client, path);
    latenciesMs.push(performance.now() - askedAt);
    if (((items ?? series) as unknown[]).length === 0) throw new Error(`${path} gave nothing`);
  }
  return Math.round(percentile(latenciesMs, 0.99));
}

/** A quarter of history has been delivered, and the rest falls due over a day. All of it is tagged. */
export const history: Scenario = async (rig, { history: count }): Promise<Figures> => {
  const tocsin = await rig.start();
  const client = rig.clientOf(tocsin);
  const [startedAt, laterAt] = [Date.now(), tomorrow()];
  const triggerIds: string[][] = [];
  const [delivered, pending] = [count / TAGS / 4, (3 * count) / TAGS / 4].map(Math.ceil) as [
    number,
    number,
  ];
  for (let tag = 0; tag < TAGS; tag++) {
    const fields = { tags: [`tag-${tag}`] };
    const due = await rig.register(client, delivered, Date.now, fields);
    const later = await rig.register(
      client,
      pending,
      () => laterAt + Math.random() * DAY_MS,
      fields,
    );
    await rig.receiver.receive(due);
    triggerIds.push(due, later);
  }
  const deliveredForMs = Date.now() - startedAt;
  await untilCounted(client, { delivered: delivered * TAGS, pending: pending * TAGS });
  const projectedPerSecond = perSecond(count, Date.now() - startedAt);

  const ids = triggerIds.flat();
  const at = (moment: number): string => new Date(moment).toISOString();
  const list = (query: (fraction: number) => string): Promise<number> =>
    p99Of(client, (fraction) => `/v1/triggers?limit=100&${query(fraction)}`);
  return {
    projectedPerSecond,
    listP99Ms: await list((part) => `from=${at(laterAt + part * 0.9 * DAY_MS)}`),
    listDeliveredP99Ms: await list(
      (part) => `status=delivered&from=${at(startedAt + part * 0.9 * deliveredForMs)}`,
    ),
    listPendingP99Ms: await list(() => 'status=pending'),
    listTagP99Ms: await list((part) => `tag=tag-${Math.floor(part * TAGS)}&order=desc`),
    eventsP99Ms: await p99Of(
      client,
      (part) => `/v1/triggers/${ids[Math.floor(part * ids.length)] ?? ''}/events`,
    ),
    statsP99Ms: await p99Of(client, () => '/v1/stats'),
    residentMiB: await residentMiB(client),
  };
};
