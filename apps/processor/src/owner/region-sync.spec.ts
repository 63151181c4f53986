import { NOW, putOf } from '@tocsin/domain/testing';
import { FiringBench } from '../testing/firing-bench';
import { RegionSync } from './region-sync';

const SLOT_AT = NOW + 1000;
const link = { name: 'eu', peers: ['us'], timeoutMs: 30_000, isStandingDown: () => false };

let bench;
beforeEach(async () => {
  bench = await FiringBench.open({});
  await bench.timerService.sweep();
});
afterEach(() => bench.close());

it.each([
  ['is in flight', () => undefined, SLOT_AT - 1],
  ['was handed back', (runs) => bench.handBack(runs), SLOT_AT - 1],
  ['has had an attempt', (runs) => bench.answer(runs, 500), SLOT_AT],
])('finds in the store whether a run that %s counts as done', async (_, leave, doneThrough) => {
  const recurrence = { type: 'Interval', everyMs: 1000 };
  await bench.submit([putOf({ regions: ['eu', 'us'], recurrence })]);
  await bench.clock.advance(1000);
  await leave(await bench.fire());
  await bench.replica.flush();

  const sync = new RegionSync(bench.context, bench.replica, link, () => undefined);
  await sync.load();
  sync.tick(true);
  const answer = sync.answer({ type: 'SyncQuestion', from: 'us', known: [] });
  await sync.serve();

  expect((await answer).copies).toMatchObject([{ doneThrough }]);
});
