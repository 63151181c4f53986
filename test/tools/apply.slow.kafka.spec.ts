import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Tocsin, verifyWebhook } from '@tocsin/client';
import { listed } from '../e2e/support/listed';
import { runFrom } from '../e2e/support/schedules';
import { until } from '../e2e/support/until';
import { testBrokers, uniquePrefix } from '../kafka';
import { TEST_SECRETS } from '../support/tocsin-process';
import { Watched } from '../support/watched';
import { Workbench } from './workbench';

jest.setTimeout(240_000);
const bench = new Workbench();
const KEY = 'hunter2'.repeat(5);
const SECRET = `whsec_${'hunter22'.repeat(4)}`;
let receiver, shop;

beforeAll(async () => {
  const flags = ['--kafka', testBrokers().join(), '--topic-prefix', uniquePrefix()];
  const service = await bench.service(['dev', ...flags]);
  receiver = await bench.receiver();
  await service.serving(4);
  bench.environment = {
    ...TEST_SECRETS,
    TOCSIN_URL: service.url,
    SHOP_KEY: KEY,
    CRM_TOKEN: 'hunter2',
  };
  writeFileSync(join(bench.directory, 'secret'), `${SECRET}\n`);
  shop = new Tocsin({ url: service.url, apiKey: KEY });
});
afterAll(() => bench.dispose());

const fileOf = () => `owner: platform
callers:
  shop:
    settings:
      allowLoopback: true
      allowedUrls:
        - ${receiver.url}
        - https://billing.example
    keys:
      deploy: !env SHOP_KEY
    signingSecret: !file secret
    queues:
      mail: { ratePerSecond: 50 }
    credentials:
      crm:
        urls: [${receiver.url}]
        headers: { X-Crm: !env CRM_TOKEN }
    notices: { callbackUrl: ${receiver.url}/notices }
    schedules:
      tick:
        everySeconds: 1
        callbackUrl: ${receiver.url}/tick
        credential: crm
        headers: { X-Token: hunter2 }
      yearly: { cron: 0 7 1 7 *, callbackUrl: ${receiver.url}, paused: true }
`;
const without = (text, ...patterns) =>
  patterns.reduce((rest, pattern) => rest.replace(pattern, ''), text);

async function apply(text, ...flags) {
  writeFileSync(join(bench.directory, 'tocsin.yaml'), text);
  const run = await bench.run(['apply', '-f', 'tocsin.yaml', ...flags]);
  expect(run.stdout + run.stderr).not.toContain('hunter2');
  return run;
}
const titlesIn = ({ stdout }) => stdout.split('\n').filter((line) => /^[-+~!]/.test(line));
const scheduleNames = async () => (await listed(shop.schedules.list())).map(({ name }) => name);

it('makes all that a file names, as its dry run said, and nothing the second time', async () => {
  const dryRun = await apply(fileOf(), '--dry-run');
  expect((await bench.run(['callers', 'get', 'shop'])).code).toBe(3);
  const first = await apply(fileOf());
  expect(titlesIn(first)).toEqual(
    [
      'caller shop',
      'signingSecret shop',
      'key shop/deploy',
      'credential shop/crm',
      'queue shop/mail',
      'notices shop',
      'schedule shop/tick',
      'schedule shop/yearly',
    ].map((title) => `+ ${title}`),
  );
  expect(titlesIn(dryRun)).toEqual(titlesIn(first));

  const run = await runFrom(receiver, 'tick');
  expect(run.headers).toMatchObject({ 'x-crm': 'hunter2', 'x-token': 'hunter2' });
  expect(verifyWebhook(run, { signingSecret: SECRET }).triggerId).toBe(run.triggerId);
  // The last result is left out while history is slow to answer.
  const readYearly = () =>
    until(
      () => shop.schedules.get('yearly'),
      ({ lastResult }) => lastResult !== undefined,
    );
  const yearly = await readYearly();
  expect(yearly).toMatchObject({ status: 'paused', owner: 'platform' });

  expect(await apply(fileOf(), '--prune')).toMatchObject({
    code: 0,
    stdout: 'Nothing to change; 8 unchanged.\n',
  });
  expect(await readYearly()).toEqual(yearly);
});

it.each([
  ['a bad cron expression', '0 7 1 7 *', '0 25 * * *', /tocsin.yaml:25: .*yearly\.cron: /],
  ['an unknown field', 'ratePerSecond', 'ratePerSec', /tocsin.yaml:13: .*ratePerSecond/],
  [
    'a URL that the file itself does not allow',
    /callbackUrl: \S+\/tick/,
    'callbackUrl: https://bank.example',
    /tocsin.yaml:22: /,
  ],
  ["another owner's resources", 'owner: platform', 'owner: other', /tocsin.yaml:4: .*platform/],
])('names the line of %s, and changes nothing', async (_, pattern, wrong, message) => {
  const text = fileOf().replace(pattern, wrong).replace('billing.example', 'changed.example');
  expect(await apply(text, '--prune')).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
  expect(await bench.output(['callers', 'get', 'shop'])).toContain('billing.example');
});

it('puts back what was changed by hand', async () => {
  await shop.schedules.update('yearly', { cron: '0 8 1 7 *' });
  await shop.queues.update('mail', { concurrency: 2 });
  const { stdout } = await apply(fileOf());
  expect(stdout).toContain('~ queue shop/mail\n    concurrency: 2 → null\n');
  expect(stdout).toContain('~ schedule shop/yearly\n    cron: "0 8 1 7 *" → "0 7 1 7 *"\n');
});

