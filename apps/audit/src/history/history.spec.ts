import {
  byId,
  destinationOf,
  MAX_TIMELINE_ENTRIES,
  newTriggerId,
  partitionOf,
  STATUSES,
} from '@tocsin/domain';
import {
  apply,
  aRegistration,
  aResult,
  aWebhook,
  EMPTY_PATCH,
  given,
  HOUR_MS,
  NOW,
} from '@tocsin/domain/testing';
import { bucketOf } from '@tocsin/history';
import fc from 'fast-check';
import { FakeJournal } from './testing/fake-journal';

const PARTITIONS = 3;
const TAGS = ['a', 'a" b', 'ü~'];
const URLS = ['https://one.example/x', 'https://one.example:8/'];
const WINDOW = { from: NOW, to: NOW + HOUR_MS };
const idOf = (number) => newTriggerId(NOW, number, Buffer.alloc(10));

/** Decides commands by the domain's rules, so that its rows are what history should hold. */
class Rig extends FakeJournal {
  state = given();
  now = NOW;

  constructor() {
    super(PARTITIONS, NOW + HOUR_MS);
  }

  do(triggerId, command) {
    const { events } = this.state.when({ triggerId, ...command }, { now: (this.now += 700) });
    apply(this.state.rows, events, this.now);
    this.append(partitionOf(triggerId, PARTITIONS), events, this.now);
  }

  register(triggerId, fields) {
    this.do(triggerId, { type: 'RegisterTrigger', registration: aRegistration(fields) });
  }

  attempt(triggerId, status) {
    this.do(triggerId, { type: 'FireTrigger', key: triggerId });
    if (!status) return;
    const lease = this.state.rows.get(triggerId)?.leases;
    const result = { ...aResult(status), startedAt: this.now };
    this.do(triggerId, { type: 'RecordAttempt', lease, result, retryAfterMs: null });
  }

  async all(list, filter, order, limit) {
    const items = [];
    for (let cursor = null, isFirst = true; isFirst || cursor; isFirst = false) {
      const { value } = await this.history[list]('shop', filter, { cursor, limit, order });
      items.push(...value.items.map(({ triggerId }) => triggerId));
      cursor = value.nextCursor;
    }
    return order === 'asc' ? items : items.reverse();
  }

  rows(timeOf) {
    return [...this.state.rows.values()]
      .filter((row) => row.type === 'Trigger' && row.registration.caller === 'shop')
      .sort((a, b) => timeOf(a) - timeOf(b) || (a.triggerId < b.triggerId ? -1 : 1));
  }
}

const time = fc.constantFrom(-1e12, NOW - 1, NOW, NOW + 2 * HOUR_MS);
const fields = fc.record({
  caller: fc.constantFrom('shop', 'shop', 'shop.b'),
  fireAt: time,
  tags: fc.subarray(TAGS),
  queue: fc.constantFrom('default', 'mail'),
  delivery: fc.constantFrom(...URLS).map((url) => ({
    target: aWebhook({ url }),
    payload: null,
    payloadType: 'json',
    timeoutMs: 1,
  })),
  retry: fc.constant({ maxAttempts: 2, backoffMs: [0], jitter: 0 }),
});
const step = fc.oneof(
  fc.constantFrom(200, 410, 410, 500, 0).map((status) => (rig, id) => rig.attempt(id, status)),
  fc.constantFrom(200, 410, 500).map((status) => (rig, id) => rig.attempt(id, status)),
  fc
    .boolean()
    .map(
      (purge) => (rig, id) =>
        rig.do(id, { type: 'CancelTrigger', caller: 'shop', ref: byId(id), purge }),
    ),
  time.map(
    (fireAt) => (rig, id) =>
      rig.do(id, {
        type: 'UpdateTrigger',
        caller: 'shop',
        ref: byId(id),
        patch: { ...EMPTY_PATCH, fireAt },
      }),
  ),
  fc.constant((rig, id) =>
    rig.do(id, { type: 'ReplayTrigger', caller: 'shop', notBefore: 0, bulkReplay: null }),
  ),
  // A read in between, so that what it remembers of the lists has to stay right.
  fc.constant((rig) => rig.project().then(() => rig.all('triggers', {}, 'asc', 50))),
);
const life = fc.tuple(
  fc.array(fields, { minLength: 30, maxLength: 30 }),
  fc.array(fc.tuple(step, fc.nat(29)), { minLength: 60, maxLength: 120 }),
);
const filter = fc.record(
  {
    status: fc.constantFrom(...STATUSES),
    tag: fc.constantFrom(...TAGS),
    queue: fc.constantFrom('default', 'mail'),
    from: time,
    to: time,
  },
  { requiredKeys: [] },
);
const paging = fc.tuple(fc.constantFrom('asc', 'desc'), fc.integer({ min: 1, max: 9 }));

async function lived([registrations, steps], projectsEachStep = false) {
  const rig = new Rig();
  registrations.forEach((each, number) => rig.register(idOf(number), each));
  for (const [act, number] of steps) {
    await act(rig, idOf(number));
    if (projectsEachStep) await rig.project();
  }
  await rig.project();
  return rig;
}

const idsOf = (rows) => rows.map(({ triggerId }) => triggerId);
const destinationIn = (row) =>
  destinationOf(row.registration.delivery.target, row.registration.queue);

