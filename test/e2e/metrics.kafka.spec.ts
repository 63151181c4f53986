import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { counted } from './support/audit';
import { kafka } from './support/back-ends';
import { describeWith, run } from './support/programs';
import { answering, sharedSite } from './support/site';

const site = sharedSite();
const DOCKER = join(__dirname, '../../docker');
const TRACEPARENT = '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01';
let scrape;
let arrival;

beforeAll(async () => {
  const { api, tocsin } = await site.prepare({
    args: ['dev', ...kafka(), '--region', 'eu'],
    env: { TOCSIN_REGION_SECRET: 'shared-by-the-regions' },
  });
  const [good, bad] = await Promise.all([
    site.receiver(),
    site.receiver(answering(410)),
    tocsin.start(['--archive', join(tocsin.dataDir, 'archive')]),
  ]);
  const trigger = { callbackUrl: good.url, delaySeconds: 0, tags: ['a-tag'] };
  await api.call('POST', '/v1/triggers', trigger, { traceparent: TRACEPARENT });
  await api.addAll([
    { ...trigger, callbackUrl: bad.url },
    { ...trigger, delaySeconds: 3600 },
  ]);
  await counted(api, { delivered: 1, failed: 1, pending: 1 });
  scrape = (await api.call('GET', '/metrics')).text;
  [arrival] = good.arrivals.items;
});

it('passes the trace context of a registration on to the webhook', () => {
  expect(arrival.headers.traceparent).toBe(TRACEPARENT);
});

it('counts attempts, lateness and the backlog, under no label with a tag, a URL or an id', () => {
  expect(scrape.split('\n')).toEqual(
    expect.arrayContaining([
      'tocsin_attempts_total{outcome="delivered"} 1',
      'tocsin_attempts_total{outcome="http_4xx"} 1',
      'tocsin_attempt_lateness_seconds_count 2',
      'tocsin_triggers{status="pending"} 1',
      'tocsin_triggers{status="failed"} 1',
      'tocsin_partitions_serving 2',
    ]),
  );
  expect(scrape).not.toMatch(/a-tag|127\.0\.0\.1|trg_/);
});

it.each(['prometheus/alerts.yaml', 'grafana/tocsin.json', '../docs/monitoring.md'])(
  'has every metric that %s names',
  (file) => {
    const named = new Set(readFileSync(join(DOCKER, file), 'utf8').match(/\btocsin_[a-z_]+/g));
    expect(named.size).toBeGreaterThan(5);
    expect([...named].filter((name) => !scrape.includes(name))).toEqual([]);
  },
);

describeWith(['promtool'], 'promtool', () => {
  it('accepts the metrics', async () => {
    const { stdout, stderr } = await run('promtool', ['check', 'metrics'], scrape);
    expect(`${stdout}${stderr}`).toBe('');
  });

  it('accepts the rules, and sees them fire when they should', async () => {
    const [rules, cases] = ['alerts.yaml', 'alerts.test.yaml'].map((name) =>
      join(DOCKER, 'prometheus', name),
    );
    expect(String((await run('promtool', ['check', 'rules', rules])).stdout)).toContain('SUCCESS');
    expect(String((await run('promtool', ['test', 'rules', cases])).stdout)).toContain('SUCCESS');
  });
});
