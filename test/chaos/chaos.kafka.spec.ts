import { runChaos } from './chaos-run';
import { SHORT_TIMING } from './plan';
import { formatReport, hasPassed } from './report';

/** The others take long, since they wait for processes to start one after another. */
const faults = [
  'kill',
  'pause',
  'wipe',
  'kill-leader',
  'pause-brokers',
  'reset-link',
  'black-hole',
];

it('keeps its promises through a short run of faults', async () => {
  const plan = { durationMs: 0, ratePerSecond: 100, seed: 1, faults, timing: SHORT_TIMING };
  const report = await runChaos({ ...plan, keepsHistory: false });

  expect(hasPassed(report) ? 'passed' : formatReport(report)).toBe('passed');
  expect(report.strikes.map(({ kind }) => kind).sort()).toEqual(faults.toSorted());
}, 600_000);
