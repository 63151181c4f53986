import { readFileSync } from 'node:fs';
import { byKey, MAX_EVENT_BYTES_PER_ENTRY, SAME_TARGET } from '@tocsin/domain';
import {
  aRegistration,
  aResult,
  aTopicTarget,
  cancelled,
  cancelOf,
  cancelRequested,
  cancelTag,
  deadLettered,
  deleteOf,
  delivered,
  digest,
  EXAMPLE_TARGETS,
  fired,
  given,
  NOW,
  putOf,
  registered,
  released,
  retried,
  subject,
  triggerId,
  updateOf,
} from '@tocsin/domain/testing';
import { OperatorError } from '@tocsin/system';
import { Type } from 'avsc';
import { FormatTooOldError } from './avro/codec';
import { schemaFingerprintOf } from './avro/fingerprint';
import { controlFormat } from './control-record';
import { recordFormat } from './history-record';
import { decodeInboxFrame, fitsFormat, inboxFormat } from './inbox-frames';
import { claimFormat, decodeJournalRecord, eventFormat, pageFormat } from './journal-records';
import { rowCodec } from './row-codec';
import { ClusterFormat, FORMAT_VERSIONS, NEWEST_FORMAT } from './versions';

const place = {
  epoch: 7,
  sequence: 3,
  at: NOW,
  restoreFrom: 2,
  inbox: { offset: 2 ** 40, index: 5 },
};
const head = { ...place, eventTypes: ['TriggerFired'] };
const topicDelivery = { ...fired().delivery, target: aTopicTarget({ key: 'k' }) };
const registration = aRegistration({ key: '🔑', tags: ['a', 'b'], delivery: topicDelivery });
const source = { topic: 'requests', partition: 1, offset: 2 ** 40 };
const [{ job }] = given().when(cancelTag('a')).events;
const cron = {
  recurrence: { type: 'Cron', expression: '0 * * * *', timezone: 'UTC', dialect: null },
  maxRuns: 2,
};
const [{ schedule }, firstRun] = given().when(putOf(cron)).events;
const backfill = { type: 'BackfillSchedule', ...digest, jobId: 'j', range: { from: 1, to: NOW } };
const [backfillJob, deleteJob] = [backfill, deleteOf()].map((input) =>
  given().after(putOf()).when(input).events.at(-1),
);
const history = [
  registered({ fireAt: -62_135_596_800_000, idempotency: { key: 'ключ', fingerprint: 'f' } }),
  { type: 'TriggerAliased', triggerId: 'trg_alias', originalId: triggerId },
  {
    type: 'TriggerRejected',
    triggerId: 'trg_no',
    caller: 'shop',
    fireAt: NOW,
    key: 'k',
    reason: 'key_in_use',
    holderId: triggerId,
  },
  { type: 'TriggerExpired', ...subject, failure: aResult(500) },
  { type: 'WriterAdvanced', writerId: 'w', sequence: 2 ** 40 },
  { type: 'SourceAdvanced', ...source, appendedAt: NOW, remadeAfter: null },
  { type: 'TriggerRegistered', triggerId: 'trg_keyed', registration, jobsBefore: 4 },
  ...['JobStarted', 'JobAdvanced', 'JobEnded'].map((type) => ({ type, job })),
  { type: 'ScheduleDefined', schedule: { ...schedule, type: undefined } },
  { type: 'ScheduleAdvanced', ...digest, progress: { ...schedule.progress, spent: [NOW] } },
  { type: 'ScheduleDeleted', ...digest, name: 'gone', doneThrough: NOW, goneAt: null },
  ...[firstRun, backfillJob, deleteJob],
  ...[fired(), retried(), released(), cancelRequested, deadLettered, delivered, cancelled],
];
const rows = [...given(...history).rows.values()];
const events = [
  ...history,
  { type: 'RowImported', row: rows[0] },
  { type: 'RowForgotten', key: 'k' },
  {
    type: 'TriggerUpdated',
    triggerId,
    registration,
    jobsBefore: 4,
    nextAttemptAt: null,
    isReplacement: true,
  },
  { type: 'ReservationChanged', reservation: { ...rows[1], type: undefined } },
  { type: 'TriggerReplayed', triggerId, registration, jobsBefore: 4, bulkReplay: null },
  { type: 'TriggerPurged', ...subject },
  { type: 'RequestRefused', ...source, ...subject, name: null, reason: 'not_updatable' },
];
const entries = [
  { type: 'RegisterTrigger', triggerId, registration: aRegistration() },
  { type: 'UpsertTrigger', triggerId, registration },
  updateOf({ fireAt: NOW, priority: 0, payload: Buffer.from('null'), target: aTopicTarget() }),
  updateOf({ target: { ...SAME_TARGET, method: 'PUT', headers: [] } }),
  { ...cancelOf(), ref: byKey('k') },
  cancelTag('a'),
  { type: 'ReplayTrigger', caller: 'shop', triggerId, notBefore: NOW, bulkReplay: null },
  { type: 'RecordAttempt', triggerId, lease: 1, result: aResult(429), retryAfterMs: 5 },
  { type: 'HandBack', triggerId, lease: 1, reason: 'no socket' },
  { type: 'ImportRow', row: rows[0] },
  { type: 'ImportRow', row: schedule },
  ...[putOf(), deleteOf(), backfill, { type: 'PauseSchedule', ...digest }],
  { type: 'ResumeSchedule', ...digest, acceptedAt: NOW },
  { type: 'RunSchedule', ...digest, acceptedAt: NOW, triggerId, idempotencyKey: null },
].map((input, sequence) => ({
  sequence,
  input,
  origin: sequence % 2 ? { ...source, appendedAt: NOW } : null,
}));

