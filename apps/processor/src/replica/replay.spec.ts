import { byId, byKey, entryOn, indexEntriesOf, isStalled, scheduleKey } from '@tocsin/domain';
import {
  aRegistration,
  aResult,
  aTemplate,
  aTopicTarget,
  cancelOf,
  cancelTag,
  NOW,
  putOf,
  updateOf,
} from '@tocsin/domain/testing';
import { MemoryStore } from '@tocsin/store/testing';
import { ManualClock, seededRandom, testHost } from '@tocsin/system/testing';
import { decisionContextAt } from '../decision-context';
import { Jobs } from '../owner/jobs';
import { DeposedError } from '../owner/journal-writer';
import { Snapshotter } from '../owner/snapshotter';
import { LonePartition } from '../testing/lone-partition';
import { FrameDraft } from './frame-draft';

let clock, partition;
beforeEach(async () => {
  clock = new ManualClock(NOW);
  partition = await LonePartition.open(testHost({ clock }));
});
afterEach(() => partition.close());

function newDraft({ context, replica }, random = () => 0.5, onChange = () => undefined) {
  const when = { ...decisionContextAt(clock.now(), context), random };
  return new FrameDraft(replica.rows, when, context.format.version, onChange, (_, error) => {
    throw error;
  });
}

async function decide(
  { context, replica, writer },
  commands,
  random = () => 0.5,
  onChange = () => undefined,
) {
  const now = clock.now();
  const jobs = new Jobs(context, replica);
  await jobs.load();
  if (random() < 0.5) await jobs.readAhead();
  const draft = newDraft({ context, replica }, random, onChange);
  await draft.run(commands);
  await jobs.advance(draft);
  await writer.appendEvents(draft, { offset: now, index: 0 });
  return draft.eventTypes;
}

/** Every key and byte in the store: rows, indexes and checkpoint. */
async function storedBy({ replica, keyValues }) {
  await replica.flush();
  const rest = Object.fromEntries(
    [...keyValues.values].map(([key, value]) => [key, value.toString('hex')]),
  );
  delete rest['000c'];
  const { offset, fence, inbox, liveBytes, restorePoints } = replica.checkpoint;
  return { ...rest, offset, fence, inbox, liveBytes, restorePoints };
}

function commandsFrom(random) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const ids = [];
  return () => {
    const triggerId = pick(ids.slice(-6));
    const lease = pick([1, 1, 2, 3]);
    const ref = pick([byId(triggerId), byKey(pick(['k', 'l']))]);
    if (!triggerId || random() < 0.25) {
      ids.push(`trg_${Math.floor(random() * 1e9)}`);
      const idempotency = pick([
        null,
        { key: pick(['a', 'b']), fingerprint: pick(['x', 'x', 'y']) },
      ]);
      const retry = { maxAttempts: 2, backoffMs: [3000], jitter: 0.5 };
      const key = pick([null, 'k', 'l']);
      const tags = pick([[], ['s'], ['s', 't']]);
      return {
        type: key && random() < 0.7 ? 'UpsertTrigger' : 'RegisterTrigger',
        triggerId: ids.at(-1),
        registration: aRegistration({
          fireAt: clock.now() + pick([0, 5000]),
          idempotency,
          retry,
          key,
          tags,
        }),
      };
    }
    return pick([
      { type: 'FireTrigger', key: triggerId },
      { type: 'FireTrigger', key: triggerId },
      {
        type: 'RecordAttempt',
        triggerId,
        lease,
        result: aResult(pick([200, 410, 500, 500])),
        retryAfterMs: null,
      },
      { type: 'HandBack', triggerId, lease, reason: 'no socket' },
      { ...cancelOf(triggerId, random() < 0.5), ref, caller: pick(['shop', 'bank']) },
      {
        ...updateOf(pick([{ fireAt: clock.now() }, { priority: 3 }, { target: aTopicTarget() }])),
        ref,
      },
      cancelTag(pick(['s', 't', 'u', 'v']), pick(ids)),
      { type: 'ExpireLease', key: triggerId },
      { type: 'ReplayTrigger', caller: 'shop', triggerId, notBefore: 0, bulkReplay: null },
      { type: 'ForgetRow', key: pick(ids) },
      { type: 'ForgetRow', key: pick(ids) },
    ]);
  };
}

/** Hears of the runs that the owner makes, and checks that none repeats a slot. */
function scheduleCommandsFrom(random) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const [runs, firedFor] = [['trg_none'], new Map()];
  let jobs = 0;
  const next = () => {
    const now = clock.now();
    const [name, triggerId] = [pick(['a', 'b']), pick(runs.slice(-4))];
    const named = { caller: 'shop', name, acceptedAt: now, jobId: `job${++jobs}` };
    const definition = {
      recurrence: pick([
        { type: 'Interval', everyMs: 4000 },
        { type: 'Cron', expression: '*/3 * * * * *', timezone: 'UTC', dialect: null },
      ]),
      overlap: pick(['allow', 'skip', 'queue']),
      catchUp: pick(['latest', 'all', 'skip']),
      template: aTemplate({
        tags: ['s'],
        jitterMs: pick([0, 9000]),
        expiresAfterMs: pick([null, 6000]),
      }),
      fingerprint: pick(['x', 'y']),
    };
    const rare = pick([
      { ...putOf(definition, now), name },
      { ...putOf(definition, now), name },
      {
        ...named,
        type: pick(['PauseSchedule', 'ResumeSchedule', 'ResumeSchedule', 'DeleteSchedule']),
      },
      {
        ...named,
        type: 'RunSchedule',
        triggerId: `trg_now${jobs}`,
        idempotencyKey: jobs % 2 ? 'k' : null,
      },
      { ...named, type: 'BackfillSchedule', range: { from: now - 5000, to: now } },
      pick([cancelOf(triggerId, random() < 0.5), cancelTag('s', named.jobId)]),
      updateOf(pick([{ fireAt: now }, { priority: 3 }]), triggerId),
      { type: pick(['ExpireTrigger', 'ExpireLease']), key: triggerId },
    ]);
    const result = aResult(pick([200, 200, 410, 500]));
    return pick([
      rare,
      { type: 'FireTrigger', key: triggerId, heldMs: pick([0, 0, 60_000]) },
      { type: 'WakeSchedule', key: scheduleKey('shop', name) },
      { type: 'RecordAttempt', triggerId, lease: 1, result, retryAfterMs: null },
    ]);
  };
  const hear = ({ event: { type, triggerId, schedule } }) => {
    if (type === 'TriggerRegistered') runs.push(triggerId);
    if (type !== 'TriggerFired' || !['slot', 'moved'].includes(schedule.cause)) return;
    const slot = `${schedule.name} ${schedule.slotAt}`;
    expect(firedFor.get(slot) ?? triggerId).toBe(triggerId);
    firedFor.set(slot, triggerId);
  };
  return { next, hear };
}

