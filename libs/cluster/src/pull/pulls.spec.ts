import { fired, NOW } from '@tocsin/domain/testing';
import { ClockCheck, Topics } from '@tocsin/runtime';
import { ManualClock, testHost } from '@tocsin/system/testing';
import { LeaseWitness } from './lease-witness';
import { MAX_WAITING_PULLS, Pulls } from './pulls';

const LEASE_MS = 25_000;

let clock, context, call, pulls, stop;
beforeEach(() => {
  clock = new ManualClock(NOW);
  const host = testHost({ clock });
  stop = new AbortController();
  const { signal } = stop;
  call = jest.fn().mockReturnValue(new Promise(() => undefined));
  context = {
    ...host,
    ...{ log: { faults: {} }, topics: new Topics('t.', 1), clockCheck: new ClockCheck(1000, host) },
    ...{ owners: { call }, handBack: jest.fn(), stopping: signal },
  };
  pulls = new Pulls(context, new LeaseWitness(context, context.owners, signal));
});

const pull = (caller, signal = new AbortController().signal) =>
  pulls.pull({ caller, queue: 'mail', max: 1, waitMs: 20_000, leaseMs: LEASE_MS, signal });
const answer = { answer: { type: 'Pulled', leased: [fired()], isExhausted: false } };
const questionsOf = (type) => call.mock.calls.filter(([question]) => question.type === type);

it("limits one caller's waiting pulls, which share one question, and leaves room for others", async () => {
  for (let count = 0; count < MAX_WAITING_PULLS.ofOneCaller; count++) void pull('shop');
  expect(await pull('shop')).toEqual({ type: 'TooManyPulls' });
  void pull('other');
  await clock.advance(1);
  expect(questionsOf('PullRequest').map(([{ caller }]) => caller)).toEqual(['shop', 'other']);
});

it('hands back what comes for a worker that has hung up', async () => {
  const worker = new AbortController();
  call.mockImplementationOnce(async () => {
    worker.abort();
    return answer;
  });
  const outcome = pull('shop', worker.signal);
  await clock.advance(1);
  expect((await outcome).leased).toEqual([]);
  expect(context.handBack).toHaveBeenCalledWith([fired()]);
});

it.each([
  ['could have answered', undefined, 1],
  ['would have been refused, since the log had a fault', { topic: 't.inbox' }, 0],
])('tells the owner of a silent worker, or not, if it %s', async (_, fault, notices) => {
  call.mockResolvedValueOnce(answer);
  const outcome = pull('shop');
  await clock.advance(1);
  (await outcome).settle(true);
  context.log.faults.first = fault;
  await clock.advance(LEASE_MS);
  expect(questionsOf('LapseNotice')).toHaveLength(notices);
});

it('blames no worker for a lease that runs out while this instance is stopping', async () => {
  call.mockResolvedValueOnce(answer);
  const outcome = pull('shop');
  await clock.advance(1);
  (await outcome).settle(true);
  await clock.advance(LEASE_MS - 400);
  stop.abort();
  await clock.advance(LEASE_MS);
  expect(questionsOf('LapseNotice')).toEqual([]);
});

it("gives out a lease that has just been issued, though this clock is a whole lease ahead of the owner's", async () => {
  const leased = [{ ...fired(), lease: { ...fired().lease, until: NOW - 1 } }];
  call.mockResolvedValueOnce({ answer: { ...answer.answer, leased } });
  const outcome = pull('shop');
  await clock.advance(1);
  expect((await outcome).leased).toEqual(leased);
});