function encode(format, head, items, version = NEWEST_FORMAT) {
  const list = format.newItems(version);
  for (const item of items) list.add(item);
  return format.encodeFrame(head, list);
}

it.each(FORMAT_VERSIONS)('reads back every kind of event, input and row in format %d', (format) => {
  const frame = decodeJournalRecord(encode(eventFormat, head, events, format));
  expect({ ...frame, events: frame.events() }).toEqual({
    type: 'EventFrame',
    format,
    ...head,
    events,
  });
  expect(decodeInboxFrame(encode(inboxFormat, { writerId: 'w' }, entries, format))).toEqual({
    format,
    writerId: 'w',
    entries,
  });
});

it.each(FORMAT_VERSIONS)('fills a page of format %d from rows of any format', (format) => {
  const copied = pageFormat.newItems(format);
  rows.forEach((row, index) =>
    rowCodec.addToPage(
      copied,
      rowCodec.encode(row, FORMAT_VERSIONS[index % FORMAT_VERSIONS.length]),
    ),
  );
  const page = decodeJournalRecord(
    pageFormat.encodeFrame({ ...place, restorePoints: null }, copied),
  );
  expect(page.rows()).toEqual(rows);
});

it.each([0, 1, 2047, 2048, 300_000])('keeps a payload of %d bytes', (length) => {
  const event = {
    ...fired(),
    delivery: { ...fired().delivery, payload: Buffer.alloc(length, 0xff) },
  };
  const [first, second] = decodeJournalRecord(encode(eventFormat, head, [event, event])).events();
  expect(
    [first, second].map(({ delivery }) => delivery.payload.equals(event.delivery.payload)),
  ).toEqual([true, true]);
});

it("keeps the largest event of a job's page within its bound", () => {
  const events = eventFormat.newItems(NEWEST_FORMAT);
  events.add({
    ...cancelled,
    triggerId: 't'.repeat(32),
    caller: 'c'.repeat(64),
    key: '🔑'.repeat(200),
  });
  expect(events.bytes).toBeLessThan(MAX_EVENT_BYTES_PER_ENTRY);
});

it('keeps rows apart that are encoded side by side, whatever their size', () => {
  const large = [10, 70_000, 10, 200_000, 30_000, 30_000, 30_000].map((length, index) =>
    Buffer.alloc(length, index),
  );
  const encoded = large.map((payload) =>
    rowCodec.encode(
      {
        ...rows[0],
        registration: aRegistration({ delivery: { ...fired().delivery, payload } }),
      },
      NEWEST_FORMAT,
    ),
  );
  expect(
    encoded.map((bytes, index) =>
      rowCodec.decode(bytes).registration.delivery.payload.equals(large[index]),
    ),
  ).not.toContain(false);
});

it('writes plain Avro, which a reader with only the schema files understands', () => {
  const readSchema = (file) => JSON.parse(readFileSync(`schemas/v1/${file}.avsc`, 'utf8'));
  const options = { registry: {}, wrapUnions: true };
  for (const file of ['common', 'rows', 'events']) {
    for (const schema of readSchema(file)) Type.forSchema(schema, options);
  }
  const plain = Type.forSchema(readSchema('event-frame'), options);
  const bytes = encode(eventFormat, head, [cancelRequested], 1);
  expect(bytes.subarray(2, 10)).toEqual(schemaFingerprintOf(plain));
  expect(plain.fromBuffer(bytes.subarray(10))).toEqual({
    ...head,
    events: [{ 'tocsin.TriggerCancelRequested': { triggerId, purge: false } }],
  });
});

