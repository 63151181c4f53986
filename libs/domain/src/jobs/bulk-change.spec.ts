import {
  ANY_TRIGGER,
  entryOn,
  jobKey,
  newFilterCancellation,
  newRetarget,
  NOTICE_QUEUE,
  scheduleKey,
} from '..';
import {
  aRegistration,
  aResult,
  aTopicTarget,
  cancelled,
  cancelRequested,
  deadLettered,
  delivered,
  fired,
  given,
  HOUR_MS,
  NOW,
  putOf,
  registered,
  retried,
  triggerId,
} from '../testing';

const key = jobKey('shop', 'bulk');
const start = (task) => ({ type: 'StartBulkChange', caller: 'shop', jobId: 'bulk', task });
const page = (keys = [triggerId], isLastPage = false) => ({
  type: 'AdvanceJob',
  key,
  entries: keys.map((each) => entryOn('jobs', 0, each)),
  isLastPage,
  scanned: { rows: 7, through: 'trg_last' },
});
const changesBy = (state, command) =>
  state.when(command).events.filter(({ type }) => !type.startsWith('Job'));
const taskIn = ({ rows }) => rows.get(key).task;
const expired = { ...cancelled, type: 'TriggerExpired' };

describe('a retarget', () => {
  const retarget = (isDryRun = false) =>
    start(newRetarget('https://shop.example', 'https://new.example/v2', isDryRun));
  const moved = (delivery) => ({
    ...delivery,
    target: { ...delivery.target, url: 'https://new.example/v2/holds' },
  });

  it.each([
    ['pending', []],
    ['between retries', [fired(), retried(NOW + HOUR_MS)]],
    ['in flight', [fired()]],
    ['dead-lettered', [fired(), deadLettered]],
    ['expired', [expired]],
  ])('changes only the URL of a trigger that is %s', (_, history) => {
    const state = given(registered(), ...history);
    const { registration, status, statusAt, attempts } = state.rows.get(triggerId);
    state.after(retarget(), page());
    expect(state.rows.get(triggerId)).toMatchObject({
      registration: { ...registration, delivery: moved(registration.delivery) },
      ...{ status, statusAt, attempts },
    });
    expect(taskIn(state)).toMatchObject({ triggers: 1, schedules: 0, examined: 7 });
  });

  it.each([
    ['is delivered', [registered(), fired(), delivered]],
    ['is cancelled', [registered(), cancelled]],
    ["is another caller's", [registered({ caller: 'bank' })]],
    [
      'goes to a topic',
      [registered({ delivery: { ...aRegistration().delivery, target: aTopicTarget() } })],
    ],
    ['has gone', []],
  ])('leaves a trigger that %s', (_, history) => {
    const state = given(...history).after(retarget());
    expect(changesBy(state, page())).toEqual([]);
    expect(taskIn(state.after(page())).triggers).toBe(0);
  });

  it('still takes the result of an attempt that was under way', () => {
    const state = given(registered(), fired()).after(retarget(), page());
    const result = {
      type: 'RecordAttempt',
      triggerId,
      lease: 1,
      result: aResult(200),
      retryAfterMs: null,
    };
    expect(state.when(result).events).toEqual([delivered]);
  });

  it('changes a schedule, so that putting the old request again is a change', () => {
    const state = given().after(putOf());
    const row = () => state.rows.get(scheduleKey('shop', 'digest'));
    const { definition, progress } = row();
    state.after(retarget(), page([scheduleKey('shop', 'digest'), progress.upcoming.triggerId]));
    expect(row().progress).toEqual(progress);
    expect(row().definition.template.delivery).toEqual(moved(definition.template.delivery));
    expect(taskIn(state)).toMatchObject({ triggers: 1, schedules: 1 });
    state.after(putOf());
    expect(row().definition).toEqual(definition);
  });

  it('counts and changes nothing in a dry run', () => {
    const state = given(registered()).after(retarget(true));
    expect(changesBy(state, page())).toEqual([]);
    expect(taskIn(state.after(page())).triggers).toBe(1);
  });

  it('moves its cursor past rows that do not concern it', () => {
    expect(given().after(retarget(), page([])).rows.get(key).cursor).toEqual({
      at: 0,
      key: 'trg_last',
    });
  });
});

describe('a cancel by filter', () => {
  const cancel = (filter) => start(newFilterCancellation({ ...ANY_TRIGGER, ...filter }, false));
  const acceptedAt = NOW - HOUR_MS;

  it.each([
    [{ tag: 'sale' }, { tag: 'sales' }],
    [{ queue: 'default' }, { queue: 'mail' }],
    [{ urlPrefix: 'https://shop.example' }, { urlPrefix: 'https://bank.example' }],
    [{ from: NOW }, { from: NOW + 1 }],
    [{ to: NOW }, { to: NOW - 1 }],
    [{ acceptedFrom: acceptedAt }, { acceptedFrom: acceptedAt + 1 }],
    [{ acceptedTo: acceptedAt }, { acceptedTo: acceptedAt - 1 }],
    [{ status: 'pending' }, { status: 'failed' }],
    [
      { tag: 'sale', queue: 'default' },
      { tag: 'sale', schedule: 'digest' },
    ],
  ])('cancels by %j, and not by %j', (met, unmet) => {
    const by = (filter) =>
      changesBy(given(registered({ tags: ['sale'] })).after(cancel(filter)), page());
    expect([by(met), by(unmet)]).toEqual([[cancelled], []]);
  });

  it('spares a notice, unless its queue is named', () => {
    const by = (filter) =>
      changesBy(given(registered({ queue: NOTICE_QUEUE })).after(cancel(filter)), page());
    expect([by({ status: 'pending' }), by({ queue: NOTICE_QUEUE })]).toEqual([[], [cancelled]]);
  });

  it('stops the retries of one in flight when it is asked for the pending ones', () => {
    const state = given(registered(), fired()).after(cancel({ status: 'pending' }));
    expect(changesBy(state, page())).toEqual([cancelRequested]);
    expect(taskIn(state.after(page()))).toMatchObject({ cancelled: 0, inFlight: 1 });
  });
});
