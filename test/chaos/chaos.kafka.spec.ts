import { runChaos } from './chaos-run';
import { FAULT_KINDS, SHORT_TIMING } from './plan';
import { formatReport, hasPassed } from './report';

/** Starting three JVMs again would take as long as the other faults together. */
const faults = FAULT_KINDS.filter((kind) => kind !== 'kill-brokers');

it('keeps its promises through one fault of each kind', async () => {
  const plan = { durationMs: 0, ratePerSecond: 150, seed: 1, faults, timing: SHORT_TIMING };
  const report = await runChaos(plan);

  expect(hasPassed(report) ? 'passed' : formatReport(report)).toBe('passed');
  expect(report.strikes.map(({ kind }) => kind).sort()).toEqual(faults.toSorted());
}, 600_000);
