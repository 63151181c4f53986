import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { RateLimitedError } from '@tocsin/client';
import { Loader } from './loader';
import { readText } from './read-text';
import { rowsIn } from './rows-in';

const fingerprints = async (requests) => requests.map(() => null);
const directory = mkdtempSync(join(tmpdir(), 'tocsin-load-'));
afterAll(() => rmSync(directory, { recursive: true }));

async function load(contents, { encoding, runId = '', ...options } = {}) {
  const file = join(directory, 'rows');
  writeFileSync(file, contents);
  const triggers = [];
  const addMany = async (batch) => batch.map((each) => ({ ok: triggers.push(each) > 0 }));
  const loader = new Loader({ addMany, fingerprints }, runId);
  await loader.load(rowsIn(await readText(file, encoding), options).rows, () => undefined);
  const faults = loader.faults.map(({ line, error }) => `${line}: ${error}`);
  const warnings = [...loader.warnings.values()].map(
    ({ firstLine, code }) => `${firstLine}: ${code}`,
  );
  return { triggers, faults, warnings, firstRows: loader.firstRows };
}

const URL = 'https://a.example/';
const CLEAN = `callbackUrl,delaySeconds,key,payload\n${URL},1.5,café €,"{""id"": 9007199254740993}"\n`;
const ITEM = `{"callbackUrl":"${URL}","delaySeconds":1.5,"key":"café €","payload":{"id": 9007199254740993}}`;

it('keeps a payload byte for byte, under a key that later releases must give too', async () => {
  expect((await load(CLEAN)).triggers).toEqual([
    {
      callbackUrl: URL,
      delaySeconds: 1.5,
      key: 'café €',
      payload: { text: '{"id": 9007199254740993}' },
      idempotencyKey: 'load-1:piDmlH4YHYBIfdmGQO50Vn2_:1',
    },
  ]);
});

it.each(
  Object.entries({
    'a byte order mark and CRLF': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
    'bare CRs, and none at the end': CLEAN.trim().replace('\n', '\r'),
    'semicolons and a decimal comma': `sep=;\n${CLEAN.replaceAll(',', ';').replace('1.5', '1,5')}`,
    'tabs in UTF-16': Buffer.from(`\uFEFF${CLEAN.replaceAll(',', '\t')}`, 'utf16le'),
    'other header names': CLEAN.replace(/.*/, '"URL", Delay Seconds ,KEY,Payload,,'),
    'a title and blank rows': `Reminders "2027,,,\n\n${CLEAN.replace('\n', '\n,,,\n\n')} \n# end`,
    'a repeated header': CLEAN + CLEAN.split('\n')[0],
    'a comment that names columns': `# Has key, url, delaySeconds\n${CLEAN}`,
    'a row that is commented out': `${CLEAN}# ${URL},2,other,1`,
    'a header repeated in another spelling': `${CLEAN}URL,delay_seconds,Key,Payload,`,
    'JSON with no quotes around it': `url\tdelaySeconds\tkey\tpayload\n${URL}\t1.5\tcafé €\t{"id": 9007199254740993}`,
    'CSV in a Markdown fence': ['```csv', CLEAN, '```'].join('\n'),
    'JSON in a Markdown fence': ['```json', `[${ITEM}]`, '```'].join('\n'),
    'a JSON array': `[${ITEM}]`,
    'an indented JSON array': `// Rows\r\n[\r\n  ${ITEM.replaceAll(',', ',\r\n    ')}\r\n]\r\n`,
    'an indented object': ITEM.replace('{', '{\n'),
    "a batch's body": `{"triggers": [${ITEM}]}`,
    NDJSON: `\r\n{"key":"café €","payload":{"id": 9007199254740993},"delaySeconds":1.5,"queue":null,"callbackUrl":"${URL}"}`,
  }),
)('gives the same trigger, under the same idempotency key, for %s', async (_, contents) => {
  const [clean] = (await load(CLEAN)).triggers;
  expect(await load(contents)).toMatchObject({ triggers: [clean], faults: [] });
});

it('reads another encoding only when told to', async () => {
  const bytes = Buffer.from(CLEAN.replace('€', '\x80'), 'latin1');
  await expect(load(bytes)).rejects.toThrow('is not UTF-8 text');
  expect(await load(bytes, { encoding: 'windows-1252' })).toEqual(await load(CLEAN));
});

