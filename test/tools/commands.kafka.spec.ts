import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Tocsin } from '@tocsin/client';
import { until } from '../e2e/support/until';
import { freePort, testBrokers, uniquePrefix } from '../kafka';
import { TEST_SECRETS } from '../support/tocsin-process';
import { Watched } from '../support/watched';
import { Workbench } from './workbench';

jest.setTimeout(240_000);
const bench = new Workbench();
const newLog = () => ['--kafka', testBrokers().join(), '--topic-prefix', uniquePrefix()];
let logFlags;
let service;
let receiver;

beforeAll(async () => {
  logFlags = newLog();
  [service, receiver] = await Promise.all([bench.service(['dev', ...logFlags]), bench.receiver()]);
  await service.serving(4);
  bench.environment = { ...TEST_SECRETS, TOCSIN_URL: service.url };
  // The audit role gets its partitions on its own time, and history is a 503 until then.
  await until(
    () => bench.client(service).call('GET', '/v1/destinations'),
    ({ status }) => status === 200,
  );
});
afterAll(() => bench.dispose());

/** Words are parted by spaces, unless they come after the line. */
const words = (line, ...more) => [...line.split(' '), ...more];
const text = (...line) => bench.output(words(...line));
const run = (...line) => bench.run(words(...line));
const valuesIn = (output) => output.split('\n').filter(Boolean).map(JSON.parse);
const values = async (...line) => valuesIn(await text(...line, '--json'));

function following(args) {
  const child = bench.spawn(args);
  const lines = new Watched();
  for (const stream of [child.stdout, child.stderr]) {
    createInterface(stream).on('line', (line) => lines.push(line));
  }
  const stop = async () => child.kill('SIGINT') && (await once(child, 'exit'))[0];
  return { stop, lineWith: (part) => lines.find((line) => line.includes(part), part) };
}

it.concurrent(
  'takes a trigger through its life, with a listener and the journal in view',
  async () => {
    const port = await freePort();
    const listener = following(words(`listen --port ${port}`));
    const tail = following(words('log tail', ...logFlags));
    await Promise.all([listener.lineWith('Listening on'), tail.lineWith('Following the journal')]);

    const payload = '{"id":9007199254740993,"note":"\u009b2J"}';
    const add = `triggers add http://127.0.0.1:${port}/hook --in 1h --key a/1 --tag life -d ${payload}`;
    const [{ triggerId }] = await values(add);
    expect(await run(add)).toMatchObject({ code: 4, stderr: expect.stringContaining('key') });
    expect(await text('triggers get a/1')).toMatch(
      /^payload +{"id":9007199254740993,"note":"\\u009b2J"}$/m,
    );
    await text(`triggers move ${triggerId} --in 0`);
    expect(await listener.lineWith('POST /hook verified, attempt 1')).toContain('9007199254740993');
    expect(await tail.lineWith(`TriggerDelivered  ${triggerId}`)).toMatch(/dev {2}a\/1$/);

    const history = await until(
      () => text('triggers history a/1'),
      (table) => table.includes('Delivered'),
    );
    expect(history).toMatch(/^AT .*\n.*Registered.*\n.*Updated.*\n.*Fired.*\n.*Delivered.*204\n$/);
    expect(await values('triggers list --tag life')).toMatchObject([{ triggerId, attempts: 1 }]);
    expect((await run('triggers cancel a/1')).code).toBe(4);

    expect((await fetch(`http://127.0.0.1:${port}/forged`)).status).toBe(401);
    await listener.lineWith('GET /forged refused');
    expect(await Promise.all([listener.stop(), tail.stop()])).toEqual([0, 0]);
    const logged = await values(`log tail --no-follow --trigger ${triggerId}`, ...logFlags);
    expect(logged.map(({ type }) => type.slice(7))).toEqual([
      'Registered',
      'Updated',
      'Fired',
      'Delivered',
    ]);
  },
);

