import { byId, byKey } from '@tocsin/domain';
import {
  aRegistration,
  aResult,
  aTopicTarget,
  cancelOf,
  cancelTag,
  NOW,
  updateOf,
} from '@tocsin/domain/testing';
import { MemoryStore } from '@tocsin/store/testing';
import { ManualClock, seededRandom, testHost } from '@tocsin/system/testing';
import { FrameDraft } from '../owner/frame-draft';
import { Jobs } from '../owner/jobs';
import { DeposedError } from '../owner/journal-writer';
import { Snapshotter } from '../owner/snapshotter';
import { LonePartition } from '../testing/lone-partition';

let clock, partition;
beforeEach(async () => {
  clock = new ManualClock(NOW);
  partition = await LonePartition.open(testHost({ clock }));
});
afterEach(() => partition.close());

async function decide({ context, replica, writer }, commands, random = () => 0.5) {
  const now = clock.now();
  const jobs = new Jobs(context, replica);
  await jobs.load();
  if (random() < 0.5) await jobs.readAhead();
  const draft = new FrameDraft(
    replica.rows,
    { now, random, retention: context.settings.retention },
    () => undefined,
  );
  await draft.run(commands);
  await jobs.advance(draft);
  await writer.appendEvents(draft, { offset: now, index: 0 });
  return draft.eventTypes;
}

/** Every key and byte in the store: rows, agendas and checkpoint. */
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
      { type: 'ForgetRow', key: pick(ids) },
      { type: 'ForgetRow', key: pick(ids) },
    ]);
  };
}

it.each([1, 2, 3, 4])(
  'random history %d: after every step, a restarted and a new replica equal the live one',
  async (seed) => {
    const source = seededRandom(seed);
    const random = () => source.fraction();
    const nextCommand = commandsFrom(random);
    const owner = await partition.own();
    const snapshotter = new Snapshotter(
      owner.context,
      owner.replica,
      owner.writer,
      async () => true,
    );
    const kept = new MemoryStore();
    const seen = [];

    for (let step = 0; step < 80; step++) {
      await clock.advance(Math.floor(random() * 8000));
      const types = await decide(
        owner,
        Array.from({ length: 1 + Math.floor(random() * 8) }, nextCommand),
        random,
      );
      seen.push(...types);
      await snapshotter.step();

      const live = await storedBy(owner);
      expect(await storedBy(await partition.follow(kept))).toEqual(live);
      expect(await storedBy(await partition.follow())).toEqual(live);
    }
    expect(owner.replica.restoreFrom).toBeGreaterThan(0);
    expect(seen).toEqual(
      expect.arrayContaining(['TriggerUpdated', 'TriggerPurged', 'JobEnded', 'TriggerFired']),
    );
  },
);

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