it('builds nested fields from columns', async () => {
  const header = 'topic,fire_at,tags,max attempts,payload.userId,payload.plan,precise,Notes';
  const options = { timezone: 'Asia/Tokyo', ignoreColumn: ['notes'] };
  const { triggers } = await load(`${header}\nmail,2027-01-01 09:00,a; b,2,007,,TRUE,x`, options);
  expect(triggers).toMatchObject([
    {
      kafka: { topic: 'mail' },
      fireAt: '2027-01-01T00:00:00.000Z',
      tags: ['a', 'b'],
      retry: { maxAttempts: 2 },
      payload: { text: '{"userId":"007"}' },
      precise: true,
    },
  ]);
});

it('reads text exactly, and bytes, keys, partitions and header lists', async () => {
  const { triggers, faults } = await load(
    [
      'topic,delaySeconds,Payload Text,payload_base64,kafka.keyBase64,partition,partitioner,kafka.headers',
      'mail,1," a,\r\n",,/g==,0,,"[{""name"":""a""}]"',
      'mail,1,, AP8= ,,,CRC32,',
      'mail,1,a,AP8=,,,,',
      'mail,1,,A?,,,,',
    ].join('\n'),
  );
  expect(triggers).toMatchObject([
    {
      payloadText: ' a,\r\n',
      kafka: { keyBase64: '/g==', partition: 0, headers: [{ name: 'a' }] },
    },
    { payloadBase64: 'AP8=', kafka: { partitioner: 'crc32' } },
  ]);
  expect(faults).toEqual([
    expect.stringMatching(/^5: payloadText and payloadBase64 are both given/),
    expect.stringMatching(/^6: payloadBase64 is not valid base64/),
  ]);
});

it('tells rows apart by what they say, by their copies and by the run', async () => {
  const keysOf = async (delays, options) => {
    const rows = delays.map((delay) => `${URL},${delay}`);
    const { triggers } = await load(['url,delaySeconds', ...rows].join('\n'), options);
    return triggers.map(({ idempotencyKey }) => idempotencyKey);
  };
  const [one, two, oneAgain] = await keysOf([1, 2, 1]);
  expect(new Set([one, two, oneAgain, ...(await keysOf([1], { runId: 'b' }))]).size).toBe(4);
  expect((await keysOf([3, 2, 1, 1])).slice(1)).toEqual([two, one, oneAgain]);
});

it('names the line of each bad row, past cells that span lines, and loads the rest', async () => {
  const rows = [`${URL},1,"[\r\n1]"`, `${URL},"1,500"`, `${URL},1,hi`, `${URL},1,1,2`, 'a,1', URL];
  const { triggers, faults } = await load(
    ['Title', 'url,delaySeconds,payload', ...rows].join('\r\n'),
  );
  expect(triggers).toHaveLength(1);
  expect(faults).toEqual([
    '5: delaySeconds: "1,500" can be read two ways. Write 1500 or 1.5.',
    expect.stringMatching(/^6: payload: Expected JSON/),
    expect.stringMatching(/^7: Cell 4 has no heading/),
    expect.stringMatching(/^8: callbackUrl /),
    expect.stringMatching(/^9: The trigger has no time/),
  ]);
});

it("goes on from where the caller's rate stopped it", async () => {
  const error = new RateLimitedError({ status: 429, retryAfterSeconds: 0 });
  const addMany = async (batch) => batch.map((_, at) => ({ ok: at === 0, created: true, error }));
  const loader = new Loader({ addMany, fingerprints }, '');
  await loader.load(rowsIn(`url,delaySeconds${`\n${URL},1`.repeat(3)}`, {}).rows, () => undefined);
  expect(loader.counts).toEqual({ valid: 3, created: 3, existing: 0, undecided: 0 });
});

