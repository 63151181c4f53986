import { newTrigger } from '@tocsin/domain';
import { aRegistration } from '@tocsin/domain/testing';
import { inHeaderTerms, parseHeaderRequest } from './header-parser';
import { parsePatch } from './patch-parser';
import { orProblem } from './problem';
import { parseTrigger } from './request-parser';
import { parseSchedule } from './schedule-parser';
import { renderTrigger } from './trigger-view';

const json = (value) => Buffer.from(JSON.stringify(value));
const hook = { callbackUrl: 'https://a.example' };
const to = (fields) => ({ kafka: { topic: 'orders', ...fields } });
const parse = (fields) => orProblem(() => parseTrigger(json({ delaySeconds: 1, ...fields })));

it.each(['+//+AA==', '+//+AA', '-__-AA', '+//+\r\nAA==\n'])('decodes %j', (payloadBase64) => {
  const { payload } = parse({ ...hook, payload: null, payloadBase64 }).delivery;
  expect(payload).toEqual(Buffer.from([0xfb, 0xff, 0xfe, 0]));
});

it('does not count a payload towards the size of the fields', () => {
  expect(parse({ ...hook, payloadText: '\n'.repeat(65_536) }).delivery.payload).toHaveLength(
    65_536,
  );
});

it.each([
  ...['a', 'a b=', 'YQ=', 'YQ==YQ==', '***'].map((payloadBase64) => [
    { ...hook, payloadBase64 },
    'payloadBase64',
  ]),
  [{ ...hook, payload: 1, payloadText: '' }, 'payloadText'],
  [{ ...hook, payloadText: '\ud800' }, 'payloadText'],
  [{ ...hook, payloadText: '', method: 'GET' }, 'payloadText'],
  [{ ...hook, payloadText: '', bodyFormat: 'envelope' }, 'bodyFormat'],
  [to({ key: '', keyBase64: '' }), 'kafka.keyBase64'],
  [to({ partition: 0, partitioner: 'crc32' }), 'kafka.partitioner'],
  [to({ headers: [{ value: 'a' }] }), 'kafka.headers[0].name'],
  [to({ headers: [{ name: 'a', vale: 'a' }] }), 'kafka.headers[0].vale'],
  [to({ headers: [{ name: 'a', valueBase64: '!' }] }), 'kafka.headers[0].valueBase64'],
  [to({ headers: [{ name: 'a', value: '', valueBase64: '' }] }), 'kafka.headers[0].valueBase64'],
  [to({ headers: Array(201).fill({ name: 'a' }) }), 'kafka.headers'],
])('refuses request %# and names the field', (fields, field) => {
  expect(parse(fields)).toMatchObject({ status: 400, field });
});

it('reads back in the fields that were given, without copies of our own headers', () => {
  const headers = [
    { name: 'a', valueBase64: 'AA' },
    { name: 'X-Trigger-Id', value: '1' },
    { name: 'a' },
  ];
  const { delivery } = parse({
    ...to({ keyBase64: '_w', partition: 0, headers }),
    payloadBase64: '',
  });
  const view = JSON.parse(renderTrigger(newTrigger('trg_1', aRegistration({ delivery }))));
  expect(view.payloadBase64).toBe('');
  expect(view.kafka).toEqual({
    topic: 'orders',
    key: null,
    keyBase64: '/w==',
    partition: 0,
    headers: { a: '***' },
    headerList: [
      { name: 'a', valueBase64: '***' },
      { name: 'a', value: null },
    ],
  });
});

it('warns of likely mistakes in a trigger, a change and a schedule', () => {
  const codesOf = ({ warnings }) => warnings?.map(({ code }) => code);
  const xml = { ...hook, bodyFormat: 'raw', headers: { 'Content-Type': 'application/soap+xml' } };
  expect(
    [
      parse({ ...xml, payload: '<a/>' }),
      parse({ ...xml, payloadText: '"a"' }),
      parsePatch(json({ fireAt: '0001-01-01T00:00:00Z' })),
      parseSchedule('a', json({ everySeconds: 9, callbackUrl: 'https://a.example/?c=#fff' })),
    ].map(codesOf),
  ).toEqual([['payload_sent_as_json'], undefined, ['fire_at_unset'], ['url_fragment_not_sent']]);
});

it.each([
  ['application/x-www-form-urlencoded', 'raw', true],
  ['text/csv', 'raw', true],
  ['text/plain', 'envelope', false],
  ['application/json', 'raw', false],
])('warns of a string that is sent as %s and %s: %s', (type, bodyFormat, warns) => {
  const { warnings } = parse({
    ...hook,
    bodyFormat,
    headers: { 'content-type': type },
    payload: 'a',
  });
  expect(warnings?.[0].detail.includes('payloadText') ?? false).toBe(warns);
});

it.each([
  ['/?color=#fff&x=1', 'url_fragment_not_sent'],
  ['/a/../b', 'url_path_rewritten'],
  ['/a/%2E', 'url_path_rewritten'],
  ['/.well-known/a..b/...?c=/../', undefined],
  ["/?q=O'Brien", undefined],
])('gives a URL that ends in %s the warning %s', (end, code) => {
  expect(parse({ ...hook, callbackUrl: `https://a.example${end}` }).warnings?.[0].code).toBe(code);
});

describe('a request in headers', () => {
  const parseHeaders = (...pairs) => {
    const headers = pairs.map((pair) => {
      const [name, value] = pair.split('=');
      return { name: `tocsin-${name}`, value: value === undefined ? null : Buffer.from(value) };
    });
    return orProblem(() => parseHeaderRequest({ value: null, headers }, 'shop'));
  };

  it.each([
    ['30s', 30_000],
    ['PT1M0.5S', 60_500],
    ['P1DT1H', 90_000_000],
  ])('takes its last delay, %s', (delay, delayMs) => {
    expect(parseHeaders('topic=a', 'delay=1s', `delay=${delay}`).request.timing).toEqual({
      delayMs,
    });
  });

  it.each([
    ...['delay=30', 'delay=-1s', 'delay=P1M', 'delay=PT', 'delay=9999d', 'delay'].map((delay) => [
      ['topic=a', delay],
      'delay',
    ]),
    [['topic=a'], 'delay'],
    [['delay=1s'], 'topic'],
    [['topic=a b', 'delay=1s'], 'topic'],
    [['topic=a', 'at=noon'], 'at'],
    [['topic=a', 'dealy=1s'], 'dealy'],
    [['cancel=k', 'topic=a'], 'topic'],
    ...['at=2027-01-01T00:00Z', 'partition=-1', 'partitioner=fnv', 'key=', 'caller=bank'].map(
      (pair) => [['topic=a', 'delay=1s', pair], pair.split('=')[0]],
    ),
  ])('is refused with %j, naming tocsin-%s', (pairs, name) => {
    const field = `tocsin-${name}`;
    expect(inHeaderTerms(parseHeaders(...pairs))).toMatchObject({
      field,
      detail: expect.stringContaining(field),
    });
  });
});
