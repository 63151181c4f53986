import { TEST_SECRETS } from '../support/tocsin-process';
import { FRAGILE_PAYLOAD, withFragilePayload } from './scenarios/delivery';
import { counted } from './support/audit';
import { kafka } from './support/back-ends';
import { findChromium, launchChromium } from './support/browser';
import { describeUnless } from './support/programs';
import { answering, sharedSite } from './support/site';

const site = sharedSite();
const MARKUP = '<img src=x onerror="alert(1)">';

describeUnless(findChromium() ? [] : ['Chromium'], 'the dashboard', () => {
  let browser;
  let tocsin;
  let api;
  let page;
  let trouble;

  beforeAll(async () => {
    [browser, { tocsin, api }] = await Promise.all([launchChromium(), site.dev(kafka())]);
  });
  afterAll(() => browser?.close());
  beforeEach(async () => {
    trouble = [];
    page = await browser.newPage();
    page.setDefaultTimeout(55_000);
    page.on('pageerror', (error) => trouble.push(error.message));
    page.on('dialog', (dialog) => trouble.push(dialog.message()));
    page.on(
      'request',
      (request) => request.url().startsWith(tocsin.url) || trouble.push(request.url()),
    );
  });
  afterEach(() => page.close());

  const click = (role, name, within = page) =>
    within
      .getByRole(role, { name, exact: typeof name === 'string' })
      .first()
      .click();
  const sees = (text, within = page) => within.getByText(text).first().waitFor();
  const card = (name) => page.getByRole('region', { name, exact: true });
  const heading = () => page.locator('.page-head');

  async function signIn(key, path = '') {
    await page.goto(`${tocsin.url}/ui${path}`);
    await page.getByLabel('Key', { exact: true }).fill(key);
    await page.keyboard.press('Enter');
  }

  it('finds a failed trigger, shows its error as text, and replays it', async () => {
    const receiver = await site.receiver((_, response) =>
      response.writeHead(500).end(`${MARKUP}\0 database is down`),
    );
    const trigger = { callbackUrl: receiver.url, delaySeconds: 0, tags: [MARKUP] };
    const { triggerId } = await api.add(
      withFragilePayload({ ...trigger, retry: { maxAttempts: 1 } }),
    );

    await signIn('not-a-key-of-anyone');
    await sees('does not accept this key');
    await signIn(TEST_SECRETS.TOCSIN_API_KEY);
    await click('link', 'Dead letters');
    await click('link', new RegExp(triggerId.slice(-8)));
    await sees('the receiver answered 500', card('Timeline'));
    expect(await card('Timeline').locator('pre').textContent()).toBe(
      `${MARKUP}\0 database is down`,
    );
    expect(await card('Payload').locator('pre').textContent()).toBe(FRAGILE_PAYLOAD);
    await sees(MARKUP, card('Delivery'));

    receiver.respond = answering(200);
    await click('button', 'Replay');
    await sees('Delivered', heading());
    await sees('Delivered', card('Timeline'));
    expect(receiver.arrivalsOf(triggerId)).toHaveLength(2);
    expect(await page.locator('main img').count()).toBe(0);
    expect(trouble).toEqual([]);
  });

  it('replays a group after a dry run', async () => {
    const receiver = await site.receiver(answering(410));
    await api.addAll(Array(3).fill({ callbackUrl: receiver.url, delaySeconds: 0 }));
    await counted(api, { failed: 3 });
    receiver.respond = answering(200);

    await signIn(TEST_SECRETS.TOCSIN_API_KEY, '/dead-letters');
    await click('button', 'Replay');
    await sees('3 triggers', page.getByRole('dialog'));
    await click('button', 'Replay', page.getByRole('dialog'));
    await sees('No dead letters');
    await counted(api, { failed: 0, pending: 0, in_flight: 0 });
    expect(receiver.arrivals.items).toHaveLength(6);
  });

  it('finds a trigger by keyboard, says why it waits, and moves and cancels it', async () => {
    await api.call('PUT', '/v1/queues/held', { paused: true });
    const trigger = { callbackUrl: 'http://127.0.0.1:9/', key: '50%/off', queue: 'held' };
    const { triggerId } = await api.add({ ...trigger, fireAt: '2020-01-01T00:00:00Z' });

    await signIn(TEST_SECRETS.TOCSIN_API_KEY);
    await card('Throughput').waitFor();
    await page.keyboard.press('/');
    await page.keyboard.type('50%/off\n');
    await card('With this key').getByRole('link').waitFor();
    await page.keyboard.type('j\n');
    await sees('Its queue is paused.');

    await click('button', 'Reschedule');
    const inAYear = `${new Date().getFullYear() + 1}-06-01T12:00`;
    await page.getByLabel('Fires at').fill(inAYear);
    await click('button', 'Save');
    await sees('Changed', card('Timeline'));
    expect(Date.parse((await api.read(triggerId)).fireAt)).toBe(Date.parse(inAYear));
    await click('button', 'Cancel');
    await click('button', 'Cancel the trigger');
    await sees('Cancelled', heading());
    expect(trouble).toEqual([]);
  });

  it('shows any bytes safely, keeps them through a change, and shows its warning', async () => {
    const receiver = await site.receiver(answering(410));
    const bytes = Buffer.concat([Buffer.from([0, 0x1b, 0xff]), Buffer.from('<img src=x>')]);
    const { triggerId } = await api.add({
      ...{ callbackUrl: receiver.url, delaySeconds: 0 },
      payloadBase64: bytes.toString('base64'),
    });
    await signIn(TEST_SECRETS.TOCSIN_API_KEY, `/triggers/${triggerId}`);
    await sees('Binary, 14', card('Payload'));
    expect(await card('Payload').locator('pre').textContent()).toBe(
      '0000  00 1b ff 3c 69 6d 67 20  ...<img \n0008  73 72 63 3d 78 3e        src=x>',
    );

    await click('button', 'Change URL');
    await page.getByLabel('Callback URL').fill(`${receiver.url}/new#part`);
    await click('button', 'Save');
    await sees('Warning: callbackUrl has a #');
    receiver.respond = answering(200);
    await click('button', 'Replay');
    await sees('Delivered', heading());
    expect(receiver.arrivalsOf(triggerId).map(({ body }) => body)).toEqual([bytes, bytes]);

    const headers = [{ name: 'retry' }, { name: 'retry', value: 'secret' }];
    const record = await api.add({
      kafka: { topic: 'later', keyBase64: 'AP8=', partitioner: 'crc32', headers },
      ...{ payloadText: `${MARKUP}\u202e`, delaySeconds: 3600 },
    });
    await page.goto(`${tocsin.url}/ui/triggers/${record.triggerId}`);
    for (const text of ['00 ff', 'crc32', 'retry, retry']) await sees(text, card('Delivery'));
    expect(await card('Payload').locator('pre').textContent()).toBe(`${MARKUP}\u202e`);
    expect(await card('Payload').locator('[data-name="U+202E"]').count()).toBe(1);
    expect(await page.locator('main img').count()).toBe(0);
    expect(trouble).toEqual([]);
  });

  it('shows a queue that nobody pulls, and then what is leased', async () => {
    const { triggerId } = await api.add({
      pull: true,
      queue: 'jobs',
      fireAt: '2020-01-01T00:00:00Z',
    });
    await signIn(TEST_SECRETS.TOCSIN_API_KEY, `/triggers/${triggerId}`);
    await sees('No worker of its queue is free to take it.');
    await click('link', 'See the queues and destinations');
    const row = card('Destinations').getByRole('row', { name: 'pull:jobs' });
    await sees('No worker', row);

    await api.call('POST', '/v1/queues/jobs/pull', { waitSeconds: 30, leaseSeconds: 600 });
    await sees('Pulled', row);
    await page.goBack();
    await sees('Leased until', card('Summary'));
    expect(trouble).toEqual([]);
  });

  it('shows the admin every page, each at an address of its own', async () => {
    const schedule = { callbackUrl: 'http://127.0.0.1:9/', cron: '0 9 1 1 *' };
    await api.decided(() => api.call('PUT', '/v1/schedules/new%20year', schedule));
    await signIn(TEST_SECRETS.TOCSIN_ADMIN_KEY);
    await card('Throughput').waitFor();
    for (const [path, text] of [
      ['/triggers?status=pending&schedule=new+year', 'http://127.0.0.1:9/'],
      ['/triggers?status=late', 'status must be one of'],
      ['/schedules', '0 9 1 1 *'],
      ['/schedules/new%20year', 'Next runs'],
      ['/queues', 'No limit'],
      ['/cluster', '2 of 2'],
      ['/callers', 'May call'],
      ['/callers/dev', 'Largest payload'],
      ['/nowhere', 'There is no page'],
    ]) {
      await page.goto(`${tocsin.url}/ui${path}`);
      await sees(text);
    }
    expect(trouble).toEqual([]);
  });
});
