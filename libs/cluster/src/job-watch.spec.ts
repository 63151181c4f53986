import { ManualClock } from '@tocsin/system/testing';
import { jobOnceEnded } from './job-watch';

const running = (cancelled) => ({ endedAt: null, task: { cancelled } });
const ended = { endedAt: 0 };

it.each([
  [
    'waits for as long as it gets on',
    (s) => (s < 100 ? running(Math.floor(s / 20)) : ended),
    ended,
  ],
  ['waits through a failover', (s) => (s < 1 ? running(1) : s < 25 ? undefined : ended), ended],
  ['gives up if it stands still', (s) => (s < 40 ? running(1) : ended), undefined],
  ['gives up if no owner answers', (s) => (s < 40 ? undefined : ended), undefined],
  ['tells of a refusal', () => null, null],
])('%s', async (_, atSecond, expected) => {
  const clock = new ManualClock();
  const start = clock.monotonic();
  const ask = async () => atSecond((clock.monotonic() - start) / 1000);
  const result = jobOnceEnded(clock, new AbortController().signal, ask);
  await clock.advance(101_000);
  expect(await result).toBe(expected);
});
