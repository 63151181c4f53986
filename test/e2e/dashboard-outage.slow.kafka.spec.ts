import { startKafka } from '../kafka';
import { TEST_SECRETS } from '../support/tocsin-process';
import { kafkaAt } from './support/back-ends';
import { findChromium, launchChromium } from './support/browser';
import { DashboardTab } from './support/dashboard-tab';
import { describeUnless } from './support/programs';
import { PARTITIONS, sharedSite } from './support/site';

/** Less than a read's own time limit, so a page that waited for that would fail. */
const STALE_WITHIN_MS = 9000;

const site = sharedSite();

describeUnless(findChromium() ? [] : ['Chromium'], 'the dashboard in an outage', () => {
  let browser;
  let cluster;
  let tocsin;

  beforeAll(async () => {
    [browser, cluster] = await Promise.all([launchChromium(), startKafka()]);
    ({ tocsin } = await site.dev(kafkaAt(cluster.brokers)));
    await tocsin.serving(PARTITIONS);
  });
  afterAll(() => Promise.all([browser?.close(), cluster?.stop()]));

  const openCluster = async () =>
    DashboardTab.signIn(
      await browser.newContext(),
      tocsin.url,
      TEST_SECRETS.TOCSIN_ADMIN_KEY,
      '/cluster',
    );

  it('is stale within seconds of Tocsin freezing, and live again afterwards', async () => {
    const tab = await openCluster();
    await tab.sees('2 of 2');
    await tab.button('Live').waitFor();

    tocsin.signal('SIGSTOP');
    try {
      await tab.button('Stale').waitFor({ timeout: STALE_WITHIN_MS });
      await tab.sees('Tocsin is not answering. This is how it stood at');
    } finally {
      tocsin.signal('SIGCONT');
    }
    await tab.button('Live').waitFor();
    await tab.page.getByRole('alert').first().waitFor({ state: 'detached' });
    expect(tab.errors).toEqual([]);
    await tab.page.close();
  });

  it('lets the admin sign in while Kafka is frozen, and shows that on the cluster page', async () => {
    process.kill(cluster.pids[0], 'SIGSTOP');
    const tab = await openCluster();
    await tab.sees('Kafka is not answering');
    await tab.sees('Stored format');
    expect(tab.errors).toEqual([]);
  });
});
