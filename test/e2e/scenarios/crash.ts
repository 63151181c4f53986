import { expect } from '@jest/globals';
import { deferred } from '@tocsin/system';
import type { Arrival } from '../../support/receiver';
import type { TocsinProcess } from '../../support/tocsin-process';
import { type Accepted, type Caller, idsOf } from '../support/caller';
import { PARTITIONS, type Site } from '../support/site';

const BATCHES = 10;
const BATCH_SIZE = 1000;
const CANCEL_ONE_IN = 20;
const SPREAD_SECONDS = 8;
const TIMEOUT_MS = 3000;

/** Registers 10,000 triggers, cancels some, and kills the process in the middle of an attempt. */
export async function expectToSurviveKill(
  site: Site,
  flags: readonly string[],
  whileDown: (tocsin: TocsinProcess) => Promise<void> = () => Promise.resolve(),
): Promise<void> {
  const [{ tocsin, api }, receiver] = await Promise.all([site.dev(flags), site.receiver()]);
  await tocsin.serving(PARTITIONS);
  const trigger = (delaySeconds: number): object => ({
    callbackUrl: receiver.url,
    delaySeconds,
    timeoutSeconds: TIMEOUT_MS / 1000,
    retry: { maxAttempts: 100, backoffSeconds: [0.1] },
  });
  const { accepted, cancelled, inDoubt } = await registerAndCancel(api, trigger);

  const cutShort = deferred<Arrival>();
  const answer = receiver.respond;
  receiver.respond = (arrival, response) => {
    if (inDoubt.has(arrival.triggerId) || cancelled.has(arrival.triggerId)) {
      answer(arrival, response);
      return;
    }
    tocsin.signal('SIGKILL');
    receiver.respond = answer;
    cutShort.resolve(arrival);
  };
  accepted.push(...(await registerUntilGone(api, trigger(0))));
  await tocsin.exited;
  await whileDown(tocsin);
  await tocsin.start();

  const unanswered = await cutShort.promise;
  await receiver.arrivals.find(
    (arrival) =>
      arrival.triggerId === unanswered.triggerId &&
      arrival !== unanswered &&
      arrival.at >= unanswered.at,
    'the attempt that was cut short to be repeated',
    120_000,
  );
  await receiver.receive(idsOf(accepted).filter((id) => !cancelled.has(id) && !inDoubt.has(id)));
  await api.sentinel(receiver);

  // The crash spends no attempt, though on a busy machine a time-out may.
  const { status, attempts, failures } = await api.ended(unanswered.triggerId);
  const timeOuts = failures.filter(({ durationMs }) => durationMs > TIMEOUT_MS / 2);
  expect([status, attempts]).toEqual(['delivered', timeOuts.length + 1]);
  const fireAts = new Map(accepted.map(({ triggerId, fireAt }) => [triggerId, Date.parse(fireAt)]));
  const isEarly = ({ triggerId, at }: Arrival): boolean => at < (fireAts.get(triggerId) ?? 0);
  expect(receiver.arrivals.items.filter(isEarly)).toEqual([]);
  expect(cancelled.size).toBeGreaterThan(0);
  for (const view of await Promise.all([...cancelled.keys()].map((id) => api.read(id)))) {
    expect(view.status).toBe('cancelled');
    // A 200 may follow an attempt whose lease ran out, or one that timed out and is still unread.
    const answeredAt = cancelled.get(view.triggerId) ?? 0;
    const later = receiver.arrivalsOf(view.triggerId).filter(({ at }) => at >= answeredAt);
    expect(later.length).toBeLessThanOrEqual(view.attempts);
  }
}

interface Load {
  readonly accepted: Accepted[];
  /** When each was answered 200. */
  readonly cancelled: Map<string, number>;
  /** Cancelled during an attempt, which may or may not arrive. */
  readonly inDoubt: Set<string>;
}

async function registerAndCancel(
  api: Caller,
  trigger: (delaySeconds: number) => object,
): Promise<Load> {
  const load: Load = { accepted: [], cancelled: new Map(), inDoubt: new Set() };
  const cancel = async (triggerId: string): Promise<void> => {
    const { status } = await api.decided(() => api.cancel(triggerId));
    expect([200, 202, 409]).toContain(status);
    if (status === 200) load.cancelled.set(triggerId, Date.now());
    if (status === 202) load.inDoubt.add(triggerId);
  };
  const batch = Array.from({ length: BATCH_SIZE }, (_, index) =>
    trigger((index * SPREAD_SECONDS) / BATCH_SIZE),
  );
  for (let round = 0; round < BATCHES; round++) {
    const accepted = await api.addAll(batch);
    load.accepted.push(...accepted);
    const doomed = idsOf(accepted).filter((_, index) => index % CANCEL_ONE_IN === 0);
    await Promise.all(doomed.map(cancel));
  }
  return load;
}

/** Registers one after another until the process is gone, and returns what it acknowledged. */
export async function registerUntilGone(api: Caller, trigger: object): Promise<Accepted[]> {
  const accepted: Accepted[] = [];
  for (;;) {
    const reply = await api.register(trigger).catch(() => undefined);
    if (!reply) return accepted;
    expect([201, 503]).toContain(reply.status);
    if (reply.status === 201) accepted.push(JSON.parse(reply.text) as Accepted);
  }
}
