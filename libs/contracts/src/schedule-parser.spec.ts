import fc from 'fast-check';
import { previewCron } from './cron-parser';
import { orProblem } from './problem';
import { parseTrigger } from './request-parser';
import { inheritedSchema } from './request.schemas';
import {
  expectNoFields,
  parseBackfill,
  parseSchedule,
  parseScheduleBatch,
} from './schedule-parser';
import { damaged, jsonText, RUNS } from './testing/json-text';

const NOW = Date.UTC(2027, 0, 1);
const target = { callbackUrl: 'https://shop.example/hook' };
const base = { ...target, cron: '0 7 * * MON-FRI' };
const json = (value) => Buffer.from(typeof value === 'string' ? value : JSON.stringify(value));
const parse = (fields, name = 'digest') =>
  orProblem(() => parseSchedule(name, json({ ...base, ...fields })));

describe('a schedule', () => {
  it('has its defaults filled in', () => {
    expect(parse({ key: null, fireAt: null, precise: null })).toMatchObject({
      name: 'digest',
      recurrence: { type: 'Cron', expression: base.cron, timezone: 'UTC', dialect: null },
      ...{ startAt: null, endAt: null, maxRuns: null, overlap: 'allow', catchUp: 'latest' },
    });
  });

  it('takes an interval, with UTC written out', () => {
    const { recurrence } = parse({ cron: null, everySeconds: 1.5, timezone: 'UTC' });
    expect(recurrence).toEqual({ type: 'Interval', everyMs: 1500 });
  });

  it.each([
    ['2027-01-01 07:59:59.999999+00', '2027-01-01T07:59:59.999Z'],
    ['9999-12-31T23:59:59-05:00', '9999-12-31T23:59:59.999Z'],
  ])('that ends at %s has no slot after %s', (endAt, last) => {
    expect(parse({ endAt }).endAt).toBe(Date.parse(last));
  });

  it.each(['user:42/digest', 'ana@shop.example', '50% off?', 'ключ', 'batch', '🔔'.repeat(200)])(
    'may be named %s',
    (name) => expect(parse({ name }, name).name).toBe(name),
  );

  it.each(['', '..', 'a\nb', '\ud800', 'x'.repeat(201)])('may not be named %j', (name) => {
    expect(parse({}, name)).toMatchObject({ code: 'invalid_field', field: 'name' });
  });

  const backwards = { startAt: '2027-01-02T00:00Z', endAt: '2027-01-01T00:00Z' };
  it.each([
    [{ cron: '0 24 * * *' }, 'invalid_cron', 'cron', 'hour field'],
    [{ cron: '0 0 30 2 *' }, 'invalid_cron', 'cron', 'never matches'],
    [{ cron: '' }, 'invalid_cron', 'cron', '5 fields'],
    [{ cron: 5 }, 'invalid_field', 'cron', 'such as'],
    [{ timezone: 'Europe/Atlantis' }, 'unknown_timezone', 'timezone', 'Europe/Atlantis'],
    [{ timeZone: 'UTC' }, 'unknown_field', 'timeZone', 'is timezone'],
    [{ cron: null }, 'missing_field', 'cron', 'everySeconds'],
    [{ everySeconds: 60 }, 'conflicting_fields', 'everySeconds', 'only one'],
    [{ cron: null, everySeconds: 0.5 }, 'invalid_field', 'everySeconds', 'from 1'],
    [
      { cron: null, everySeconds: 9, timezone: 'CET' },
      'conflicting_fields',
      'timezone',
      'use cron',
    ],
    [{ startAt: '2027-01-01T08:00' }, 'invalid_field', 'startAt', 'no offset'],
    [{ endAt: '0001-01-01T00:00:00Z' }, 'invalid_field', 'endAt', 'before 1970'],
    [backwards, 'conflicting_fields', 'endAt', 'before startAt'],
    [{ maxRuns: 0 }, 'invalid_field', 'maxRuns', 'from 1'],
    [{ overlap: 'forbid' }, 'invalid_field', 'overlap', 'allow, skip, queue'],
    [{ catchUp: true }, 'invalid_field', 'catchUp', 'latest, all, skip'],
    [{ delaySeconds: 5 }, 'unknown_field', 'delaySeconds', 'everySeconds'],
    [{ precise: true }, 'unknown_field', 'precise', 'early'],
    [{ name: 'other' }, 'conflicting_fields', 'name', 'in the path'],
    [{ headers: { Token: '***' } }, 'invalid_field', 'headers.Token', 'real value'],
  ])('is refused with %j', (fields, code, field, fix) => {
    expect(parse(fields)).toMatchObject({ status: 400, code, field });
    expect(parse(fields).detail).toContain(fix);
  });

  it('reads any value of an inherited field as a trigger does, payload bytes included', () => {
    const names = fc.constantFrom(...Object.keys(inheritedSchema.shape));
    const property = fc.property(names, jsonText, (name, value) => {
      const textOf = (fields) =>
        json(`{"${name}":${value},${JSON.stringify({ ...fields, [name]: undefined }).slice(1)}`);
      const schedule = orProblem(() => parseSchedule('a', textOf(base)).template);
      const trigger = orProblem(() => parseTrigger(textOf({ ...target, delaySeconds: 1 })));
      expect(trigger).toMatchObject(schedule);
    });
    fc.assert(property, { ...RUNS, numRuns: 400 });
  });

  it('is a request or a 400 however it is damaged', () => {
    const valid = JSON.stringify({ ...base, timezone: 'Europe/Paris', endAt: '2030-01-01T00:00Z' });
    const property = fc.property(damaged(damaged(fc.constant(valid))), (text) => {
      const result = orProblem(() => parseSchedule('a', json(text)));
      expect(result.name ?? Math.floor(result.status / 100)).toBe('name' in result ? 'a' : 4);
    });
    fc.assert(property, { ...RUNS, numRuns: 400 });
  });
});