it("keeps a schedule's label through a PUT that has none", async () => {
  await shop.schedules.put('tick', { everySeconds: 2, callbackUrl: receiver.url });
  expect((await shop.schedules.get('tick')).owner).toBe('platform');
  expect(titlesIn(await apply(fileOf()))).toEqual(['~ schedule shop/tick']);
});

it('revokes an older key with the same label', async () => {
  await bench.output(['keys', 'create', 'shop', '--label', 'deploy']);
  expect(titlesIn(await apply(fileOf()))).toEqual(['~ key shop/deploy']);
  expect((await bench.output(['keys', 'list', 'shop'])).match(/deploy/g)).toHaveLength(1);
});

it('puts many schedules for a caller with a low register rate', async () => {
  const schedules = Object.fromEntries(
    Array.from({ length: 450 }, (_, index) => [`s${index}`, { cron: '0 7 1 7 *', pull: true }]),
  );
  const file = (more) =>
    JSON.stringify({
      owner: 'slow',
      callers: { slow: { settings: { registersPerSecond: 1 }, ...more } },
    });
  await apply(file());
  expect((await apply(file({ schedules }))).stdout).toContain('Created 450, changed 0');
});

it('removes a permission, and prunes only what the file made', async () => {
  const billing = { callbackUrl: 'https://billing.example', delaySeconds: 3600 };
  await shop.triggers.cancel((await shop.triggers.add(billing)).triggerId);
  await shop.schedules.put('by-hand', { everySeconds: 1, callbackUrl: receiver.url });
  await shop.queues.update('by-hand', { paused: true });
  const text = without(
    fileOf(),
    /.*billing.example\n/,
    / +queues:[^]*notices.*\n/,
    / +tick:[^]*X-Token.*\n/,
  );

  expect(titlesIn(await apply(text))).toEqual(['~ caller shop']);
  await expect(shop.triggers.add(billing)).rejects.toMatchObject({ code: 'url_not_allowed' });
  expect(await scheduleNames()).toEqual(['by-hand', 'tick', 'yearly']);

  expect(titlesIn(await apply(text, '--prune')).sort()).toEqual([
    '- credential shop/crm',
    '- notices shop',
    '- queue shop/mail',
    '- schedule shop/tick',
  ]);
  const prunedAt = Date.now();
  expect(await scheduleNames()).toEqual(['by-hand', 'yearly']);
  expect((await shop.queues.list()).map(({ name }) => name)).toEqual(['by-hand']);
  await runFrom(receiver, 'by-hand', prunedAt + 2500);
  expect(
    receiver.arrivals.items.filter(({ path, at }) => path === '/tick' && at > prunedAt + 1000),
  ).toEqual([]);
});

it("lets a caller's own key apply its schedules, and nothing of the admin's", async () => {
  const own = (part) => shop.apply({ owner: 'shop-team', callers: { shop: part } });
  const { changes } = await own({ schedules: { own: { everySeconds: 3600, pull: true } } });
  expect(changes).toMatchObject([{ action: 'create', kind: 'schedule', name: 'own' }]);
  await expect(own({ settings: { allowedUrls: ['*'] } })).rejects.toMatchObject({
    code: 'forbidden',
  });
  await expect(shop.apply({ owner: 'shop-team', callers: { dev: {} } })).rejects.toMatchObject({
    code: 'forbidden',
  });
  await shop
    .apply({ owner: 'platform', prune: true, dryRun: true, callers: {} })
    .then(({ changes: pruned }) => {
      expect(pruned.map(({ kind }) => kind)).toEqual(['schedule']);
    });
  await shop.apply({ owner: 'shop-team', prune: true, callers: {} });
  expect(await scheduleNames()).toEqual(['by-hand', 'yearly']);
});

it('keeps a pruned caller for as long as it has work', async () => {
  const empty = 'owner: platform\ncallers: {}\n';
  const kept = await apply(empty, '--prune');
  expect(kept).toMatchObject({
    code: 4,
    stdout: expect.stringContaining('! caller shop is kept. The caller has schedules'),
  });
  // Its key still works.
  await shop.schedules.delete('by-hand');
  expect(titlesIn(await apply(empty, '--prune'))).toEqual(['- caller shop']);
  expect((await bench.run(['callers', 'get', 'shop'])).code).toBe(3);
});

it('applies a converted crontab, whose command a worker then gets', async () => {
  const crontab = 'CRON_TZ=Europe/Paris\n0 7 1 7 * echo "it ran"\n@reboot start\n';
  const { code, stdout, stderr } = await bench.run(['schedules', 'convert', '-'], crontab);
  expect([code, stderr]).toEqual([
    1,
    'Line 3 is left out: @reboot names no time.\nConverted 1; 1 left out.\n',
  ]);
  expect(titlesIn(await apply(stdout))).toEqual(['+ schedule dev/echo']);
  await bench.output(['schedules', 'run', 'echo']);
  const worker = bench.spawn(['work', 'cron', '--', 'sh']);
  const lines = new Watched();
  createInterface(worker.stdout).on('line', (line) => lines.push(line));
  await lines.find((line) => line.includes('it ran'), "the command's output");
});
