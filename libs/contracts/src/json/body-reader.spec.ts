import fc from 'fast-check';
import { MAX_NESTING_DEPTH } from '../limits';
import { orProblem } from '../problem';
import { damaged, jsonText, RUNS, space } from '../testing/json-text';
import { expectOneJsonValue, readBatchBody, readBody, readTriggerBody } from './body-reader';

const read = (body) => orProblem(() => readBody(Buffer.from(body), readTriggerBody));
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

const succeeds = (work) => {
  try {
    work();
    return true;
  } catch {
    return false;
  }
};

describe('the payload', () => {
  it('is the bytes that were sent, wherever it stands', () => {
    fc.assert(
      fc.property(jsonText, space, fc.nat(2), (payload, gap, position) => {
        const members = ['"é":"payload"', '"retry":{"payload":1}'];
        members.splice(position, 0, `"payload"${gap}:${gap}${payload}${gap}`);
        expect(read(`${gap}{${members.join()}}${gap}`)).toEqual({
          fields: { é: 'payload', retry: { payload: 1 } },
          payload: Buffer.from(payload),
        });
      }),
      RUNS,
    );
  });

  it('is the bytes that were sent, for each item of a batch', () => {
    fc.assert(
      fc.property(fc.array(jsonText, { maxLength: 5 }), space, (payloads, gap) => {
        const items = payloads.map((payload) => `${gap}{"payload":${payload}}${gap}`);
        const scanners = readBody(Buffer.from(`{"triggers":[${items.join()}]}`), (scanner) =>
          readBatchBody(scanner, 'triggers'),
        );
        expect(scanners.map((item) => readTriggerBody(item).payload.toString())).toEqual(payloads);
      }),
      { ...RUNS, numRuns: 500 },
    );
  });

  it('tells null from absent', () => {
    expect(read('{"payload":null}').payload).toEqual(Buffer.from('null'));
    expect(read('{}').payload).toBeNull();
  });

  it('is found under an escaped name', () => {
    expect(read('{"p\\u0061yload":1.0}')).toEqual({ fields: {}, payload: Buffer.from('1.0') });
  });

  it('may reach its limit on nesting, and not pass it', () => {
    expect(read(`{"payload":${nested(MAX_NESTING_DEPTH)}}`).payload).toBeInstanceOf(Buffer);
    expect(read(`{"payload":${nested(MAX_NESTING_DEPTH + 1)}}`).code).toBe('nested_too_deeply');
  });
});

describe('the scanner', () => {
  it('accepts exactly what JSON.parse accepts', () => {
    fc.assert(
      fc.property(damaged(jsonText), (text) => {
        const scans = succeeds(() => expectOneJsonValue(Buffer.from(text), 'payload'));
        expect(scans).toBe(succeeds(() => JSON.parse(text)));
      }),
      { ...RUNS, numRuns: 10_000 },
    );
  });

  it('reads our own fields as JSON.parse does', () => {
    fc.assert(
      fc.property(fc.json({ stringUnit: 'binary' }), (text) => {
        fc.pre(!text.includes('__proto__'));
        expect(read(`{"field":${text}}`).fields).toEqual({ field: JSON.parse(text) });
      }),
      RUNS,
    );
  });

  it('says where the syntax breaks', () => {
    expect(read('{\n  "é": 1,\n  "payload": ["é",]\n}')).toMatchObject({
      code: 'malformed_json',
      field: 'payload',
      detail: expect.stringContaining(
        "line 3, column 19, in payload: expected a value, but found ']'",
      ),
    });
  });
});

describe('a body', () => {
  it('may start with a byte order mark', () => {
    expect(read('\ufeff{"payload":1}').payload).toEqual(Buffer.from('1'));
  });

  it.each([
    ['nothing', '', 'malformed_json', undefined],
    ['a form', 'callbackUrl=x', 'malformed_json', undefined],
    ['two objects', '{}{}', 'malformed_json', undefined],
    ['an open string', '{"method":"PO', 'malformed_json', 'method'],
    ['an array', '[{}]', 'invalid_field', undefined],
    ['two payloads', '{"payload":1,"p\\u0061yload":2}', 'duplicate_field', 'payload'],
    ['a null and a value', '{"fireAt":null,"fireAt":"x"}', 'duplicate_field', 'fireAt'],
    ['a nested repeat', '{"retry":{"jitter":0,"jitter":1}}', 'duplicate_field', 'retry.jitter'],
    ['a prototype', '{"__proto__":{"method":"PUT"}}', 'unknown_field', '__proto__'],
    ['a million levels', `{"payload":${nested(1e6)}}`, 'nested_too_deeply', 'payload'],
    ['a deep field of ours', `{"retry":${nested(20_000)}}`, 'nested_too_deeply', 'retry'],
    ['a huge field of ours', `{"retry":[${'1,'.repeat(1e5)}1]}`, 'body_too_large', 'retry'],
    ['Latin-1 in the payload', Buffer.from('{"payload":"é"}', 'latin1'), 'invalid_utf8', 'payload'],
    ['Latin-1 in a field', Buffer.from('{"method":"é"}', 'latin1'), 'invalid_utf8', 'method'],
    ['UTF-16', Buffer.from('{}', 'utf16le'), 'unsupported_encoding', undefined],
    ['marked UTF-16', Buffer.from('\ufeff{}', 'utf16le'), 'unsupported_encoding', undefined],
    ['gzip', Buffer.from([0x1f, 0x8b, 8]), 'unsupported_encoding', undefined],
  ])('is refused with %s', (_name, body, code, field) => {
    const problem = read(body);
    expect([problem.code, problem.field]).toEqual([code, field]);
  });
});
