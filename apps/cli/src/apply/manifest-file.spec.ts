import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { linesOf, withoutSecrets } from './diff';
import { ManifestFile } from './manifest-file';

const directory = mkdtempSync(join(tmpdir(), 'tocsin-apply-'));
afterAll(() => rmSync(directory, { recursive: true }));
const name = join(directory, 'tocsin.yaml');
const read = (text) => new ManifestFile(name, text);

const FILE = `owner: team
callers:
  shop:
    schedules:
      daily.report:
        cron: '0 7 * * *'
        tags:
          - a
          - b
`;

it.each([
  ['CRLF', FILE.replaceAll('\n', '\r\n')],
  ['a byte order mark', `\uFEFF${FILE}`],
  ['a document marker and comments', `# ours\n---\n${FILE.replace('team', 'team # us')}`],
  ['the form of JSON', read(FILE).request({})],
])('reads a file with %s as it reads a plain one', (_, text) => {
  expect(read(text).request({})).toBe(read(FILE).request({}));
});

it('keeps the digits of a long number, takes `no` for text, and follows merges', () => {
  const text = 'a: &usual { id: 9007199254740993, country: no }\nb: { <<: *usual, 7: x }';
  expect(read(text).request({ prune: true })).toBe(
    '{"a":{"id":9007199254740993,"country":"no"},"b":{"7":"x","id":9007199254740993,"country":"no"},"prune":true}',
  );
});

it('takes a secret from a file beside it', () => {
  writeFileSync(join(directory, 'key'), 'hunter2\n');
  const file = read('key: !file key');
  expect([file.request({}), [...file.secrets]]).toEqual(['{"key":"hunter2"}', ['hunter2']]);
});

it.each([
  ['a repeated name', 'owner: a\nowner: hunter2', /:2: .*unique/],
  ['a tab', 'callers:\n\tshop: hunter2', /:2: .*Tab/],
  [
    'an unset variable',
    'a: 1\nkey: !env TOCSIN_NO_SUCH_VARIABLE',
    /:2: .*TOCSIN_NO_SUCH_VARIABLE is not set/,
  ],
  ['a missing file', 'key: !file nothing', /:1: Cannot read .*nothing \(ENOENT\)/],
  ['an unknown tag', 'a: 1\nkey: !secret hunter2', /:2: .*!secret/],
  ['a cron expression that starts with a bare *', 'a: 1\ncron: */5 * * * *', /:2: .*quot/],
  ['a second document', 'a: 1\n---\nb: 2', /:2: .*one document/],
  ['a list', '- a', /:1: Expected a mapping/],
  ['a flag', 'owner: a\nprune: true', /:2: prune: This is a flag/],
])('names the line of %s, and no value', (_, text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).not.toThrow('hunter2');
});

it.each([
  ['callers.shop.schedules.daily.report.cron', 6],
  ['callers.shop.schedules.daily.report.tags[1]', 9],
  ['callers.shop.schedules.daily.report.callbackUrl', 5],
])('finds the line of %s', (field, line) => {
  expect(read(FILE).errorIn(field, 'Wrong.').message).toContain(`tocsin.yaml:${line}: `);
});

it('hides a value that came by reference, and the one that it replaces', () => {
  const fields = [
    {
      field: 'callbackUrl',
      from: 'https://shop.example/?old-token',
      to: 'https://shop.example/?new-token',
    },
    { field: 'cron', from: '@daily', to: '@hourly' },
    { field: 'payload' },
  ];
  const change = { action: 'update', caller: 'shop', kind: 'schedule', name: 'digest', fields };
  const { changes } = withoutSecrets({ changes: [change] }, new Set([fields[0].to]));
  expect(linesOf(changes[0])).toEqual([
    '~ schedule shop/digest',
    '    callbackUrl: "***" → "***"',
    '    cron: "@daily" → "@hourly"',
    '    payload: (not shown)',
  ]);
});

it.each([
  ['https://chat.example/hunter2', null, 'https://chat.example/***'],
  ['https://chat.example/?hunter2', 'https://shop.example/', 'https://chat.example/***'],
  ['https://shop.example/v1', 'https://shop.example/v2', 'https://shop.example/v1'],
])('shows a change from %s to %s as one from %s', (from, to, shown) => {
  const { changes } = withoutSecrets(
    { changes: [{ fields: [{ field: 'callbackUrl', from, to }] }] },
    new Set(),
  );
  expect(changes[0].fields).toEqual([{ field: 'callbackUrl', from: shown, to }]);
});

describe('a file as it was saved or pasted', () => {
  const clean = 'owner: a\ncallers:\n  shop:\n    note: |\n      one\n      two\n';
  const requestOf = (text) => new ManifestFile('f.yaml', text).request({});

  it.each(['\r', '\r\n'])('says the same with %j between its lines', (end) => {
    expect(requestOf(clean.replaceAll('\n', end))).toBe(requestOf(clean));
  });

  it.each([
    [`\`\`\`yaml\n${clean}\`\`\``, 'f.yaml:1: This line is Markdown'],
    [clean.replace(': ', ':\u00a0'), 'f.yaml:1: This line has a no-break space'],
  ])('is refused for what is wrong in %j', (text, reason) => {
    expect(() => requestOf(text)).toThrow(reason);
  });
});
