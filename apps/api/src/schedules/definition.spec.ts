import {
  orProblem,
  parseSchedule,
  parseScheduleListQuery,
  renderSchedule,
  renderScheduleList,
  scheduleListSchema,
  scheduleRequestSchema,
  scheduleViewSchema,
} from '@tocsin/contracts';
import { DEFAULT_CALLER_SETTINGS } from '@tocsin/domain';
import { definitionOf } from './definition';

const NOW = Date.UTC(2027, 0, 1);
const PAYLOAD = '{"id":3889108265204450030,"b":1,"2":0,"1":1.0}';
const base = { callbackUrl: 'https://shop.example/hook', cron: '0 7 * * MON-FRI' };

let seals = 0;
function define(fields, settings = {}) {
  const text = `{"payload":${PAYLOAD},${JSON.stringify({ ...base, ...fields }).slice(1)}`;
  return orProblem(() =>
    definitionOf(parseSchedule('digest', Buffer.from(text)), {
      caller: 'shop',
      settings: { ...DEFAULT_CALLER_SETTINGS, ...settings },
      acceptedAt: NOW,
      seal: () => `SEALED ${seals++}`,
    }),
  );
}

const slotAt = Date.UTC(2027, 0, 1, 7);
const scheduleOf = (fields) => ({
  ...{ name: 'digest', definition: define(fields), createdAt: NOW, updatedAt: NOW },
  progress: {
    ...{ status: 'active', doneThrough: NOW, spent: [], runs: 0, lastRunId: null },
    upcoming: { triggerId: 'trg_1', slotAt, fireAt: slotAt + 500 },
  },
});

describe('a definition', () => {
  it('has one fingerprint however the request is spelt and sealed', () => {
    const [first, second] = [
      { headers: { Token: 'a' } },
      { headers: { token: 'a' }, cron: ' 0\t7 * *  mon-fri', timezone: 'utc', overlap: 'allow' },
    ].map((fields) => define(fields));
    expect(first.template.delivery.target.headers[0].value).toContain('SEALED');
    expect(second.fingerprint).toBe(first.fingerprint);
  });

  it('has another for each change of meaning', () => {
    const changes = [
      ...[{}, { cron: '@daily' }, { timezone: 'Asia/Tokyo' }, { cron: null, everySeconds: 60 }],
      ...[{ startAt: '2027-02-01T00:00Z' }, { endAt: '2027-02-01T00:00Z' }, { maxRuns: 1 }],
      ...[{ overlap: 'skip' }, { catchUp: 'skip' }, { jitterSeconds: 1 }, { tags: ['a'] }],
      ...[{ headers: { Token: 'a' } }, { headers: { Token: 'b' } }],
    ];
    expect(new Set(changes.map((fields) => define(fields).fingerprint)).size).toBe(changes.length);
  });

  it("takes the caller's jitter unless it has its own, and that counts as a change", () => {
    const [callers, none] = [{}, { jitterSeconds: 0 }].map((own) => define(own, { jitterMs: 9 }));
    expect([callers.template.jitterMs, none.template.jitterMs]).toEqual([9, 0]);
    expect(callers.fingerprint).not.toBe(none.fingerprint);
  });

  it('is held to the limits on payload and start', () => {
    expect(define({}, { maxPayloadBytes: 10 }).code).toBe('payload_too_large');
    expect(define({ startAt: '2038-01-01T00:00Z' })).toMatchObject({ field: 'startAt' });
  });
});

describe('a read', () => {
  it("has the payload's bytes, masked headers and the next slots", () => {
    const text = renderSchedule(scheduleOf({ headers: { Token: 'a' }, maxRuns: 2 }), NOW);
    expect(text).toContain(`"payload":${PAYLOAD}}`);
    expect(text).not.toContain('SEALED');
    expect(scheduleViewSchema.strict().parse(JSON.parse(text))).toMatchObject({
      headers: { Token: '***' },
      nextRunAt: '2027-01-01T07:00:00.500Z',
      nextRuns: ['2027-01-01T07:00:00.000Z', '2027-01-04T07:00:00.000Z'],
    });
  });

  it.each([
    { timezone: 'Europe/Paris', startAt: '2027-01-01T01:00+01:00', catchUp: 'all' },
    { cron: null, everySeconds: 2.007, callbackUrl: null, kafka: { topic: 'digests' } },
    { callbackUrl: null, pull: true },
    { callbackUrl: null, sqs: { queueUrl: 'https://sqs.eu-west-1.amazonaws.com/1/digests' } },
  ])('shows every field, so that putting them back changes nothing (%#)', (fields) => {
    const schedule = scheduleOf({ ...fields, jitterSeconds: 3, expiresAfterSeconds: 9 });
    const view = JSON.parse(renderSchedule(schedule, NOW));
    const names = Object.keys(scheduleRequestSchema.shape).filter(
      (name) => !name.startsWith('payload'),
    );
    const shownIfUsed = ['sqs', 'pull', 'credential', 'owner', 'dialect', 'regions'].filter(
      (name) => !(name in fields),
    );
    expect([...Object.keys(view), ...shownIfUsed]).toEqual(expect.arrayContaining(names));
    expect(define(Object.fromEntries(names.map((name) => [name, view[name]])))).toEqual(
      schedule.definition,
    );
  });
});

describe('a list', () => {
  const pageOf = (next) =>
    JSON.parse(renderScheduleList({ schedules: [scheduleOf({})], next }, NOW));

  it.each(['user:42/digest', ' "é" 🔔+&'])('goes on after %j by a cursor fit for a URL', (name) => {
    const { nextCursor: cursor } = scheduleListSchema.parse(pageOf(name));
    expect(encodeURIComponent(cursor)).toBe(cursor);
    expect(parseScheduleListQuery({ cursor, limit: '7' })).toEqual({ after: name, limit: 7 });
    expect(() => parseScheduleListQuery({ cursor: cursor.slice(0, 8) })).toThrow('nextCursor');
  });

  it('starts and ends with no cursor', () => {
    expect(parseScheduleListQuery({ cursor: '' })).toEqual({ after: null, limit: 100 });
    expect(pageOf(null)).toMatchObject({ items: [{ name: 'digest' }], nextCursor: null });
  });

  it.each([{ limit: '0' }, { limit: '1001' }, { limit: ['1', '2'] }, { cursor: 'null' }])(
    'refuses %j',
    (query) => {
      expect(orProblem(() => parseScheduleListQuery(query)).field).toBe(Object.keys(query)[0]);
    },
  );
});