describe('a batch of schedules', () => {
  it('fails item by item', () => {
    const schedules = [{ ...base, name: 'digest' }, base, 7, { ...base, name: 'b', cron: '*' }];
    expect(parseScheduleBatch(json({ schedules }))).toMatchObject([
      parse({}),
      { code: 'missing_field', field: 'name' },
      { code: 'invalid_field' },
      { code: 'invalid_cron' },
    ]);
  });

  it.each([
    [{ schedule: [] }, 'The nearest known name is schedules'],
    [{ schedules: Array(1001).fill({}) }, 'schedules may hold at most 1000'],
  ])('fails whole in case %#', (body, detail) => {
    expect(() => parseScheduleBatch(json(body))).toThrow(detail);
  });
});

it.each([
  [
    { from: '2026-12-31T01:00+01:00', to: '2027-01-01T00:00Z' },
    { from: NOW - 86_400_000, to: NOW },
  ],
  [{ from: '2026-01-01T00:00Z' }, { code: 'missing_field', field: 'to' }],
  [
    { from: '2026-01-02T00:00Z', to: '2026-01-01T00:00Z' },
    { status: 400, field: 'to' },
  ],
  [
    { from: '2028-01-01T00:00Z', to: '2029-01-01T00:00Z' },
    { status: 400, field: 'from' },
  ],
])('reads the backfill %j', (body, expected) => {
  expect(orProblem(() => parseBackfill(json(body), NOW))).toMatchObject(expected);
});

it('lets a call with no fields have an empty body of any spelling, and no other', () => {
  for (const body of [undefined, ...['', ' {}\n', 'null'].map(json)]) expectNoFields(body);
  expect(() => expectNoFields(json({ until: 1 }))).toThrow('until is not known');
});

describe('a preview', () => {
  const preview = (fields) => previewCron(json(fields), NOW).catch(({ problem }) => problem);

  it('gives five runs after now, in UTC', async () => {
    expect((await preview({ cron: '@daily' })).runs).toEqual(
      [2, 3, 4, 5, 6].map((day) => `2027-01-0${day}T00:00:00.000Z`),
    );
  });

  it.each([
    ['2027-01-01T07:59:59.9999Z', ['2027-01-01T08:00:00.000Z']],
    ['2027-01-01T08:00:00Z', ['2027-01-02T08:00:00.000Z']],
    ['9999-12-31T09:00:00Z', []],
  ])('is strictly after %s', async (after, runs) => {
    const fields = { cron: '0 9 * * *', timezone: 'Europe/Paris', count: 1 };
    expect(await preview({ ...fields, after })).toEqual({ runs });
  });

  it('has a limit, and lets other work go on meanwhile', async () => {
    const other = jest.fn();
    setImmediate(other);
    expect((await preview({ cron: '* * * * *', count: 1000 })).runs).toHaveLength(1000);
    expect(other).toHaveBeenCalled();
    expect(await preview({ cron: '* * * * *', count: 1001 })).toMatchObject({ field: 'count' });
  });
});
