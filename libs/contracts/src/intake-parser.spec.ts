import { byId, byKey } from '@tocsin/domain';
import fc from 'fast-check';
import { namesInIntakeRecord, parseIntakeRecord } from './intake-parser';
import { parsePatch } from './patch-parser';
import { isProblem, orProblem } from './problem';
import { parseTrigger, parseUpsert } from './request-parser';
import { batchItemSchema, triggerRequestSchema } from './request.schemas';
import { parseSchedule } from './schedule-parser';
import { damaged, jsonText, RUNS, space } from './testing/json-text';

const caller = 'shop';
const triggerId = `trg_${'0'.repeat(28)}`;
const trigger = { callbackUrl: 'https://shop.example/hook', delaySeconds: 60, payload: [1] };
const schedule = { kafka: { topic: 't' }, cron: '@daily', timezone: 'Asia/Tokyo', payload: [1] };
const json = (value) => Buffer.from(typeof value === 'string' ? value : JSON.stringify(value));
const read = (value, bound?) => orProblem(() => parseIntakeRecord(json(value), bound));
const parse = (fields, bound?) => read({ caller, ...fields }, bound);

const patch = parsePatch(json({ payload: 1 }));
const RECORDS = [
  [{ type: 'register', ...trigger }, { request: parseTrigger(json(trigger)) }],
  [
    { type: 'upsert', key: 'k', idempotencyKey: 'i', ...trigger },
    { request: parseUpsert('k', json(trigger), 'i') },
  ],
  [
    { type: 'update', triggerId, payload: 1 },
    { ref: byId(triggerId), patch },
  ],
  [
    { type: 'update', key: 'k', idempotencyKey: 'i', payload: 1 },
    { ref: byKey('k'), patch },
  ],
  [
    { type: 'cancel', triggerId },
    { ref: byId(triggerId), purge: false },
  ],
  [
    { type: 'cancel', key: 'k', purge: true },
    { ref: byKey('k'), purge: true },
  ],
  [
    { type: 'cancel', tag: 't', idempotencyKey: 'i' },
    { type: 'cancelTag', tag: 't' },
  ],
  [
    { type: 'schedule', name: 'user:42/digest', idempotencyKey: 'i', ...schedule },
    { request: parseSchedule('user:42/digest', json(schedule)) },
  ],
  [{ type: 'unschedule', name: 'user:42/digest', traceparent: 'any' }, { name: 'user:42/digest' }],
];

describe.each(RECORDS)('the record %j', (record, parts) => {
  const expected = { type: record.type, caller, ...parts };

  it('is read as HTTP would read it', () => {
    expect(parse(record)).toEqual(expected);
  });

  it('may have a byte order mark, indents and a line break at its end', () => {
    expect(
      read(
        `\ufeff${JSON.stringify({ ...record, caller }, null, 1).replace(/\[\s+1\s+]/, '[1]')}\r\n`,
      ),
    ).toEqual(expected);
  });

  it('may have the empty fields of every other type', () => {
    const names = [...Object.keys(batchItemSchema.shape), 'triggerId', 'tag', 'cron'];
    const nulls = Object.fromEntries(names.map((name) => [name, null]));
    expect(parse({ ...nulls, purge: false, ...record })).toEqual(expected);
  });

  it('needs no caller on a bound topic, and may name no other', () => {
    expect([read(record, caller), parse(record, caller)]).toEqual([expected, expected]);
    expect(parse(record, 'bank')).toMatchObject({ code: 'forbidden', field: 'caller' });
    expect(read(record)).toMatchObject({ code: 'missing_field', field: 'caller' });
  });
});

