import { aRegistration, NOW } from '@tocsin/domain/testing';
import { silentLogger } from '@tocsin/system';
import { ManualClock, testHost } from '@tocsin/system/testing';
import { LonePartition } from '../testing/lone-partition';
import { Agendas } from './agendas';
import { FrameDraft } from './frame-draft';
import { Reconciler } from './reconciler';

let clock, alarms, partition, owner, agendas;

const newDraft = (onChange = agendas.note) =>
  new FrameDraft(
    owner.replica.rows,
    { now: clock.now(), random: () => 0, retention: owner.context.settings.retention },
    onChange,
  );
const register = (triggerId, fireAt = NOW) => ({
  type: 'RegisterTrigger',
  triggerId,
  registration: aRegistration({ fireAt }),
});
const unheard = () => undefined;

beforeEach(async () => {
  clock = new ManualClock(NOW);
  alarms = [];
  const logger = {
    ...silentLogger,
    error: ({ first }) => alarms.push(first.key),
    child: () => logger,
  };
  partition = await LonePartition.open(testHost({ clock, logger }));
  owner = await partition.own();
  agendas = new Agendas(owner.context, owner.replica);
  await agendas.sweep();
});
afterEach(() => partition.close());

async function walk() {
  const reconciler = new Reconciler(owner.context, owner.replica, agendas);
  do {
    await clock.advance(reconciler.dueInMs + 1);
    await reconciler.step();
  } while (reconciler.dueInMs < 60_000);
}

/** How many events the chores that are due lead to. */
async function runChores() {
  const draft = newDraft();
  await agendas.sweep();
  await agendas.fireAndForget(draft);
  await agendas.expireLeases(draft, clock.now());
  return draft.events.count;
}

it('finds nothing wrong with rows that are waiting their turn', async () => {
  await newDraft().run([
    register('a'),
    register('b'),
    register('c', NOW * 2),
    { type: 'FireTrigger', key: 'a' },
  ]);
  await walk();
  expect(alarms).toEqual([]);
});

it('re-arms an overdue trigger that the timers have lost', async () => {
  await newDraft(unheard).run([register('a')]);
  await walk();
  expect([alarms, await runChores()]).toEqual([['a'], 1]);
});

it('re-arms a lease that nothing would expire', async () => {
  await newDraft(unheard).run([register('a'), { type: 'FireTrigger', key: 'a' }]);
  await walk();
  expect([alarms, await runChores()]).toEqual([['a'], 1]);
});

it('puts back a missing agenda entry', async () => {
  await newDraft().run([register('a', NOW + 600_000)]);
  await owner.replica.flush();
  await owner.keyValues.clear({ after: '000d', before: '000e' });
  await walk();
  expect([alarms, await runChores()]).toEqual([['a'], 1]);
});
