import { decodeJournalRecord } from '@tocsin/formats';
import { KafkaLog, recordsBetween } from '@tocsin/log';
import { Topics } from '@tocsin/runtime';
import { testHost } from '@tocsin/system/testing';
import { testBrokers, uniquePrefix } from '../kafka';
import { kafkaAt } from './support/back-ends';
import { bystandersUntil, latenessOf } from './support/bystanders';
import { idsOf } from './support/caller';
import { PARTITIONS, sharedSite } from './support/site';
import { until } from './support/until';

const IS_SOAK = process.env.TOCSIN_TEST_SOAK === 'true';
const TAGGED = IS_SOAK ? 200_000 : 3000;
const PUTS = IS_SOAK ? 1000 : 100;
const CLIENTS = 10;
const LIMIT_MS = 600_000;

const site = sharedSite();
const prefix = uniquePrefix();
const topics = new Topics(prefix, PARTITIONS);
const log = new KafkaLog(
  { brokers: testBrokers(), createTopics: false, sessionTimeoutMs: 6000 },
  testHost(),
);
let survivor, victim, api, victimsPartition;

beforeAll(async () => {
  const flags = kafkaAt(testBrokers(), prefix);
  [survivor, victim] = await Promise.all([
    site.dev(flags),
    site.dev([...flags, '--roles', 'api,processor']),
  ]);
  api = survivor.api;
  const admin = site.admin(survivor.tocsin);
  const owners = await until(
    async () =>
      (await admin.call('GET', '/v1/admin/cluster')).json.partitions.map(({ owner }) => owner),
    (found) => [survivor, victim].every(({ tocsin }) => found.includes(tocsin.url)),
  );
  victimsPartition = owners.indexOf(victim.tocsin.url);
  await log.open(topics.specs);
});
afterAll(() => log.close());

describe('a key, through two API instances', () => {
  const path = `/v1/triggers/by-key/${encodeURIComponent('cart/7 é')}`;

  it('gives one delivery of the last of many PUTs, and then a new id', async () => {
    const receiver = await site.receiver();
    const put = (payload, delaySeconds) => {
      const instance = (payload % 2 === 0 ? survivor : victim).api;
      const trigger = { callbackUrl: receiver.url, bodyFormat: 'raw', payload, delaySeconds };
      const headers = { 'idempotency-key': `put-${payload}` };
      return instance.decided(() => instance.call('PUT', path, trigger, headers));
    };
    // Only a call that starts after the others were answered is known to be the last.
    const replies = [];
    let next = 1;
    const racing = Array.from({ length: CLIENTS }, async () => {
      while (next < PUTS - CLIENTS) replies.push(await put(next++, 3600));
    });
    await Promise.all(racing);
    while (next <= PUTS) replies.push(await put(next++, 3600));
    const { triggerId } = replies[0].json;
    expect(replies).toHaveLength(PUTS);
    expect(replies.filter(({ json }) => json.triggerId !== triggerId)).toEqual([]);

    await api.decided(() => api.call('PATCH', path, { delaySeconds: 0 }));
    await api.ended(triggerId);
    const again = await put(0, 0);
    await receiver.receive([again.json.triggerId]);

    expect(again.json.triggerId).not.toBe(triggerId);
    expect(receiver.arrivals.items.map(({ triggerId, body }) => [triggerId, String(body)])).toEqual(
      [
        [triggerId, String(PUTS)],
        [again.json.triggerId, '0'],
      ],
    );
  });

  it('is refused while it is in use, and is gone once it is purged', async () => {
    const trigger = { callbackUrl: 'http://127.0.0.1/', delaySeconds: 3600, key: 'hold-7' };
    const call = (method, suffix = '') =>
      victim.api.decided(() => victim.api.call(method, `/v1/triggers/by-key/hold-7${suffix}`));
    const { triggerId } = (await api.decided(() => api.register(trigger, 'first'))).json;

    expect(await api.decided(() => victim.api.register(trigger))).toMatchObject({
      status: 409,
      json: { code: 'key_in_use', triggerId },
    });
    expect((await call('GET')).json).toMatchObject({ triggerId, status: 'pending' });
    expect((await call('DELETE', '?purge=true')).json).toMatchObject({ triggerId, purged: true });
    expect([(await call('GET')).status, (await api.find(triggerId)).status]).toEqual([404, 404]);
  });
});

/** Resolves once the partition's owner has cancelled something after this offset. */
async function firstCancel(journal, fromOffset) {
  const { signal } = new AbortController();
  for await (const { value } of recordsBetween(log, journal, [fromOffset, Infinity], signal)) {
    const { eventTypes, epoch } = decodeJournalRecord(value);
    if (eventTypes?.includes('TriggerCancelled')) return epoch;
  }
}

it(
  'cancels a tag across a failover: none of it fires afterwards, and other triggers do',
  async () => {
    const [campaign, others] = await Promise.all([site.receiver(), site.receiver()]);
    // All are due, and only the queue's rate holds them back, so any that was missed would fire.
    await api.call('PUT', '/v1/queues/mail', { ratePerSecond: 20 });
    const untagged = { callbackUrl: campaign.url, delaySeconds: 0, queue: 'mail' };
    const batch = Array(1000).fill({ ...untagged, tags: ['spring'] });
    for (let count = 0; count < TAGGED; count += batch.length) {
      await api.find((await api.addAll(batch)).at(-1).triggerId);
    }
    await campaign.arrivals.find(() => true, 'the first of the tag');

    const journal = topics.journal(victimsPartition);
    const killed = firstCancel(journal, await log.endOffset(journal)).then(async (epoch) => {
      await victim.tocsin.stop('SIGKILL');
      return epoch;
    });
    const answered = new AbortController();
    const standingBy = bystandersUntil(answered.signal, api, others);
    const startedAt = Date.now();
    const { status, json } = await api.call('POST', '/v1/triggers/cancel', { tag: 'spring' });
    const [tookMs, firedBefore] = [Date.now() - startedAt, campaign.arrivals.items.length];
    answered.abort();
    expect(status).toBe(200);

    const [bystanders, killedEpoch] = await Promise.all([standingBy, killed]);
    await api.call('PUT', '/v1/queues/mail', {});
    const last = idsOf(await api.addAll(Array(20).fill(untagged)));
    await Promise.all([campaign.receive(last), others.receive(idsOf(bystanders))]);
    const fired = campaign.arrivals.items.length - last.length;
    expect(fired - firedBefore).toBeLessThanOrEqual(json.inFlight);
    expect(TAGGED - json.cancelled - json.inFlight).toBeLessThanOrEqual(fired);
    expect(json.cancelled + fired).toBeLessThanOrEqual(TAGGED);

    const lateness = await latenessOf(bystanders, others);
    if (!IS_SOAK) return;

    const { partitions } = (await site.admin(survivor.tocsin).call('GET', '/v1/admin/cluster'))
      .json;
    const { epoch } = partitions[victimsPartition];
    expect(await firstCancel(journal, epoch)).toBeGreaterThan(killedEpoch);
    console.log(
      `${JSON.stringify(json)} after ${tookMs} ms, with ${fired} delivered before that.\n` +
        `Bystanders where the owner stayed: ${lateness[1 - victimsPartition]}.\n` +
        `Bystanders where it was killed: ${lateness[victimsPartition]}.`,
    );
  },
  LIMIT_MS,
);
