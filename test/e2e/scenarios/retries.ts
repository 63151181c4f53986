import type { ServerResponse } from 'node:http';
import { expect, it } from '@jest/globals';
import { deferred } from '@tocsin/system';
import type { Respond } from '../../support/receiver';
import type { Caller, TriggerView } from '../support/caller';
import { answering, firstArrival, type Site } from '../support/site';
import { FRAGILE_PAYLOAD, withFragilePayload } from './delivery';

const failureEnds = ({ failures }: TriggerView): number[] =>
  failures.map(({ startedAt, durationMs }) => Date.parse(startedAt) + durationMs);

const nextAttemptAt = (view: TriggerView): number => Date.parse(view.nextAttemptAt ?? '');

const waitMs = (view: TriggerView): number => nextAttemptAt(view) - (failureEnds(view)[0] ?? NaN);

export function retryScenarios(site: Site, api: () => Caller): void {
  async function afterOneAttempt(respond: Respond, fields: object = {}): Promise<TriggerView> {
    const { url: callbackUrl } = await site.receiver(respond);
    const { triggerId } = await api().add({ callbackUrl, delaySeconds: 0, ...fields });
    return api().readWhen(triggerId, ({ attempts }) => attempts > 0);
  }

  it.concurrent('makes the configured attempts, never sooner, and then fails', async () => {
    const receiver = await site.receiver(answering(500));
    const retry = { maxAttempts: 4, backoffSeconds: [0.2, 0.7], jitter: 0 };
    const { triggerId } = await api().add(
      withFragilePayload({ callbackUrl: receiver.url, delaySeconds: 0, bodyFormat: 'raw', retry }),
    );

    const view = await api().ended(triggerId);
    await api().sentinel(await site.receiver());

    expect(view).toMatchObject({ status: 'failed', attempts: 4, nextAttemptAt: null });
    expect(view.failures.map(({ statusCode }) => statusCode)).toEqual([500, 500, 500, 500]);
    const arrivals = receiver.arrivals.items;
    expect(
      arrivals.map(({ headers, body }) => [headers['x-trigger-attempt'], String(body)]),
    ).toEqual(['1', '2', '3', '4'].map((attempt) => [attempt, FRAGILE_PAYLOAD]));
    [200, 700, 700].forEach((leastMs, index) => {
      const gapMs = (arrivals[index + 1]?.at ?? NaN) - (arrivals[index]?.at ?? NaN);
      expect(gapMs).toBeGreaterThanOrEqual(leastMs);
    });
    expect((await api().find(triggerId)).text).toContain(`"payload":${FRAGILE_PAYLOAD}`);
  });

  it.concurrent('sets the next attempt exactly one wait after a failure', async () => {
    const retry = { backoffSeconds: [3600], jitter: 0 };

    const view = await afterOneAttempt(answering(500), { retry });

    expect(view.status).toBe('pending');
    expect(waitMs(view)).toBe(3_600_000);
  });

  it.concurrent('waits as long as Retry-After says, whatever the jitter', async () => {
    const retry = { backoffSeconds: [1], jitter: 1 };
    const date = new Date(Date.now() + 600_000).toUTCString();

    const inSeconds = await afterOneAttempt(answering(429, { 'retry-after': '120' }), { retry });
    const asDate = await afterOneAttempt(answering(429, { 'retry-after': date }), { retry });

    expect(waitMs(inSeconds)).toBe(120_000);
    expect(nextAttemptAt(asDate)).toBeGreaterThanOrEqual(Date.parse(date));
  });

  it.concurrent('backs off as usual when Retry-After is nonsense', async () => {
    const retry = { backoffSeconds: [300], jitter: 0 };

    const view = await afterOneAttempt(answering(429, { 'retry-after': 'soon' }), { retry });

    expect(waitMs(view)).toBe(300_000);
  });

  it.concurrent('counts a redirect as a failure, and does not follow it', async () => {
    const page = await site.receiver();

    const view = await afterOneAttempt(answering(302, { location: page.url }), {
      retry: { maxAttempts: 1 },
    });

    expect(view).toMatchObject({ status: 'failed', failures: [{ statusCode: 302 }] });
    expect(page.arrivals.items).toEqual([]);
  });

  it.concurrent('gives up at once on a 410', async () => {
    expect(await afterOneAttempt(answering(410))).toMatchObject({ status: 'failed', attempts: 1 });
  });

  it.concurrent('counts no answer in time as a failure', async () => {
    const view = await afterOneAttempt(() => undefined, {
      timeoutSeconds: 0.5,
      retry: { maxAttempts: 1 },
    });

    expect(view).toMatchObject({ status: 'failed', failures: [{ statusCode: null }] });
  });

  it.concurrent('does not retry an attempt that was under way at a cancel', async () => {
    const held = deferred<ServerResponse>();
    const receiver = await site.receiver((_, response) => held.resolve(response));
    const { triggerId } = await api().add({
      callbackUrl: receiver.url,
      delaySeconds: 0,
      timeoutSeconds: 60,
      retry: { backoffSeconds: [0.01] },
    });
    await firstArrival(receiver, triggerId);

    const reply = await api().decided(() => api().cancel(triggerId));
    (await held.promise).writeHead(500).end();

    expect(reply).toMatchObject({ status: 202, json: { outcome: 'in_flight' } });
    expect(await api().ended(triggerId)).toMatchObject({ status: 'cancelled' });
    await api().sentinel(await site.receiver());
    expect(receiver.arrivals.items).toHaveLength(1);
  });
}
