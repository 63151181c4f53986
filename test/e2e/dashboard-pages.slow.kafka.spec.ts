import { TEST_SECRETS } from '../support/tocsin-process';
import { audited, counted } from './support/audit';
import { kafka } from './support/back-ends';
import { findChromium, launchChromium } from './support/browser';
import { idsOf } from './support/caller';
import { DashboardTab } from './support/dashboard-tab';
import { describeUnless } from './support/programs';
import { answering, PARTITIONS, sharedSite } from './support/site';

const site = sharedSite();
const ADMIN_KEY = TEST_SECRETS.TOCSIN_ADMIN_KEY;
const YEARLY = '0 9 1 1 *';

describeUnless(findChromium() ? [] : ['Chromium'], 'the dashboard', () => {
  let browser;
  let tocsin;
  let admin;
  let callers = 0;
  // Each test has its own of these.
  let caller;
  let key;
  let api;
  let receiver;
  let context;
  let tabs;

  beforeAll(async () => {
    [browser, { tocsin }] = await Promise.all([launchChromium(), site.dev(kafka())]);
    admin = site.admin(tocsin);
    await tocsin.serving(PARTITIONS);
  });
  afterAll(() => browser?.close());
  beforeEach(async () => {
    caller = `team-${++callers}`;
    tabs = [];
    [key, receiver, context] = await Promise.all([
      admin.createCaller(caller),
      site.receiver(),
      browser.newContext({ viewport: { width: 1280, height: 800 }, timezoneId: 'UTC' }),
    ]);
    api = site.caller(tocsin, key);
  });
  afterEach(async () => {
    await context.close();
    const errors = tabs.flatMap((tab) => tab.errors);
    if (errors.length > 0) throw new Error(`The page threw: ${errors.join('; ')}`);
  });

  async function signIn(path, as = key) {
    const tab = await DashboardTab.signIn(context, tocsin.url, as, path);
    tabs.push(tab);
    return tab;
  }

  const later = (fields = {}) => ({ callbackUrl: receiver.url, delaySeconds: 3600, ...fields });
  const now = (fields = {}) => later({ delaySeconds: 0, ...fields });
  const read = (path) => audited(api, `/v1${path}`);
  const setQueue = (name, settings) => api.call('PATCH', `/v1/queues/${name}`, settings);

  async function putSchedule(name, fields = {}, as = api) {
    const schedule = { callbackUrl: receiver.url, cron: YEARLY, ...fields };
    const reply = await as.decided(() => as.call('PUT', `/v1/schedules/${name}`, schedule));
    expect(reply.status).toBe(201);
  }

  /** Leaves the receiver answering 410. */
  async function deadLetters(count, fields = {}) {
    receiver.respond = answering(410);
    const { counts } = await read('/stats');
    const added = await api.addAll(Array(count).fill(now(fields)));
    await counted(api, { failed: counts.failed + count });
    return idsOf(added);
  }

  describe('takes one action at a time', () => {
    it('on a double click of Run now, Pause or Issue a key', async () => {
      await putSchedule('report');
      const tab = await signIn(`/schedules/report?caller=${caller}`, ADMIN_KEY);
      await tab.button('Run now').dblclick();
      await tab.sees('A run is due now.', tab.toast);
      await tab.slowDoubleClick(tab.button('Pause'), 'Paused.');
      await tab.sees('Delivered', tab.card('Latest runs'));
      await tab.sees('Paused', tab.heading);
      expect(receiver.arrivals.items).toHaveLength(1);

      await tab.open(`/callers/${caller}`);
      await tab.fill('Label of the new key', 'night shift');
      const issuing = await tab.holdNext('POST');
      await tab.button('Issue a key').press('Enter');
      await tab.page.keyboard.press('Enter');
      await issuing.release();
      await tab.sees('shown only this once');
      await tab.row('night shift').waitFor();
      await tab.atRest();
      expect(tab.changes.map(({ path }) => path.split('/').at(-1))).toEqual([
        'run',
        'pause',
        'keys',
      ]);
    });

    it('when the next row moves under the pointer', async () => {
      for (const name of ['a', 'b']) await setQueue(name, { paused: true });
      const tab = await signIn('/queues');
      await tab.slowDoubleClick(tab.button('Resume').first(), 'Resumed a.');
      await tab.button('Pause', tab.row('default')).click();
      await tab.sees('Paused default.', tab.toast);
      expect(tab.changes.map(({ path }) => path)).toEqual(['/v1/queues/a', '/v1/queues/default']);
    });
  });

  describe('replays', () => {
    it('only the dead letters that it showed, once, and names their destination and error', async () => {
      await deadLetters(5);
      const tab = await signIn('/dead-letters');
      await tab.button('Replay all').click();
      await tab.sees('5 triggers', tab.dialog);
      await tab.sees(`${receiver.url}: the receiver answered 410`, tab.dialog);
      await deadLetters(10);

      receiver.respond = answering(200);
      await tab.button('Replay', tab.dialog).dblclick();
      await tab.sees('Replayed 5, and skipped 0.', tab.toast);
      await counted(api, { delivered: 5, failed: 10 });
      expect(tab.changes.filter(({ body }) => !body.dryRun)).toHaveLength(1);
    });

    it('nothing if the dry run failed', async () => {
      await deadLetters(1);
      const tab = await signIn('/dead-letters');
      await tab.page.route('**/dead-letters/replay', (route) => route.abort());
      await tab.button('Replay').click();
      await tab.sees('The dry run failed', tab.dialog);
      expect(await tab.button('Replay', tab.dialog).isDisabled()).toBe(true);
    });
  });

  describe('on the queues page', () => {
    it('lists a queue that only has work, and pauses it', async () => {
      await api.addAll(
        Array(100).fill({ pull: true, queue: 'mail', fireAt: '2020-01-01T00:00:00Z' }),
      );
      await counted(api, { pending: 100 });
      const tab = await signIn('/queues');
      const row = tab.row('mail', tab.card('Queues'));
      await tab.sees('100', row.locator('[data-name=Due]'));
      await tab.button('Pause', row).click();
      await tab.sees('Paused', row);
      expect(await read('/queues/mail')).toMatchObject({ paused: true });
    });

    it('sends only the limits that were changed', async () => {
      await setQueue('mail', { ratePerSecond: 7 });
      const tab = await signIn('/queues');
      await tab.button('Limit a queue').click();
      await tab.fill('Queue', 'mail');
      await tab.fill('Attempts at once', '3');
      await tab.confirm('Save');
      await tab.sees('Saved.', tab.toast);
      expect(await read('/queues/mail')).toMatchObject({ ratePerSecond: 7, concurrency: 3 });

      await tab.button('Limits', tab.row('mail')).click();
      await setQueue('mail', { ratePerSecond: 99 });
      await tab.sees('99', tab.page.locator('td'));
      await tab.fill('Attempts at once', '');
      await tab.confirm('Save');
      await tab.dialog.waitFor({ state: 'detached' });
      expect(await read('/queues/mail')).toMatchObject({ ratePerSecond: 99, concurrency: null });
    });

    it('resets an open breaker', async () => {
      await admin.putCaller(caller, { breaker: { minAttempts: 2, openSeconds: 600 } });
      receiver.respond = answering(503);
      await api.addAll(Array(12).fill(now({ retry: { maxAttempts: 1 } })));
      const tab = await signIn('/queues');
      await tab.button('Reset breaker', tab.row(receiver.url)).click();
      await tab.sees(`Closed the breaker of ${receiver.url}.`, tab.toast);
      expect(tab.changes).toMatchObject([{ body: { destination: receiver.url } }]);
    });
  });

  describe('keeps callers apart', () => {
    it('by naming one in every address', async () => {
      const first = site.caller(tocsin, await admin.createCaller('aardvark'));
      await putSchedule('report', { callbackUrl: `${receiver.url}/first` }, first);
      await putSchedule('report', { callbackUrl: `${receiver.url}/own` });
      const own = await signIn('/schedules/report');
      await own.sees('/own');
      const copied = own.page.url().split('/ui')[1];

      const tab = await signIn(copied, ADMIN_KEY);
      await tab.sees('/own');
      await tab.open('/schedules/report');
      await tab.sees('Choose a caller', tab.heading);
      expect(await tab.button('Delete').count()).toBe(0);
      await tab.page.getByRole('link', { name: caller, exact: true }).click();
      await admin.putCaller('aaa');
      await tab.page.getByRole('option', { name: 'aaa' }).waitFor({ state: 'attached' });
      await tab.sees('/own');

      await own.open('/schedules/report?caller=aardvark');
      await own.sees('This address is for the caller aardvark');
      expect(await own.button('Delete').count()).toBe(0);
    });

    it('and signs out of all tabs', async () => {
      const [one, other] = [await signIn('/'), await signIn(`/callers/${caller}`, ADMIN_KEY)];
      await other.button('Issue a key').waitFor();
      await one.button('Sign out').click();
      await other.sees('You were signed out in another tab.');
      await other.page.reload();
      await other.button('Sign in').waitFor();
      expect(
        await other.page.evaluate('JSON.stringify([sessionStorage, localStorage])'),
      ).not.toContain(ADMIN_KEY);
    });
  });

  describe("on a trigger's page", () => {
    it('blames a hung receiver and not the queue, after Run now and once the wait is over', async () => {
      await admin.putCaller(caller, { maxConcurrentCalls: 1 });
      await setQueue('mail', { ratePerSecond: 1000 });
      const held = [];
      receiver.respond = (_, response) => held.push(response);
      const hanging = now({ queue: 'mail', timeoutSeconds: 120 });
      await api.addAll(Array(20).fill(hanging));
      const { triggerId } = await api.add(later({ queue: 'mail' }));
      await receiver.arrivals.find(() => true, 'a call that hangs');

      const tab = await signIn(`/triggers/${triggerId}`);
      await tab.button('Run now').click();
      await tab.sees(/Overdue by [2-9].*the receiver is slow to answer/);
      receiver.respond = answering(200);
      for (const response of held) response.end();
      await tab.sees(/It had to wait.*the receiver is slow to answer/, tab.card('Timeline'));
      expect(await tab.page.getByText('queue is at its rate').count()).toBe(0);
    });

    it('asks before it reschedules to a past time', async () => {
      const { triggerId } = await api.add(later({ expiresAfterSeconds: 60 }));
      const tab = await signIn(`/triggers/${triggerId}`);
      await tab.button('Reschedule').click();
      await tab.fill('Fires at', '2020-01-01T00:00');
      await tab.button('Save').dblclick();
      await tab.sees('will expire at once', tab.dialog);
      await tab.atRest();
      expect(tab.changes).toEqual([]);
      await tab.confirm('Save anyway');
      await counted(api, { expired: 1 });

      await tab.open('/');
      await tab.sees(/^Expired11 in this window$/);
    });

    it('says what did not happen', async () => {
      const { triggerId } = await api.add(later());
      const tab = await signIn(`/triggers/${triggerId}`);
      const saving = await tab.holdNext('PATCH');
      await tab.button('Reschedule').click();
      await tab.fill('Fires at', '2999-01-01T00:00');
      await tab.confirm('Save');
      await tab.page.keyboard.press('Escape');
      await tab.dialog.waitFor({ state: 'detached' });
      await saving.release();
      await tab.sees(/Could not reschedule the trigger\. fireAt/, tab.toast);

      await tab.button('Cancel').click();
      await api.call('PATCH', `/v1/triggers/${triggerId}`, { delaySeconds: 0 });
      await tab.sees('Did not cancel the trigger', tab.toast);
      await tab.sees('Delivered', tab.heading);
      expect(await tab.dialog.count()).toBe(0);
    });

    it("shows both URLs after a dead letter's is changed, and shows it gone once purged", async () => {
      const [triggerId] = await deadLetters(1, { callbackUrl: `${receiver.url}/old` });
      const tab = await signIn(`/triggers/${triggerId}`);
      await tab.button('Change URL').click();
      await tab.fill('Callback URL', `${receiver.url}/new`);
      await tab.confirm('Save');
      await tab.sees(`${receiver.url}/old → ${receiver.url}/new`, tab.card('Timeline'));

      await api.call('DELETE', `/v1/triggers/${triggerId}?purge=true`);
      await tab.card('Summary').waitFor({ state: 'detached' });
      await tab.sees('This is gone');
      expect(await tab.heading.getByRole('button').count()).toBe(0);
    });
  });

  it('finds a short id, a schedule and every use of a key, and nothing for dots', async () => {
    const first = await api.add(now({ key: 'order-1' }));
    await api.ended(first.triggerId);
    const second = await api.add(later({ key: 'order-1' }));
    await putSchedule('nightly');
    await counted(api, { delivered: 1, pending: 2 });
    const tab = await signIn('/');

    await tab.find('..');
    await tab.sees(/^None found/, tab.card('With this key'));
    await tab.find('order-1');
    await tab.sees(/^2 found/, tab.card('With this key'));
    const shortIds = await tab.card('With this key').getByRole('link').allTextContents();
    expect(shortIds).toEqual([second, first].map(({ triggerId }) => `trg_…${triggerId.slice(-8)}`));
    await tab.find(shortIds[1]);
    await tab.sees('Delivered', tab.card('With this short id'));
    await tab.find('nightly');
    await tab.sees(YEARLY, tab.card('Schedules, by the start of their name'));
  });

  describe('for schedules', () => {
    it('shows both zones, and the real runs and their results after many pauses', async () => {
      receiver.respond = answering(410);
      await putSchedule('report', { timezone: 'Asia/Tokyo' });
      const post = (verb) => api.decided(() => api.call('POST', `/v1/schedules/report/${verb}`));
      for (const verb of ['run', 'run', ...Array(10).fill(['pause', 'resume']).flat()])
        await post(verb);
      await counted(api, { failed: 2, cancelled: 10, pending: 1 });

      const tab = await signIn('/schedules/report');
      const timetable = tab.card('Timetable');
      await tab.sees(/01-01 09:00:00 Asia\/Tokyo.*01-01 00:00:00 UTC/, timetable);
      await tab.sees('At 09:00, on day 1 of the month, only in January', timetable);
      await tab.sees('2 failures in a row', timetable);
      await tab.sees('answered 410', tab.card('Latest runs'));
      expect(await tab.card('Latest runs').locator('.badge').allTextContents()).toEqual([
        'Failed',
        'Failed',
      ]);
    });

    it('searches, edits only what was changed, and shows a deleted one gone after Back', async () => {
      await putSchedule('report', { headers: { 'x-token': 'sealed' } });
      await putSchedule('sweep');
      const tab = await signIn('/schedules');
      await tab.row('sweep').waitFor();
      await tab.fill('Name starts with', 'rep');
      await tab.button('Search').click();
      await tab.row('sweep').waitFor({ state: 'detached' });
      await tab.page.getByRole('link', { name: 'report' }).click();

      await tab.button('Edit').click();
      await tab.fill('Cron expression', '30 7 1 6 *');
      await tab.sees('At 07:30, on day 1 of the month, only in June', tab.dialog);
      await tab.confirm('Save');
      await tab.sees('30 7 1 6 *', tab.card('Timetable'));
      expect(tab.changes).toEqual([
        { method: 'PATCH', path: '/v1/schedules/report', body: { cron: '30 7 1 6 *' } },
      ]);
      await tab.sees('x-token', tab.card('Delivery'));

      await tab.button('Delete').click();
      await tab.confirm('Delete the schedule');
      await tab.row('sweep').waitFor();
      await tab.page.goBack();
      await tab.sees('This is gone');
      expect(await tab.heading.getByRole('button').count()).toBe(0);
    });
  });

  describe('in an incident', () => {
    it('cancels what a filter finds, after a dry run, and nothing that came since', async () => {
      const bad = later({ callbackUrl: `${receiver.url}/bad/1` });
      await api.addAll([bad, bad, bad, later({ callbackUrl: `${receiver.url}/badge` })]);
      await counted(api, { pending: 4 });
      const tab = await signIn('/triggers');
      await tab.sees('/badge');
      expect(await tab.button('Cancel these').isDisabled()).toBe(true);
      await tab.fill('URL starts with', `${receiver.url}/bad`);
      await tab.button('Search').click();
      await tab.row('/badge').waitFor({ state: 'detached' });

      await tab.button('Cancel these').click();
      await tab.sees('This will cancel 3 triggers.', tab.dialog);
      await api.add(bad);
      await counted(api, { pending: 5 });
      await tab.confirm('Cancel the triggers');
      await tab.sees('Done. Cancelled 3 triggers.', tab.card('Bulk change'));
      await counted(api, { pending: 2, cancelled: 3 });
    });

    it('retargets triggers and schedules, after a dry run', async () => {
      const callbackUrl = `${receiver.url}/old/hook`;
      const { triggerId } = await api.add(later({ callbackUrl }));
      await putSchedule('report', { callbackUrl });
      await admin.putCaller(caller, { allowedUrls: [receiver.url] });
      const tab = await signIn('/triggers');
      await tab.button('Retarget').click();
      await tab.fill('Old prefix', `${receiver.url}/old`);
      await tab.fill('New prefix', (await site.receiver()).url);
      await tab.confirm('Dry run');
      await tab.sees('The dry run failed', tab.dialog);
      expect(await tab.button('Retarget', tab.dialog).isDisabled()).toBe(true);

      await tab.confirm('Change the URLs');
      await tab.fill('New prefix', `${receiver.url}/new`);
      await tab.confirm('Dry run');
      await tab.sees('This will retarget 2 triggers and 1 schedule.', tab.dialog);
      expect(await api.read(triggerId)).toMatchObject({ callbackUrl });
      await tab.confirm('Retarget');
      await tab.sees('Done. Retargeted 2 triggers and 1 schedule.');
      expect(await api.read(triggerId)).toMatchObject({ callbackUrl: `${receiver.url}/new/hook` });
    });

    it("leads the admin from all dead letters to a caller's, and deletes it once it is idle", async () => {
      const [deadId] = await deadLetters(1);
      const { triggerId } = await api.add(later());
      const tab = await signIn('/all-dead-letters', ADMIN_KEY);
      await tab.row(caller).getByRole('link').click();
      await tab.sees(deadId, tab.heading);
      await tab.sees('Failed', tab.heading);

      await tab.open(`/callers/${caller}`);
      await tab.button('Delete').click();
      await tab.confirm('Delete the caller');
      await tab.sees('Could not delete the caller. The caller has unfinished triggers', tab.dialog);
      await api.cancel(triggerId);
      await tab.confirm('Delete the caller');
      await tab.sees(`Deleted ${caller}.`, tab.toast);
      expect((await admin.call('GET', `/v1/admin/callers/${caller}`)).status).toBe(404);
    });
  });

  it('cuts nothing and hides no action, at 1280 px and on a phone', async () => {
    const long = 'a-name-that-differs-only-at-its-very-end'.repeat(2).slice(0, 62);
    const fields = { callbackUrl: `${receiver.url}/${long}/${long}`, queue: long };
    const [triggerId] = await deadLetters(1, { ...fields, key: long });
    await putSchedule(long, { ...fields, timezone: 'America/Argentina/Buenos_Aires' });
    await api.call('POST', `/v1/schedules/${long}/run`);
    await counted(api, { failed: 2 });
    const tab = await signIn('/cluster', ADMIN_KEY);

    for (const [path, text] of [
      ['/', 'Due in the next day'],
      ['/triggers', 'answered 410'],
      [`/triggers/${triggerId}`, 'Dead-lettered'],
      ['/dead-letters', long],
      ['/schedules', long],
      [`/schedules/${long}`, 'Attempts'],
      ['/queues', long],
      ['/all-dead-letters', long],
      ['/cluster', 'Serving'],
      [`/callers/${caller}`, 'Revoke'],
    ]) {
      await tab.open(`${path}?caller=${caller}`);
      await tab.page.getByText(text).first().waitFor({ state: 'attached' });
      await tab.page.getByRole('progressbar').first().waitFor({ state: 'detached' });
      for (const width of [375, 1280]) {
        await tab.page.setViewportSize({ width, height: 800 });
        expect({ path, width, cut: await tab.unreadable() }).toEqual({ path, width, cut: [] });
      }
    }
  });
});