it.each([
  ['', 'is empty'],
  ['a,b\n1,2', 'Found no header'],
  ['url,fierAt', 'The nearest is fireAt'],
  ['url,callbackUrl', 'More than one column gives callbackUrl'],
  ['url,payload,payload.id', 'More than one column gives payload'],
  [`url,key\n${URL},a\n${URL},"b\n`, 'Line 3 has a quote that is not closed'],
  [
    `url,delaySeconds,key\n${URL},1,"first\n${URL},1,second\n${URL},1,"third"`,
    'Line 2 has a quote',
  ],
  [`key;url;delaySeconds\n"a;${URL};1\r"b";${URL};1`, 'Line 2 has a quote'],
  [
    `url,delaySeconds,key,tags\n${URL},1,a,b\nurl,delaySeconds,tags,key`,
    'Line 3 is a second header',
  ],
  ['Unnamed: 0,url,fireAt', 'give --ignore-column "Unnamed: 0"'],
  ['url,fireAt,payload,owner', 'is not known. To leave it out'],
  ['url,delay', 'The nearest is delaySeconds'],
  ['# Rows\n[\n  {"delaySeconds": 1}\n  {}\n]', 'The file is not valid JSON at line 4'],
])('refuses the whole of %j', async (contents, reason) => {
  await expect(load(contents)).rejects.toThrow(reason);
});

/** A file of one row, which has a target, a time and this cell. */
const withCell = (column, cell, delimiter = ',') =>
  [
    ['url', 'delaySeconds', column],
    [URL, 1, cell],
  ]
    .map((cells) => cells.join(delimiter))
    .join('\n');
const BACKOFF = 'retry.backoffSeconds';

it.each([
  [withCell('tags', '"{trials,eu}"'), { tags: ['trials', 'eu'] }],
  [withCell('tags', String.raw`"{""a, b"",""c\""d"",it's}"`), { tags: ['a, b', 'c"d', "it's"] }],
  [withCell('tags', '{}'), { tags: [] }],
  [withCell('tags', `"['a', 'b c']"`), { tags: ['a', 'b c'] }],
  [withCell('tags', '{a};{b}'), { tags: ['{a}', '{b}'] }],
  [withCell('precise', 't'), { precise: true }],
  [withCell('precise', 'f'), { precise: false }],
  [withCell(BACKOFF, '"{10,30}"'), { retry: { backoffSeconds: [10, 30] } }],
  [withCell(BACKOFF, '"0.5;1.5"', ';'), { retry: { backoffSeconds: [0.5, 1.5] } }],
  [withCell(BACKOFF, '[0.5, 90, 1000]', ';'), { retry: { backoffSeconds: [0.5, 90, 1000] } }],
  [withCell(BACKOFF, '10,30,120', ';'), { retry: { backoffSeconds: [10, 30, 120] } }],
  [withCell('expiresAfterSeconds', '"1,209,600"'), { expiresAfterSeconds: 1_209_600 }],
  [withCell('expiresAfterSeconds', '1.209,5', ';'), { expiresAfterSeconds: 1209.5 }],
  [withCell('key', '"Hi" she said'), { key: '"Hi" she said' }],
  [withCell('key', '"""a"",b"'), { key: '"a",b' }],
  [`key,url,delaySeconds\n# A note, with commas, too\n"#7",${URL},1`, { key: '#7' }],
  [`url,fireAt\n${URL},4 Jan 2027 09:00 GMT`, { fireAt: '2027-01-04T09:00:00.000Z' }],
])('reads %j', async (contents, trigger) => {
  expect(await load(contents)).toMatchObject({ triggers: [trigger], faults: [], warnings: [] });
});

it.each([
  [`key,url,delaySeconds\n# k2,${URL},1`, 'may be a comment or a row'],
  [withCell('key', 'NULL'), "Give --null 'NULL'"],
  [withCell('payload.note', '\\N'), "Give --null '\\N'"],
  [withCell('tags', '"{a,NULL}"'), 'holds a NULL'],
  [withCell(BACKOFF, '"0,5;1,5"', ';'), 'can be read two ways'],
  [withCell(BACKOFF, '"1,000"'), 'can be read two ways'],
  [withCell(BACKOFF, '60 120'), 'can be read two ways'],
  [withCell('key', '"a" '), 'Cell 3 goes on after its closing quote'],
  [withCell('key,tags', '"a,"b"'), 'Cell 3 goes on after its closing quote'],
])('reports %j', async (contents, reason) => {
  const { triggers, faults } = await load(contents);
  expect([triggers, faults]).toEqual([[], [expect.stringMatching(/^2: /)]]);
  expect(faults[0]).toContain(reason);
});

