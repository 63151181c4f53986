import { createHmac } from 'node:crypto';
import { INTERNAL_PATH, SIGNATURE_HEADER } from '@tocsin/cluster';
import { TEST_SECRETS } from '../support/tocsin-process';
import { kafka } from './support/back-ends';
import { PARTITIONS, sharedSite } from './support/site';

describe('an API process beside a process with the other roles', () => {
  const site = sharedSite();
  let api, front, worker, receiver;
  const trigger = (delaySeconds, payload) => ({ callbackUrl: receiver.url, delaySeconds, payload });

  beforeAll(async () => {
    const flags = kafka();
    [front, worker, receiver] = await Promise.all([
      site.dev([...flags, '--roles', 'api']),
      site.dev([...flags, '--roles', 'processor,dispatcher,audit']),
      site.receiver(),
    ]);
    api = front.api;
    await worker.tocsin.serving(PARTITIONS);
  });

  it("passes on the owner's verdicts and reads", async () => {
    const first = await api.register(trigger(3600, 'one'), 'verdicts');
    const { triggerId, fireAt } = first.json;
    const repeat = await api.decided(() => api.register(trigger(3600, 'one'), 'verdicts'));
    const reused = await api.decided(() => api.register(trigger(3600, 'two'), 'verdicts'));

    expect(repeat).toMatchObject({ status: 200, json: { triggerId, fireAt } });
    expect(repeat.headers['idempotent-replayed']).toBe('true');
    expect(reused.status).toBe(422);
    expect(await api.read(triggerId)).toMatchObject({ status: 'pending', payload: 'one' });
    expect((await api.decided(() => api.cancel(triggerId))).status).toBe(200);
    expect(await api.read(triggerId)).toMatchObject({ status: 'cancelled' });
  });

  it('serves the public routes only where the api role runs', async () => {
    expect((await worker.api.register(trigger(0))).status).toBe(404);
    expect((await worker.api.call('GET', '/readyz')).status).toBe(200);
    expect((await api.call('GET', '/metrics')).text).not.toContain('tocsin_partitions_serving');
  });

  it('answers an internal call only if the cluster secret signed that very call', async () => {
    const question = {
      type: 'Enquiry',
      partition: 0,
      writerId: 'w',
      sequences: [],
      inboxOffset: 0,
      lookUps: [],
      jobs: [],
    };
    const body = JSON.stringify({ worker: 0, question });
    const signed = (secret, text) => ({
      [SIGNATURE_HEADER]: createHmac('sha256', secret)
        .update(INTERNAL_PATH + text)
        .digest('hex'),
    });
    const statusWith = async (headers) =>
      (await worker.api.call('POST', INTERNAL_PATH, body, headers)).status;

    expect(await statusWith({})).toBe(401);
    expect(await statusWith(signed(TEST_SECRETS.TOCSIN_ADMIN_KEY, body))).toBe(401);
    expect(await statusWith(signed(TEST_SECRETS.TOCSIN_CLUSTER_SECRET, '{}'))).toBe(401);
    expect(await statusWith(signed(TEST_SECRETS.TOCSIN_CLUSTER_SECRET, body))).toBe(200);
  });

  it('takes writes while every processor is down, and decides them on its return', async () => {
    await worker.tocsin.stop('SIGKILL');
    const [plain, doomed] = await api.addAll([trigger(0), trigger(0)]);
    const first = await api.register(trigger(0, 'one'), 'outage');
    const [repeat, reused, cancel, read, ready] = await Promise.all([
      api.register(trigger(0, 'one'), 'outage'),
      api.register(trigger(0, 'two'), 'outage'),
      api.cancel(doomed.triggerId),
      api.get(plain.triggerId),
      api.call('GET', '/readyz'),
    ]);
    for (const reply of [first, repeat, reused, cancel]) {
      expect(reply).toMatchObject({ status: 202, json: { outcome: 'undecided' } });
    }
    expect([read.status, ready.status]).toEqual([503, 200]);

    await worker.tocsin.start();
    const delivered = [plain.triggerId, first.json.triggerId];
    await receiver.receive(delivered);
    await api.sentinel(await site.receiver());

    expect(receiver.arrivals.items.map(({ triggerId }) => triggerId).sort()).toEqual(
      delivered.sort(),
    );
    expect(await api.read(doomed.triggerId)).toMatchObject({ status: 'cancelled', attempts: 0 });
    expect(repeat.json.triggerId).not.toBe(first.json.triggerId);
    expect(await api.ended(repeat.json.triggerId)).toMatchObject({
      triggerId: first.json.triggerId,
      status: 'delivered',
    });
    expect(await api.read(reused.json.triggerId)).toMatchObject({
      status: 'rejected',
      problem: { code: 'idempotency_key_reused' },
    });
  });
});