it.concurrent('sends text and bytes exactly, and shows them safely', async () => {
  const port = await freePort();
  const listener = following(words(`listen --port ${port}`));
  await listener.lineWith('Listening on');
  const add = (path, ...flags) =>
    words(`triggers add http://127.0.0.1:${port}/${path} --in 0`, ...flags);

  await bench.output(add('bytes', '--binary-file', '-'), Buffer.from([0x1b, 0xff, 0]));
  await bench.output(add('text', '--key', 'text', '--text-file', '-'), 'a=\u001b[2J\n');
  await bench.output(add('json', '--raw', '--json-file', '-'), '\uFEFF[1.0]\r\n');
  expect(await listener.lineWith('/bytes verified')).toMatch(/: \(3 bytes\) base64 G\/8A$/);
  expect(await listener.lineWith('/text verified')).toMatch(/: a=\\u001b\[2J\\u000a$/);
  expect(await listener.lineWith('/json verified')).toMatch(/: \[1\.0\]$/);
  expect(await text('triggers get text')).toMatch(/^payloadText +a=\\u001b\[2J\\u000a$/m);
  await listener.stop();

  for (const [flags, code, reason] of [
    [['--text-file', '-'], 1, 'is not UTF-8'],
    [['--payload-text', 'a', '-d', '1'], 2, 'cannot be used with'],
    [['--partition', '0'], 2, '--partition is for Kafka targets only'],
  ]) {
    expect(await bench.run(add('no', ...flags), Buffer.from([0xff]))).toMatchObject({
      code,
      stderr: expect.stringContaining(reason),
    });
  }
});

it.concurrent("gives a record's key, partitioner and list of headers", async () => {
  const flags = '--record-key-base64 /g== --partitioner crc32 --header-list [{"name":"a"}]';
  await text(`triggers add kafka:later --in 1h --key record --payload-base64 AP8= ${flags}`);
  const { triggers } = new Tocsin({ url: service.url, apiKey: TEST_SECRETS.TOCSIN_API_KEY });
  const kafka = { topic: 'later', keyBase64: '/g==', partitioner: 'crc32' };
  expect(await triggers.get({ key: 'record' })).toMatchObject({
    payloadBase64: 'AP8=',
    kafka: { ...kafka, headerList: [{ name: 'a', value: null }] },
  });
});

it.concurrent('shows warnings on standard error, and sums them up for a load', async () => {
  const url = `${receiver.url}/#part`;
  const warning = (where) =>
    expect.stringMatching(new RegExp(`^Warning \\(url_fragment_not_sent\\)${where}: [^\n]+\n$`));
  for (const line of [
    `triggers add ${url} --in 1h --json`,
    `schedules put warned ${url} --every 7d`,
  ]) {
    expect(await run(line)).toMatchObject({ code: 0, stderr: warning('') });
  }
  const file = `url,delaySeconds\n${receiver.url},3600${`\n${url},3600`.repeat(3)}`;
  for (const line of ['triggers load - --dry-run', 'triggers load -']) {
    const stderr = warning(' for line 3 and 2 more');
    expect(await bench.run(words(line), file)).toMatchObject({ code: 0, stderr });
  }
});

it.concurrent("gives the client a caller's statistics and destinations", async () => {
  const { triggers } = new Tocsin({ url: service.url, apiKey: TEST_SECRETS.TOCSIN_API_KEY });
  const destination = `http://127.0.0.1:${await freePort()}`;
  await triggers.add({ callbackUrl: `${destination}/later`, delaySeconds: 3600 });

  const found = await until(
    async () => (await triggers.destinations()).find((each) => each.destination === destination),
    Boolean,
  );
  expect(found).toMatchObject({ pending: 1, backlog: 0 });
  const { stepSeconds, totals } = await triggers.stats({ windowSeconds: 86_400 });
  expect(stepSeconds).toBe(3600);
  expect(totals.registered).toBeGreaterThan(0);
});

it.concurrent('loads a file once, however often it is run', async () => {
  const rows = Array.from(
    { length: 1200 },
    (_, index) => `${receiver.url};01.01.2030 09:00;csv;${index}`,
  );
  rows.splice(1100, 0, `${receiver.url};soon;csv;`, 'http://169.254.0.1/;01.01.2030 09:00;csv;');
  const file = `\uFEFFReminders\r\nURL;Fire At;Tags;payload.user\r\n${rows.join('\r\n')}`;
  const load = async (...flags) => {
    const { code, stdout } = await bench.run(
      words('triggers load - --timezone CET', ...flags),
      file,
    );
    return [
      code,
      ...stdout
        .trim()
        .split('\n')
        .map((line) => line.replace(/:.*/, '')),
    ];
  };

  const shown = [3, 4, 5, 6, 7].map((line) => `Read line ${line} as {"callbackUrl"`);
  const bad = [1, 'Line 1103', 'Line 1104'];
  expect(await load('--dry-run')).toEqual([1, ...shown, 'Line 1103', '1201 valid, 1 bad']);
  expect(await load()).toEqual([...bad, '1200 created, 0 already there, 2 bad']);
  expect(await load()).toEqual([...bad, '0 created, 1200 already there, 2 bad']);
  const listed = await until(
    () => values('triggers list --tag csv --all'),
    ({ length }) => length >= 1200,
  );
  expect(new Set(listed.map(({ fireAt }) => fireAt))).toEqual(
    new Set(['2030-01-01T08:00:00.000Z']),
  );
  expect(await text('triggers cancel --tag csv')).toBe('Cancelled 1200; 0 in flight\n');
});

it.concurrent('replays dead letters through a queue that it pauses and resumes', async () => {
  const flaky = await bench.receiver();
  flaky.respond = (_, response) => response.writeHead(410).end();
  const [{ triggerId }] = await values(`triggers add ${flaky.url} --in 0 --queue mail`);
  await until(
    () => values('dead-letters groups'),
    (groups) => groups.some(({ destination }) => destination === flaky.url),
  );
  expect(await text('dead-letters list')).toContain(triggerId);
  flaky.respond = (_, response) => response.end();

  await text('queues set mail --rate 5 --concurrency none');
  expect(await text('queues pause mail')).toMatch(/^mail +5 +- +yes$/m);
  const replay = `dead-letters replay --destination ${flaky.url}`;
  expect(await text(replay, '--dry-run')).toBe('Would replay 1, and skip 0\n');
  expect(await text(replay, '--rate', '10')).toBe('Replayed 1, and skipped 0\n');
  expect(flaky.arrivals.items).toHaveLength(1);
  await text('queues resume mail');
  await flaky.arrivals.find(() => flaky.arrivals.items.length === 2);
});

it.concurrent('makes a caller, and a schedule with its key', async () => {
  await text(`callers put shop --allow-url ${receiver.url} --private-networks`);
  expect(await values('callers put shop --rate 50')).toMatchObject([
    { allowPrivateNetworks: true, allowedUrls: [expect.any(String)], registersPerSecond: 50 },
  ]);
  const [{ keyId }] = await values('keys create shop');
  expect(await text(`keys revoke shop ${keyId}`)).toBe(`${keyId} is revoked\n`);

  const cron = ['--cron', '0 7 1 JAN *', '--timezone', 'Asia/Tokyo', '--start', '2030-01-01 00:00'];
  expect(await text(`schedules put yearly ${receiver.url} --caller shop`, ...cron)).toBe(
    'yearly is active, and next runs at 2029-12-31T22:00:00.000Z\n',
  );
  const [{ triggerId }] = await values('schedules run yearly --caller shop');
  await receiver.receive([triggerId]);
  expect(await text('schedules list --caller shop')).toContain('(Asia/Tokyo)');
  expect((await run('schedules delete yearly')).code).toBe(3);
  await text('schedules delete yearly --caller shop');
});

it.concurrent('previews a cron expression, and explains wrong usage, with no service', async () => {
  const preview =
    'schedules preview --timezone America/New_York --after 2027-03-14T00:00Z --count 1';
  expect(await text(preview, '30 2 * * *')).toMatch(/2027-03-14T07:00:00.000Z +Sunday.*03:00:00/);
  const nowhere = `--server http://127.0.0.1:${await freePort()}`;
  for (const [line, code, reason] of [
    ['schedules preview @never', 1, '@never'],
    ['triggers add http://127.0.0.1/ --in soon', 2, 'Expected a duration'],
    ['dead-letters replay', 2, 'or --all'],
    [`queues list ${nowhere}`, 5, 'ECONNREFUSED'],
  ]) {
    expect(await run(line)).toEqual({ code, stdout: '', stderr: expect.stringContaining(reason) });
  }
});

it.concurrent('finds the cluster healthy, and names a broker that is not there', async () => {
  expect((await values('cluster')).map(({ owner }) => owner)).toEqual(Array(4).fill(service.url));
  const resultsOf = async (...flags) => {
    const { code, stdout } = await run('doctor --json', ...flags);
    const onKafka = valuesIn(stdout).filter(
      ({ check }) => !['modules', 'disk', 'tmp'].includes(check),
    );
    return [code, ...onKafka.map(({ check, result }) => `${check} ${result}`)];
  };
  expect(await resultsOf(...logFlags)).toEqual([0, 'brokers ok', 'topics ok', 'clock ok']);
  expect(await resultsOf(...newLog())).toEqual([0, 'brokers ok', 'topics warning']);
  expect(await resultsOf('--kafka', `127.0.0.1:${await freePort()}`)).toEqual([
    1,
    'brokers failed',
  ]);
});

it.concurrent('mends a bad deploy', async () => {
  const [from, to] = ['https://deploy.example/v1', 'https://deploy.example/v2'];
  await text(`triggers add ${from}/a --in 1h --key deploy`);
  await text(`schedules put deploy ${from}/b --every 1h --tag deploy`);
  expect(await text(`triggers retarget ${from} ${to} --dry-run`)).toBe(
    'Would move triggers: 2; schedules: 1\n',
  );
  expect(await values(`triggers retarget ${from} ${to}`)).toEqual([{ triggers: 2, schedules: 1 }]);
  expect(await values('schedules change deploy --every 2h')).toMatchObject([
    { everySeconds: 7200, callbackUrl: `${to}/b`, tags: ['deploy'] },
  ]);
  expect(await text(`triggers cancel --url-prefix ${to}/a`)).toBe('Cancelled 1; 0 in flight\n');
  expect((await run('triggers cancel --dry-run')).code).toBe(2);
  expect(await text('destinations reset https://deploy.example')).toContain('was not open');
  expect(await values(`notices put ${to} --on rejected`)).toMatchObject([
    { callbackUrl: to, on: ['rejected'] },
  ]);
  await Promise.all([text('notices delete'), text('schedules delete deploy')]);
});