it("computes Avro's fingerprint", () => {
  expect(schemaFingerprintOf(Type.forSchema('null')).readBigInt64LE()).toBe(7195948357588979594n);
});

it('keeps the schemas of stored format 1 as they are: a change needs a new version beside them', () => {
  const formats = [inboxFormat, claimFormat, eventFormat, pageFormat, controlFormat, recordFormat];
  expect(formats.map((format) => format.headerIn(1).toString('hex'))).toMatchInlineSnapshot(`
   [
     "c301f70d193a75dbfd12",
     "c3010aaa71156099d4da",
     "c3012601591161b28c8d",
     "c301703e5002c4233fbd",
     "c3011915d4d14bcd57d6",
     "c30188a8545d70c84bb4",
   ]
  `);
});

describe.each([decodeInboxFrame, decodeJournalRecord])('%p', (decode) => {
  it.each(['', 'hello', '{"type":"register","caller":"dev"}'])(
    'passes over the stray %j',
    (text) => {
      expect(decode(Buffer.from(text))).toBeUndefined();
    },
  );

  it("refuses to pass over a later release's record", () => {
    expect(() => decode(Buffer.from('c3010123456789abcdef00', 'hex'))).toThrow(OperatorError);
  });
});

it.each(Object.values(EXAMPLE_TARGETS))(
  'has a schema for a $type, and for a change to one',
  (target) => {
    const registration = aRegistration({ delivery: { ...topicDelivery, target } });
    const change = updateOf({ target: target.type === 'Webhook' ? SAME_TARGET : target });
    const written = [{ type: 'RegisterTrigger', triggerId, registration }, change].map((input) => ({
      sequence: 0,
      input,
      origin: null,
    }));
    expect(decodeInboxFrame(encode(inboxFormat, { writerId: 'w' }, written)).entries).toEqual(
      written,
    );
  },
);

describe('format 1', () => {
  const header = { name: 'a', value: 'sealed', isBinary: false };
  const registerOf = (delivery, fields = {}) => ({
    type: 'RegisterTrigger',
    triggerId,
    registration: aRegistration({ delivery: { ...topicDelivery, ...delivery }, ...fields }),
  });

  it.each([
    ['a text payload', registerOf({ payloadType: 'text' })],
    ['a binary payload', registerOf({ payloadType: 'binary' })],
    [
      'a change to a binary payload',
      updateOf({ payload: Buffer.from([0]), payloadType: 'binary' }),
    ],
    ['a binary key', registerOf({ target: aTopicTarget({ key: Buffer.from('k') }) })],
    ['a list of headers', registerOf({ target: aTopicTarget({ hasHeaderList: true }) })],
    ['a partition', registerOf({ target: aTopicTarget({ partition: 0 }) })],
    ['a partitioner', registerOf({ target: aTopicTarget({ partitioner: 'crc32' }) })],
    [
      'a null header',
      registerOf({ target: aTopicTarget({ headers: [{ ...header, value: null }] }) }),
    ],
    [
      'a binary header',
      registerOf({ target: aTopicTarget({ headers: [{ ...header, isBinary: true }] }) }),
    ],
  ])('refuses %s, which format 2 holds', (_, input) => {
    const entry = { sequence: 0, input, origin: null };
    expect([fitsFormat(input, 1), fitsFormat(input, 2)]).toEqual([false, true]);
    const list = inboxFormat.newItems(1);
    expect(() => list.add(entry)).toThrow(FormatTooOldError);
    expect([list.count, list.bytes]).toEqual([0, 0]);
    const frame = decodeInboxFrame(encode(inboxFormat, { writerId: 'w' }, [entry], 2));
    expect(frame.entries).toEqual([entry]);
  });

  it('leaves out a tracestate, since the release accepted requests that had one', () => {
    const input = registerOf({}, { tracestate: 'vendor=1' });
    const tracestateIn = (format) => {
      const bytes = encode(
        inboxFormat,
        { writerId: 'w' },
        [{ sequence: 0, input, origin: null }],
        format,
      );
      return decodeInboxFrame(bytes).entries[0].input.registration.tracestate;
    };
    expect([fitsFormat(input, 1), tracestateIn(1), tracestateIn(2)]).toEqual([
      true,
      null,
      'vendor=1',
    ]);
  });
});

it("never lowers a cluster's format, and stops at one that it does not know", () => {
  const format = new ClusterFormat();
  format.raiseTo(2);
  format.raiseTo(1);
  expect(format.version).toBe(2);
  expect(() => format.raiseTo(NEWEST_FORMAT + 1)).toThrow('Run the release that raised it');
});
