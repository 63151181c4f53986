import { testHost } from '@tocsin/system/testing';
import { JournalWriter } from '../owner/journal-writer';
import { LonePartition, SETTINGS } from '../testing/lone-partition';
import { QueueGate } from './queue-gate';
import { QueueHomes } from './queue-homes';
import { OwnershipCheck } from './ownership-check';

const QUEUE = { partition: 0, caller: 'shop', queue: 'serial' };
const OFFER = { type: 'Offer', ...QUEUE, home: 0, homeEpoch: 7, permits: 0, token: '' } as const;
const NUDGE = { type: 'Nudge', ...QUEUE, from: 0 } as const;

let partition, owner;
beforeEach(async () => {
  partition = await LonePartition.open(testHost());
  owner = await partition.own();
});
afterEach(() => partition.close());

const ownership = (isInTouch = true) =>
  new OwnershipCheck(owner.context, owner.replica, () => isInTouch);

async function depose() {
  const rival = await partition.follow(undefined, { ...SETTINGS, address: 'there' });
  await new JournalWriter(rival.context, rival.replica).claim();
}

it('an owner confirms its standing until another claims, whatever it claims itself', async () => {
  await owner.writer.claim();
  expect(await ownership().confirm()).toBe(true);
  await depose();
  expect(await ownership().confirm()).toBe(false);
});

it('a deposed owner tells a new home nothing, though it has yet to notice', async () => {
  await depose();
  const gate = new QueueGate(owner.context, undefined, ownership(), () => undefined);
  expect(await gate.ask(OFFER)).toBeUndefined();
});

it('an owner out of touch with the log answers neither an offer nor a nudge', async () => {
  const gate = new QueueGate(owner.context, undefined, ownership(false), () => undefined);
  expect(await gate.ask(OFFER)).toBeUndefined();
  expect(
    await new QueueHomes(owner.context, undefined, ownership(false)).answer(NUDGE),
  ).toBeUndefined();
});