it.each([
  [{}, 'missing_field', 'type', 'register, upsert'],
  [{ type: 'Register' }, 'invalid_field', 'type', 'register, upsert'],
  [{ Type: 'cancel' }, 'unknown_field', 'Type', 'is type'],
  [{ type: 'schedule', ...schedule }, 'missing_field', 'name', 'Name the schedule'],
  [
    { type: 'schedule', ...schedule, name: 'a', cron: '0 0 30 2 *' },
    'invalid_cron',
    'cron',
    'never',
  ],
  [{ type: 'schedule', ...trigger, name: 'a' }, 'unknown_field', 'delaySeconds', 'everySeconds'],
  [{ type: 'unschedule', key: 'a' }, 'conflicting_fields', 'key', 'by name'],
  [{ type: 'unschedule', name: 'a', cron: '@daily' }, 'conflicting_fields', 'cron', 'Leave'],
  [{ type: 'register', ...trigger, cron: '@daily' }, 'conflicting_fields', 'cron', 'Leave'],
  [{ type: 'cancel', name: 'a' }, 'conflicting_fields', 'name', 'by key'],
  [{ type: 'cancel', key: 'k', caller: 'a:b' }, 'invalid_field', 'caller', 'letters'],
  [{ type: 'register', ...trigger, precise: 1 }, 'invalid_field', 'precise', 'true or false'],
  [{ type: 'register', ...trigger, tag: 't' }, 'conflicting_fields', 'tag', 'tags, an array'],
  [{ type: 'register', ...trigger, triggerId }, 'conflicting_fields', 'triggerId', 'with key'],
  [{ type: 'register', ...trigger, purge: true }, 'conflicting_fields', 'purge', 'Leave'],
  [{ type: 'upsert', ...trigger }, 'missing_field', 'key', 'upsert'],
  [{ type: 'update', priority: 1 }, 'missing_field', 'key', 'triggerId or key'],
  [{ type: 'update', key: 'k' }, 'missing_field', undefined, 'nothing to change'],
  [{ type: 'update', key: 'k', queue: 'q' }, 'unchangeable_field', 'queue', 'cannot be changed'],
  [{ type: 'update', key: 'k', triggerId }, 'conflicting_fields', 'key', 'only one'],
  [{ type: 'cancel' }, 'missing_field', 'key', 'triggerId, key or tag'],
  [{ type: 'cancel', id: triggerId }, 'unknown_field', 'id', 'nearest'],
  [{ type: 'cancel', triggerId: 'trg_1' }, 'invalid_field', 'triggerId', '28'],
  [{ type: 'cancel', key: 7 }, 'invalid_field', 'key', 'in quotes'],
  [{ type: 'cancel', key: 'k', tag: 't' }, 'conflicting_fields', 'tag', 'only one'],
  [{ type: 'cancel', triggerId, tag: 't' }, 'conflicting_fields', 'tag', 'only one'],
  [{ type: 'cancel', tags: ['t'] }, 'conflicting_fields', 'tags', 'one in tag'],
  [{ type: 'cancel', tag: 't', purge: true }, 'conflicting_fields', 'purge', 'by its triggerId'],
  [{ type: 'cancel', key: 'k', payload: 0 }, 'conflicting_fields', 'payload', 'Leave'],
  [{ type: 'cancel', key: 'k', delaySeconds: 5 }, 'conflicting_fields', 'delaySeconds', 'Leave'],
])('refuses case %#, naming the field and the fix', (fields, code, field, fix) => {
  const problem = parse(fields);
  expect([problem.code, problem.field]).toEqual([code, field]);
  expect(problem.detail).toContain(fix);
});

it('says what is wrong with JSON that was serialised twice', () => {
  expect(read(JSON.stringify('{"type":"cancel"}')).detail).toContain('a string that holds one');
});

it('gives what HTTP gives for any value of any field', () => {
  const names = Object.keys(triggerRequestSchema.shape);
  fc.assert(
    fc.property(fc.constantFrom(...names), jsonText, (name, value) => {
      const members = `${JSON.stringify({ ...trigger, [name]: undefined }).slice(1, -1)},"${name}":${value}`;
      const overKafka = read(`{${members},"type":"register"}`, caller);
      expect(overKafka.request ?? overKafka).toEqual(
        orProblem(() => parseTrigger(json(`{${members}}`))),
      );
    }),
    { ...RUNS, numRuns: 1000 },
  );
});

it("keeps a payload's bytes, wherever it stands", () => {
  const types = fc.constantFrom('register', 'upsert', 'update');
  fc.assert(
    fc.property(types, jsonText, space, fc.nat(4), (type, payload, gap, position) => {
      const members = [
        `"type":"${type}"`,
        '"key":"payload"',
        '"kafka":{"topic":"t"}',
        '"delaySeconds":1',
      ];
      members.splice(position, 0, `"payload":${gap}${payload}${gap}`);
      const { request, patch } = read(`{${members.join()}}${gap}`, caller);
      expect((request?.delivery ?? patch).payload.toString()).toBe(payload);
    }),
    { ...RUNS, numRuns: 500 },
  );
});

it('answers damaged records and noise with a request or a problem, and never fails', () => {
  const valid = fc.constantFrom(
    ...RECORDS.map(([record]) => JSON.stringify({ caller, ...record })),
  );
  const bytes = fc
    .oneof(damaged(damaged(valid)), jsonText, fc.uint8Array())
    .map((each) => Buffer.from(each));
  fc.assert(
    fc.property(bytes, (value) => {
      const result = orProblem(() => parseIntakeRecord(value));
      const names = namesInIntakeRecord(value);
      expect(isProblem(result) || names.caller === result.caller).toBe(true);
    }),
    RUNS,
  );
});

it.each([
  [
    `{"caller":"shop","colour":[1],"key":"k","triggerId":"${triggerId}"}`,
    { caller, key: 'k', triggerId },
  ],
  ['{"caller":"shop","key":"k","payload":{"cut', { caller, key: 'k' }],
  ['{"payload":{"caller":"bank"},"caller":["shop"],"key":7,"triggerId":"x"}', {}],
  ['{"type":"schedule","name":"a/b","cron":7}', { name: 'a/b' }],
  ['garbage', {}],
])('finds the valid names in %s', (text, names) => {
  expect(namesInIntakeRecord(json(text))).toEqual(names);
});
