import type { ServerResponse } from 'node:http';
import { expect, it } from '@jest/globals';
import { deferred } from '@tocsin/system';
import { Webhook } from 'standardwebhooks';
import { TEST_SECRETS } from '../../support/tocsin-process';
import { type Caller, idsOf } from '../support/caller';
import { firstArrival, type Site } from '../support/site';

/** Any parser would round the number, reorder the keys or drop the `.0`. */
export const FRAGILE_PAYLOAD = '{"id":3889108265204450030,"b":1,"2":0,"1":1.0}';

export const withFragilePayload = (trigger: object): string =>
  `${JSON.stringify(trigger).slice(0, -1)},"payload":${FRAGILE_PAYLOAD}}`;

/** A lease's start window, twice the allowed clock skew, and a second more. */
const PAST_START_WINDOW_SECONDS = 13;

export function deliveryScenarios(site: Site, api: () => Caller): void {
  it.concurrent('sends one request to a receiver slower than the start window', async () => {
    const held = deferred<ServerResponse>();
    const slow = await site.receiver((_, response) => held.resolve(response));
    const trigger = { callbackUrl: slow.url, delaySeconds: 0, timeoutSeconds: 120 };
    const { triggerId } = await api().add(trigger);

    const response = await held.promise;
    await api().sentinel(await site.receiver(), PAST_START_WINDOW_SECONDS);
    expect(await api().read(triggerId)).toMatchObject({ status: 'in_flight' });
    response.end();

    expect(await api().ended(triggerId)).toMatchObject({ status: 'delivered', attempts: 1 });
    expect(slow.arrivals.items).toHaveLength(1);
  });

  it.concurrent('sends a webhook that standardwebhooks verifies, and not early', async () => {
    const receiver = await site.receiver();
    const trigger = { callbackUrl: `${receiver.url}/holds?a=1`, delaySeconds: 0.5 };
    const sentAt = Date.now();
    const { triggerId, fireAt } = await api().add(withFragilePayload(trigger));

    const { at, method, path, headers, body } = await firstArrival(receiver, triggerId);

    expect(Date.parse(fireAt)).toBeGreaterThanOrEqual(sentAt + 500);
    expect(at).toBeGreaterThanOrEqual(Date.parse(fireAt));
    expect([method, path]).toEqual(['POST', '/holds?a=1']);
    expect(body.toString()).toBe(`{"triggerId":"${triggerId}","payload":${FRAGILE_PAYLOAD}}`);
    expect(headers).toMatchObject({
      'webhook-id': triggerId,
      'x-trigger-attempt': '1',
      'x-trigger-scheduled-at': fireAt,
    });
    const verify = (bytes: Buffer): unknown =>
      new Webhook(TEST_SECRETS.TOCSIN_SIGNING_SECRET).verify(
        bytes,
        headers as Record<string, string>,
      );
    expect(verify(body)).toMatchObject({ triggerId });
    expect(() => verify(Buffer.concat([body, Buffer.from(' ')]))).toThrow('signature');
  });

  it.concurrent('uses the registered method, headers and body format', async () => {
    const receiver = await site.receiver();
    const { triggerId } = await api().add(
      withFragilePayload({
        callbackUrl: receiver.url,
        delaySeconds: 0,
        method: 'PUT',
        headers: { 'X-Token': 'open sesame' },
        bodyFormat: 'raw',
      }),
    );

    const { method, headers, body } = await firstArrival(receiver, triggerId);

    expect([method, headers['x-token']]).toEqual(['PUT', 'open sesame']);
    expect(body.toString()).toBe(FRAGILE_PAYLOAD);
    expect((await api().find(triggerId)).json.headers).toEqual({ 'X-Token': '***' });
  });

  it.concurrent('makes one trigger of 50 concurrent registers with one key', async () => {
    const receiver = await site.receiver();
    const register = () => api().register({ callbackUrl: receiver.url, delaySeconds: 0 }, 'race');

    const replies = await Promise.all(Array.from({ length: 50 }, register));
    const views = await Promise.all(replies.map(({ json }) => api().ended(String(json.triggerId))));
    await api().sentinel(receiver);

    // On a busy machine some answers are 202, and those ids read as the one trigger too.
    const statuses = replies.map(({ status }) => status).filter((status) => status !== 202);
    expect([[], [201]]).toContainEqual(statuses.filter((status) => status !== 200));
    const ids = [...new Set(idsOf(views))];
    expect(ids).toHaveLength(1);
    expect(receiver.arrivals.items.filter(({ path }) => path === '/')).toMatchObject([
      { triggerId: ids[0] },
    ]);
  });

  it.concurrent('fires a near trigger that was registered after far ones', async () => {
    const receiver = await site.receiver();
    // Several of each, so that near and far timers share a partition.
    const addSeveral = (delaySeconds: number) =>
      api().addAll(Array.from({ length: 8 }, () => ({ callbackUrl: receiver.url, delaySeconds })));
    const far = [...(await addSeveral(6 * 3600)), ...(await addSeveral(60))];
    const near = await addSeveral(1);

    await receiver.receive(idsOf(near));

    expect(receiver.arrivals.items).toHaveLength(near.length);
    const views = await Promise.all(idsOf(far).map((id) => api().read(id)));
    expect(views).toMatchObject(far.map(() => ({ status: 'pending' })));
  });

  it.concurrent('takes a time with an offset, and asks for one that is missing', async () => {
    const { url: callbackUrl } = await site.receiver();
    const year = new Date().getUTCFullYear() + 2;

    const accepted = await api().add({ callbackUrl, fireAt: `${year}-01-01T13:30:00+05:30` });
    const refused = await api().register({ callbackUrl, fireAt: `${year}-01-01T13:30:00` });

    expect((await api().read(accepted.triggerId)).fireAt).toBe(`${year}-01-01T08:00:00.000Z`);
    expect(refused.json).toMatchObject({ status: 400, field: 'fireAt' });
    expect(refused.json.detail).toContain('offset');
  });

  it.concurrent('spends no attempt on a receiver that closes idle sockets', async () => {
    const receiver = await site.receiver((_, response) => {
      const { socket } = response;
      response.end(() => socket?.setTimeout(1000, () => socket.destroy()));
    });
    // Without this the server would announce when it closes, and set a time-out of its own.
    receiver.server.keepAliveTimeout = 0;
    const triggers = await api().addAll(
      [0, 1, 2, 3, 4, 5].map((delaySeconds) => ({ callbackUrl: receiver.url, delaySeconds })),
    );

    await receiver.receive(idsOf(triggers));

    for (const id of idsOf(triggers)) {
      expect(await api().ended(id)).toMatchObject({ status: 'delivered', attempts: 1 });
    }
  });

  it.concurrent('stores nothing of a request that it refuses', async () => {
    const receiver = await site.receiver();
    const good = { callbackUrl: receiver.url, delaySeconds: 0 };
    const bodies = [
      JSON.stringify(good).slice(0, -1),
      Buffer.from(JSON.stringify({ ...good, payload: '\xff' }), 'latin1'),
      { ...good, fireAt: '2020-01-01T00:00:00Z' },
      { callbackUrl: receiver.url, fireAt: '2020-02-30T00:00:00Z' },
      { ...good, headers: { 'X-Note': 'two\r\nlines' } },
      { ...good, payload: 'x'.repeat(65 * 1024) },
    ];

    const replies = await Promise.all(bodies.map((body) => api().register(body, 'unspent')));
    await api().sentinel(receiver);

    expect(replies.map(({ status }) => status)).toEqual([400, 400, 400, 400, 400, 413]);
    expect(receiver.arrivals.items.map(({ path }) => path)).toEqual(['/sentinel']);
    const { json } = await api().register(good, 'unspent');
    await receiver.receive([String(json.triggerId)]);
  });
}
