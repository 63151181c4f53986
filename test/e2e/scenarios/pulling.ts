import { request } from 'node:http';
import { beforeAll, describe, expect, it } from '@jest/globals';
import type { Job, NewTrigger, Tocsin } from '@tocsin/client';
import { TEST_SECRETS } from '../../support/tocsin-process';
import type { BackEnd } from '../support/back-ends';
import { type Instance, PARTITIONS, sharedSite } from '../support/site';
import { until } from '../support/until';
import { FRAGILE_PAYLOAD, withFragilePayload } from './delivery';

const NO_WAIT = { backoffSeconds: [0] };

/** Each test has a queue of its own. With `isSplit`, the API is a process apart from the owners. */
export function describePulling(backEnd: BackEnd, { isSplit = false } = {}): void {
  describe('a worker that pulls', () => {
    const site = sharedSite();
    let front: Instance;
    let tocsin: Tocsin;

    beforeAll(async () => {
      const flags = [...backEnd(), '--max-clock-skew', '250ms'];
      const roles = isSplit ? ['processor,dispatcher,audit', 'api'] : ['all'];
      const all = await Promise.all(roles.map((each) => site.dev([...flags, '--roles', each])));
      await all[0]?.tocsin.serving(PARTITIONS);
      [front] = all.toReversed() as [Instance];
      tocsin = site.client(front.tocsin);
    });

    const add = async (queue: string, fields: Partial<NewTrigger> = {}): Promise<string> => {
      const trigger = { pull: true, queue, delaySeconds: 0, ...fields } as NewTrigger;
      return (await tocsin.triggers.add(trigger)).triggerId;
    };
    const next = async (queue: string, leaseSeconds = 600): Promise<Job> => {
      const [job] = await tocsin.queues.pull(queue, { waitSeconds: 30, leaseSeconds });
      if (!job) throw new Error(`Expected a job in ${queue}, found none`);
      return job;
    };
    const codesOf = (results: { error?: { code: string } }[]) =>
      results.map(({ error }) => error?.code);

    it.concurrent(
      'gets a trigger at its time, byte for byte, and its ack delivers it',
      async () => {
        const fields = { pull: true, queue: 'life', delaySeconds: 1, key: 'k' };
        const { triggerId, fireAt } = await front.api.add(withFragilePayload(fields));
        const reply = await front.api.call('POST', '/v1/queues/life/pull', { waitSeconds: 30 });
        const [job] = reply.json.items as [Job];

        expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(fireAt));
        expect(job).toMatchObject({ triggerId, fireAt, attempt: 1, key: 'k' });
        expect(reply.text).toContain(`"payload":${FRAGILE_PAYLOAD}`);
        expect(await tocsin.triggers.get(triggerId)).toMatchObject({
          ...{ status: 'in_flight', pull: true, callbackUrl: null },
          leaseUntil: job.leaseUntil,
        });
        const done = { httpStatus: 200, triggerId, status: 'delivered' };
        expect(await tocsin.queues.ack('life', [job.receipt, job.receipt])).toEqual([done, done]);
        const events = await until(
          () => tocsin.triggers.history(triggerId).catch(() => []),
          ({ length }) => length === 3,
        );
        expect(events.at(-1)).toMatchObject({ type: 'TriggerDelivered', attempt: 1 });
      },
    );

    it.concurrent('gets bytes as base64, and nothing of another caller or kind', async () => {
      const key = await site.admin(front.tocsin).createCaller('bank');
      const bank = site.client(front.tocsin, key);
      const receiver = await site.receiver();
      const hook = await tocsin.triggers.add({
        callbackUrl: receiver.url,
        queue: 'mixed',
        delaySeconds: 0,
      });
      const triggerId = await add('mixed', { payloadBase64: 'AP8=' });
      await receiver.receive([hook.triggerId]);

      expect(await bank.queues.pull('mixed', { max: 10 })).toEqual([]);
      const jobs = await tocsin.queues.pull('mixed', { max: 10 });
      expect(jobs).toMatchObject([{ triggerId, payloadBase64: 'AP8=' }]);

      const [{ receipt }] = jobs as [Job];
      const forged = [receipt.replace('~1~', '~2~'), receipt.slice(0, -1), '', 'é'.repeat(11)];
      expect(codesOf(await bank.queues.ack('mixed', [receipt]))).toEqual([
        'receipt_of_other_caller',
      ]);
      expect(codesOf(await tocsin.queues.ack('other', [receipt]))).toEqual([
        'receipt_of_other_queue',
      ]);
      expect(codesOf(await tocsin.queues.ack('mixed', forged))).toEqual(
        forged.map(() => 'forged_receipt'),
      );
      expect(await tocsin.triggers.get(triggerId)).toMatchObject({ status: 'in_flight' });
    });

    it.concurrent('spends an attempt by a nack or by silence, and none by a release', async () => {
      const triggerId = await add('failing', { retry: { maxAttempts: 3, ...NO_WAIT } });
      const released = await next('failing');
      await tocsin.queues.release('failing', [released.receipt]);
      const nacked = await next('failing');
      await tocsin.queues.nack('failing', [nacked.receipt], { error: 'no stock' });
      const silent = await next('failing', 1);
      const last = await next('failing');

      expect([released, nacked, silent, last].map(({ attempt }) => attempt)).toEqual([1, 1, 2, 3]);
      expect(Date.now()).toBeGreaterThan(Date.parse(silent.leaseUntil));
      expect(codesOf(await tocsin.queues.ack('failing', [silent.receipt]))).toEqual([
        'stale_receipt',
      ]);
      expect(await tocsin.queues.nack('failing', [last.receipt])).toMatchObject([
        { status: 'failed' },
      ]);
      expect(await front.api.read(triggerId)).toMatchObject({
        failures: [
          { error: 'no stock' },
          { error: 'the lease ran out before the worker answered' },
          { error: 'the worker reported a failure' },
        ],
      });

      await until(
        () => front.api.call('GET', '/v1/dead-letters?destination=pull:failing'),
        ({ text }) => text.includes(triggerId),
      );
      await tocsin.deadLetters.replay(triggerId);
      expect(await next('failing')).toMatchObject({ triggerId, attempt: 1 });
    });

    it.concurrent(
      'hears of a cancel by its heartbeat, and gets nothing that was cancelled',
      async () => {
        await tocsin.triggers.cancel(await add('cancels'));
        const triggerId = await add('cancels');
        const { receipt, ...job } = await next('cancels');
        const beat = () => tocsin.queues.extend('cancels', [receipt], 1200);

        expect(job.triggerId).toBe(triggerId);
        expect(await beat()).toMatchObject([{ cancelRequested: false }]);
        expect(await tocsin.triggers.cancel(triggerId)).toEqual({ outcome: 'in_flight' });
        expect(await beat()).toMatchObject([{ cancelRequested: true }]);
        expect(await tocsin.queues.release('cancels', [receipt])).toMatchObject([
          { status: 'cancelled' },
        ]);
      },
    );

    it.concurrent("is held to its queue's pause, priority and concurrency", async () => {
      await tocsin.queues.update('limited', { paused: true, concurrency: 2 });
      for (const priority of [1, 7, 3, 9, 5]) await add('limited', { priority, payload: priority });
      const pull = (waitSeconds: number) => tocsin.queues.pull('limited', { max: 5, waitSeconds });
      expect(await pull(0)).toEqual([]);

      await tocsin.queues.update('limited', { paused: false });
      for (const expected of [[7, 9], [3, 5], [1]]) {
        const jobs: Job[] = [];
        while (jobs.length < expected.length) jobs.push(...(await pull(30)));
        expect(jobs.map(({ payload }) => payload).sort()).toEqual(expected);
        expect(await pull(0)).toEqual([]);
        await tocsin.queues.ack(
          'limited',
          jobs.map(({ receipt }) => receipt),
        );
      }
    });

    it.concurrent("is held to its queue's rate", async () => {
      await tocsin.queues.update('paced', { ratePerSecond: 4 });
      for (let made = 0; made < 5; made++) await add('paced');
      const ends: number[] = [];
      while (ends.length < 5) {
        const jobs = await tocsin.queues.pull('paced', { max: 5, waitSeconds: 30 });
        ends.push(...jobs.map(({ leaseUntil }) => Date.parse(leaseUntil)));
      }
      expect(Math.max(...ends) - Math.min(...ends)).toBeGreaterThan(500);
    });

    it.concurrent('loses no trigger by hanging up during a long poll', async () => {
      const poll = request(`${front.tocsin.url}/v1/queues/abandoned/pull`, {
        method: 'POST',
        headers: { authorization: `Bearer ${TEST_SECRETS.TOCSIN_API_KEY}` },
      });
      poll.on('error', () => undefined).end('{"waitSeconds": 30, "leaseSeconds": 3600}');
      await add('abandoned', { delaySeconds: 3600 });
      await until(
        () => tocsin.triggers.destinations(),
        (all) =>
          all.some(({ destination, isPulled }) => destination === 'pull:abandoned' && isPulled),
      );
      poll.destroy();
      await front.api.call('GET', '/healthz');
      const triggerId = await add('abandoned', { retry: { maxAttempts: 1 } });
      expect(await next('abandoned')).toMatchObject({ triggerId, attempt: 1 });
    });

    it.concurrent('is not waited for past an expiry', async () => {
      const triggerId = await add('late', { expiresAfterSeconds: 0.2 });
      expect(await front.api.ended(triggerId)).toMatchObject({ status: 'expired', attempts: 0 });
      expect(await tocsin.queues.pull('late')).toEqual([]);
    });

    it.concurrent("holds up its schedule's next run for the whole of its job", async () => {
      await tocsin.schedules.put('sync', {
        pull: true,
        queue: 'sync',
        everySeconds: 1,
        overlap: 'queue',
      });
      const first = await next('sync');
      expect(await tocsin.queues.pull('sync', { waitSeconds: 2.5 })).toEqual([]);
      await tocsin.queues.ack('sync', [first.receipt]);
      const second = await next('sync');
      expect([first, second]).toMatchObject([{ schedule: 'sync' }, { schedule: 'sync' }]);
      expect(Date.parse(second.slotAt ?? '') - Date.parse(first.slotAt ?? '')).toBe(1000);
    });
  });
}
