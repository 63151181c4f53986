import { execFileSync } from 'node:child_process';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { kafka } from './support/back-ends';
import { sharedSite } from './support/site';
import { until } from './support/until';

const site = sharedSite();
const ANSWER_WITHIN_MS = 6000;

/** On a new connection each time. One that is handed to the frozen worker gets no answer. */
const ask = (url) =>
  new Promise((resolve) => {
    get(url, { agent: false, signal: AbortSignal.timeout(ANSWER_WITHIN_MS) }, (response) =>
      resolve(text(response).then((body) => ({ status: response.statusCode, body }))),
    ).on('error', () => resolve({ body: '' }));
  });
const figureOf = ({ body }, name) => Number(new RegExp(`^${name} (.+)$`, 'm').exec(body)?.[1]);

it("keeps a frozen worker's counters in every scrape, and fails /healthz until it thaws", async () => {
  const { tocsin } = await site.dev([...kafka(), '--workers', '3']);
  const answered = (path) =>
    until(
      () => ask(tocsin.url + path),
      ({ status }) => status !== undefined,
    );
  const scrapeWith = (silent) =>
    until(
      () => answered('/metrics'),
      (page) => figureOf(page, 'tocsin_silent_workers') === silent,
    );
  const healthIs = (wanted) =>
    until(
      () => answered('/healthz'),
      ({ status }) => status === wanted,
    );
  await healthIs(200);
  const pages = [await scrapeWith(0)];

  const pid = parseInt(execFileSync('pgrep', ['-P', String(tocsin.pid)], { encoding: 'utf8' }));
  process.kill(pid, 'SIGSTOP');
  try {
    // The two other workers take turns, and only one of them can have made the first scrape.
    pages.push(await scrapeWith(1), await scrapeWith(1));
    expect((await healthIs(503)).body).toMatch(/Worker \d did not answer/);
  } finally {
    process.kill(pid, 'SIGCONT');
  }
  await healthIs(200);
  pages.push(await scrapeWith(0));

  const seconds = pages.map((page) => figureOf(page, 'process_cpu_seconds_total'));
  expect(seconds[0]).toBeGreaterThan(0);
  expect(seconds).toEqual(seconds.toSorted((a, b) => a - b));
  expect(await tocsin.stop('SIGTERM')).toBe(0);
});