const HISTORIES = {
  triggers: {
    from: (random) => ({ next: commandsFrom(random) }),
    types: ['TriggerUpdated', 'TriggerPurged', 'JobEnded', 'TriggerFired'],
  },
  schedules: {
    from: scheduleCommandsFrom,
    types: ['ScheduleDefined', 'ScheduleAdvanced', 'JobEnded', 'TriggerFired'],
  },
};

it.each([
  ...[1, 2, 3, 4].map((seed) => ['triggers', seed]),
  ...[1, 2, 3].map((seed) => ['schedules', seed]),
])(
  'random history of %s %d: after every step, a restarted and a new replica equal the live one',
  async (kind, seed) => {
    const source = seededRandom(seed);
    const random = () => source.fraction();
    const { next, hear } = HISTORIES[kind].from(random);
    const owner = await partition.own();
    const { context, replica, writer } = owner;
    const snapshotter = new Snapshotter(context, replica, writer, async () => true, jest.fn());
    const kept = new MemoryStore();
    const seen = [];

    for (let step = 0; step < 80; step++) {
      await clock.advance(Math.floor(random() * 8000));
      const commands = Array.from({ length: 1 + Math.floor(random() * 8) }, next);
      seen.push(...(await decide(owner, commands, random, hear)));
      // The first step of a snapshot only asks the group.
      await snapshotter.step();
      if (!snapshotter.isUnderWay) await snapshotter.step();

      const stalled = await replica.rows.read(['a', 'b'], (name) => {
        const schedule = replica.rows.get(scheduleKey('shop', name));
        return schedule && isStalled(replica.rows, schedule);
      });
      expect(stalled).not.toContain(true);
      const live = await storedBy(owner);
      expect(await storedBy(await partition.follow(kept))).toEqual(live);
      expect(await storedBy(await partition.follow())).toEqual(live);
    }
    expect(replica.restoreFrom).toBeGreaterThan(0);
    expect(seen).toEqual(expect.arrayContaining(HISTORIES[kind].types));
  },
);

describe('an owner asserts', () => {
  const register = { type: 'RegisterTrigger', triggerId: 'trg_a', registration: aRegistration() };

  it('that it flushes only once its frame has counted', async () => {
    const owner = await partition.own();
    const draft = newDraft(owner);
    await draft.run([register]);

    await expect(owner.replica.flush()).rejects.toThrow('Expected to flush between frames');
    await owner.writer.appendEvents(draft, { offset: 1, index: 0 });
    expect((await storedBy(owner)).liveBytes).toBeGreaterThan(0);
  });

  it('that it scans an index only when the store has its entries', async () => {
    const owner = await partition.own();
    const { replica } = owner;
    await decide(owner, [register], undefined, ({ key, row }) =>
      indexEntriesOf(row, key).forEach((entry) => replica.noteEntry(entry)),
    );
    const scan = () => replica.scanIndex(entryOn('due'), Infinity, 9);

    expect(scan).toThrow('Expected a flush before a scan of the due index');
    await replica.flushFor('due');
    expect(await scan()).toMatchObject([{ key: 'trg_a' }]);
  });

  it('that only an evaluation reads a row that is not in memory', async () => {
    const { rows } = (await partition.own()).replica;

    expect(() => rows.get('trg_a')).toThrow('only in an evaluation');
    expect(await rows.read(['trg_a'], (key) => rows.get(key))).toEqual([undefined]);
  });

  it('that it appends one record at a time', async () => {
    const { writer } = await partition.own();
    const first = writer.claimAgain();

    await expect(writer.claimAgain()).rejects.toThrow('Expected one append to the journal');
    await first;
  });
});

it('tells a deposed owner so, and nothing that it wrote counts', async () => {
  const deposed = await partition.own();
  await partition.own();
  const register = { type: 'RegisterTrigger', triggerId: 'trg_a', registration: aRegistration() };
  await expect(decide(deposed, [register])).rejects.toThrow(DeposedError);
  expect(await storedBy(await partition.follow())).toMatchObject({ offset: 3, liveBytes: 0 });
});

it('rebuilds a store that belongs to another journal, though its offsets fit', async () => {
  const other = await LonePartition.open(testHost({ clock }));
  const stranger = await other.own();
  await decide(stranger, [
    { type: 'RegisterTrigger', triggerId: 'trg_a', registration: aRegistration() },
  ]);
  await stranger.replica.flush();
  await other.close();

  const owner = await partition.own();
  await decide(owner, []);
  expect(await storedBy(await partition.follow(stranger.keyValues))).toEqual(await storedBy(owner));
});