it('lists exactly the triggers that meet a filter, in order, across pages and processes', () =>
  fc.assert(
    fc.asyncProperty(
      life,
      fc.array(fc.tuple(filter, paging), { minLength: 8 }),
      async (story, asks) => {
        const rig = await lived(story);
        for (const [asked, page] of asks) {
          const { status, tag, queue, from = -Infinity, to = Infinity } = asked;
          const meeting = rig
            .rows(({ registration }) => registration.fireAt)
            .filter((row) => row.status === (status ?? row.status))
            .filter(({ registration }) => !tag || registration.tags.includes(tag))
            .filter(({ registration }) => registration.queue === (queue ?? registration.queue))
            .filter(({ registration: { fireAt } }) => fireAt >= from && fireAt <= to);
          expect(await rig.all('triggers', asked, ...page)).toEqual(idsOf(meeting));
        }
      },
    ),
    { seed: 7, numRuns: 25 },
  ));

it('counts and groups as the rows stand, however the journal was cut into batches', () =>
  fc.assert(
    fc.asyncProperty(life, async (story) => {
      const [rig, stepwise] = [await lived(story), await lived(story, true)];
      const rows = rig.rows(({ statusAt }) => statusAt);
      const having = (status) => rows.filter((row) => row.status === status);
      const statistics = await rig.history.statistics('shop', WINDOW);
      expect(statistics.value.counts).toEqual(
        Object.fromEntries(STATUSES.map((status) => [status, having(status).length])),
      );
      expect(await stepwise.history.statistics('shop', WINDOW)).toEqual(statistics);
      expect(await rig.all('deadLetters', {}, 'desc', 3)).toEqual(idsOf(having('failed')));

      const { groups, total } = (await rig.history.deadLetterGroups('shop')).value;
      expect(groups.reduce((sum, { count }) => sum + count, 0)).toBe(total);
      for (const { destination, error, ...group } of groups) {
        const members = having('failed').filter(
          (row) => destinationIn(row) === destination && row.failures.at(-1).error === error,
        );
        expect(await rig.all('deadLetters', { destination, error }, 'asc', 2)).toEqual(
          idsOf(members),
        );
        const [firstFailedAt, lastFailedAt] = [members[0].statusAt, members.at(-1).statusAt];
        expect(group).toEqual({ count: members.length, firstFailedAt, lastFailedAt });
      }
      for (const { destination, pending, backlog } of (await rig.history.destinations('shop'))
        .value) {
        const waiting = having('pending').filter((row) => destinationIn(row) === destination);
        const due = waiting.filter(({ statusAt }) => statusAt < NOW + HOUR_MS);
        expect([pending, backlog]).toEqual([waiting.length, due.length]);
      }
    }),
    { seed: 7, numRuns: 15 },
  ));

it('leaves nothing of a trigger past its retention, and keeps one that was replayed', async () => {
  const rig = new Rig();
  const [delivered, dead, replayed] = [0, 3, 6].map(idOf);
  for (const id of [delivered, dead, replayed]) rig.register(id, { tags: TAGS });
  rig.attempt(delivered, 200);
  for (const id of [dead, replayed]) rig.attempt(id, 410);
  await rig.project();
  rig.do(replayed, { type: 'ReplayTrigger', caller: 'shop', notBefore: 0, bulkReplay: null });
  await rig.project();

  const retentions = { history: HOUR_MS, deadLetters: 3 * HOUR_MS, rollUps: 0 };
  const keptAfter = async (hours) => {
    await rig.store.forget(0, retentions, NOW + hours * HOUR_MS);
    return (await rig.all('triggers', {}, 'asc', 9)).sort();
  };
  expect(await keptAfter(0.9)).toEqual([delivered, dead, replayed]);
  expect(await keptAfter(2)).toEqual([dead, replayed]);
  expect(await keptAfter(48)).toEqual([replayed]);
  expect([...rig.values.values].join()).not.toMatch(new RegExp(`${delivered}|${dead}|000[ax]`));
});

it("passes over a deposed owner's frame, and another caller's purge", async () => {
  const rig = new Rig();
  const triggerId = idOf(0);
  rig.register(triggerId);
  const purge = { type: 'TriggerPurged', triggerId, caller: 'shop', key: null };
  rig.append(0, [{ ...purge, caller: 'bank' }], NOW);
  rig.append(0, [purge], NOW, 99);
  await rig.project();
  expect((await rig.history.record('shop', triggerId)).value.row.status).toBe('pending');
  expect((await rig.history.record('bank', triggerId)).value).toBeNull();
});

it('keeps the start and the end of a very long timeline', async () => {
  const rig = new Rig();
  const triggerId = idOf(0);
  rig.register(triggerId);
  for (let fireAt = 1; fireAt <= 300; fireAt++) {
    const patch = { ...EMPTY_PATCH, fireAt };
    rig.do(triggerId, { type: 'UpdateTrigger', caller: 'shop', ref: byId(triggerId), patch });
  }
  await rig.project();
  const { timeline, omitted } = (await rig.history.record('shop', triggerId)).value;
  expect([timeline.length, omitted]).toEqual([MAX_TIMELINE_ENTRIES, 51]);
  expect([9, 10, 249].map((index) => timeline[index].fireAt)).toEqual([9, 61, 300]);
});

it('overstates a lateness by a tenth at most, and never understates it', () => {
  const isClose = (ms, upToMs = Number(bucketOf(ms).slice(1))) =>
    upToMs >= ms && upToMs <= 1.1 * ms;
  const all = [...Array(20_000).keys(), 86_400_000, 1e13];
  expect(all.filter((ms) => !isClose(ms))).toEqual([]);
});