it.each([
  [withCell('payload.user.id', 7), 'payload_not_nested', { payload: { text: '{"user.id":"7"}' } }],
  [withCell('expiresAfterSeconds', '86.400'), 'point_as_decimal', { expiresAfterSeconds: 86.4 }],
  [withCell('key', 'None'), 'null_as_text', { key: 'None' }],
  [withCell('key', '1.23457E+15'), 'spreadsheet_value', { key: '1.23457E+15' }],
  [withCell(BACKOFF, '0,5', ';'), 'comma_parts_list', { retry: { backoffSeconds: [0, 5] } }],
  [withCell(BACKOFF, '"1,5;9"'), 'comma_parts_list', { retry: { backoffSeconds: [1, 5, 9] } }],
  [withCell('payload.size', `"big\n${URL},2,5"`), 'rows_in_cell', { delaySeconds: 1 }],
])('loads %j as it is written, with the warning %s', async (contents, code, trigger) => {
  expect(await load(contents)).toMatchObject({ triggers: [trigger], warnings: [`2: ${code}`] });
});

describe('advice that is followed', () => {
  it.each([
    ['86,400', ',', [86_400, 86.4]],
    ['1,234', ',', [1234, 1.234]],
    ['1.234', ';', [1234, 1.234]],
  ])('gives either meaning of %s between %j', async (cell, delimiter, meanings) => {
    const withDelay = (delay) => load(`url${delimiter}delaySeconds\n${URL}${delimiter}${delay}`);
    const [, ...advised] = /Write (\S+) or (\S+)\.$/.exec((await withDelay(`"${cell}"`)).faults[0]);
    for (const [index, delay] of advised.entries()) {
      expect((await withDelay(delay)).triggers).toMatchObject([{ delaySeconds: meanings[index] }]);
    }
  });

  it("leaves out pandas' unnamed first column", async () => {
    const contents = `,url,delaySeconds\n0,${URL},1`;
    const [, name] = /--ignore-column (\S+)\.$/.exec((await load(contents)).faults[0]);
    expect((await load(contents, { ignoreColumn: [name] })).triggers).toHaveLength(1);
  });

  it('reads NULL as an empty cell, or as text', async () => {
    const contents = withCell('payload.name,payload.plan', 'NULL,pro');
    const payloadWith = async (options) => (await load(contents, options)).triggers[0].payload.text;
    expect(await payloadWith({ null: ['NULL'] })).toBe('{"plan":"pro"}');
    expect(await payloadWith({ keepNulls: true })).toBe('{"name":"NULL","plan":"pro"}');
  });
});

it('names the line on which a bad item of an array starts, and loads the rest', async () => {
  const { triggers, faults } = await load(`[\n${ITEM.replace('{', '{\n')},\n7,\n\n{"key": "é"}]`);
  expect(triggers).toHaveLength(1);
  expect(faults.map((fault) => parseInt(fault))).toEqual([4, 6]);
});

it('keeps the first five rows to show, without header values', async () => {
  const row = `\n${URL},4 Jan 2027 09:00,hunter2,7`;
  const contents = `url,fireAt,headers.X-Token,payload.id${row.repeat(6)}`;
  const { firstRows } = await load(contents, { timezone: 'Europe/Paris' });
  const trigger = {
    callbackUrl: URL,
    fireAt: '2027-01-04T08:00:00.000Z',
    headers: { 'X-Token': '***' },
    payload: { id: '7' },
  };
  expect(firstRows).toEqual([2, 3, 4, 5, 6].map((line) => ({ line, trigger })));
});

it.each([
  { kafka: { topic: 'a', headers: { token: 'hunter2' } } },
  { kafka: { topic: 'a', headers: [{ name: 'token', value: 'hunter2' }] } },
  {
    sqs: {
      queueUrl: 'https://sqs.eu-west-1.amazonaws.com/123456789012/a',
      attributes: { token: 'hunter2' },
    },
  },
])('shows no secret of %j', async (target) => {
  const { firstRows } = await load(JSON.stringify({ ...target, delaySeconds: 1 }));
  expect(JSON.stringify(firstRows)).toMatch(/^(?!.*hunter2).*token/);
});
