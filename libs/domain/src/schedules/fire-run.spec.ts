import { PULL } from '../targets';
import { aTemplate, NOW, RunningSchedule, updateOf } from '../testing';

const DAY = 86_400;
const daily = { type: 'Interval', everyMs: DAY * 1000 };

describe('catching up', () => {
  it.each([
    ['skip', []],
    ['latest', [60]],
    ['all', [15, 30, 45, 60]],
  ])('with %s, after 60 s of downtime, runs %j', (catchUp, slots) => {
    const schedule = new RunningSchedule({ catchUp }).at(61).settle([1, 61]);
    expect(schedule.slots).toEqual(slots);
    expect(schedule.until(75).slots).toEqual([...slots, 75]);
  });

  it.each([
    ['merely late', [0, 0], [DAY]],
    ['late, and held by a failover', [DAY + 300, DAY + 312], [DAY]],
    ['held', [0, DAY + 600], []],
  ])('with skip, a daily run that is %s gives %j', (_, hold, slots) => {
    const schedule = new RunningSchedule({ catchUp: 'skip', recurrence: daily });
    expect(schedule.at(DAY + 600).settle(hold).slots).toEqual(slots);
    expect(schedule.row.progress.upcoming.slotAt).toBe(NOW + 2 * DAY * 1000);
  });

  it('with skip, fires a run that is merely late, and passes over the slots that it kept waiting', () => {
    const schedule = new RunningSchedule({ catchUp: 'skip' }).at(100).settle();
    expect(schedule.until(105).slots).toEqual([15, 105]);
  });

  it.each(['skip', 'latest'])('with %s, loses no one-second slot to a hiccup', (catchUp) => {
    const recurrence = { type: 'Interval', everyMs: 1000 };
    expect(new RunningSchedule({ catchUp, recurrence }).at(4).settle([0, 4]).slots).toEqual([
      1, 2, 3, 4,
    ]);
  });

  it('with latest, stays within the end', () => {
    const schedule = new RunningSchedule({ endAt: NOW + 50_000 }).at(500).settle([0, 500]);
    expect([schedule.slots, schedule.row.progress.status]).toEqual([[45], 'finished']);
  });

  it('with all, goes back 31 days at most', () => {
    const schedule = new RunningSchedule({ catchUp: 'all', recurrence: daily });
    const days = schedule
      .at(400 * DAY)
      .settle()
      .slots.map((slot) => slot / DAY);
    expect([days.length, ...days.slice(0, 2)]).toEqual([32, 1, 370]);
  });
});

describe('overlap', () => {
  const template = aTemplate({ retry: { maxAttempts: 3, backoffMs: [20_000], jitter: 0 } });

  it('allow fires whatever the last run does', () => {
    expect(new RunningSchedule().until(45).slots).toEqual([15, 30, 45]);
  });

  it('skip drops the slots that come while a run is in flight or between retries', () => {
    const schedule = new RunningSchedule({ overlap: 'skip', template, maxRuns: 2 }).until(31);
    const [{ triggerId }] = schedule.fired;
    schedule.answer(triggerId, 500);
    schedule.until(52).answer(triggerId, 200);
    expect(schedule.until(60).slots).toEqual([15, 60]);
  });

  it('skip drops a pulled slot that came during the last job, however late a worker asks', () => {
    const delivery = { ...template.delivery, target: PULL };
    const schedule = new RunningSchedule({ overlap: 'skip', template: { ...template, delivery } });
    const [{ triggerId }] = schedule.until(16).fired;
    schedule.at(35).answer(triggerId, 200);
    expect(schedule.until(45).slots).toEqual([15, 45]);
  });

  it.each([200, 410])(
    'queue runs every slot in turn, each after the last has had its %d',
    (status) => {
      const schedule = new RunningSchedule({ overlap: 'queue' }).until(70);
      for (const count of [1, 2, 3]) {
        expect(schedule.runs).toHaveLength(count);
        schedule.answer(schedule.fired.at(-1).triggerId, status);
        schedule.settle();
      }
      expect(schedule.slots).toEqual([15, 30, 45, 60]);
    },
  );

  it('queue still has catchUp applied after downtime', () => {
    const schedule = new RunningSchedule({ overlap: 'queue' }).at(61).settle([0, 61]);
    expect(schedule.slots).toEqual([60]);
  });

  it.each(['skip', 'queue'])('%s does not wait for a retry that a PATCH put off', (overlap) => {
    const schedule = new RunningSchedule({ overlap, template }).until(16);
    const [{ triggerId }] = schedule.fired;
    schedule.answer(triggerId, 500);
    schedule.do(updateOf({ fireAt: NOW + DAY * 1000 }, triggerId));
    expect(schedule.until(30).slots).toEqual([15, 30]);
  });
});
