import { type Verdict, VIOLATION_KINDS } from './checker';
import type { Strike } from './faults';
import { isCancelled, type Story } from './history';
import type { Plan } from './plan';

type Figures = Readonly<Record<string, number>>;

export interface Report extends Verdict {
  readonly plan: Plan;
  readonly triggers: Figures;
  /** From `fireAt` to the first attempt. */
  readonly latenessMs: Figures;
  readonly housekeeping: Figures;
  readonly strikes: readonly Strike[];
  /** Other reasons why the run failed: it broke off, or it did not test what it should. */
  readonly problems: readonly string[];
  /** Kept only after a failure. */
  readonly logDirectory?: string;
}

const PERCENTILES = { p50: 0.5, p90: 0.9, p99: 0.99, 'p99.9': 0.999, max: 1 };

export function hasPassed({ violations, problems }: Report): boolean {
  return violations.length === 0 && problems.length === 0;
}

export function countTriggers(stories: readonly Story[]): Figures {
  const count = (test: (story: Story) => boolean): number => stories.filter(test).length;
  return {
    offered: stories.length,
    acknowledged: count(({ acknowledged }) => acknowledged),
    'answered 202': count(({ undecidedId }) => undecidedId !== undefined),
    delivered: count(({ sightings }) => sightings.some(({ succeeded }) => succeeded)),
    pulled: count(({ isPulled, sightings }) => isPulled === true && sightings.length > 0),
    cancelled: count(isCancelled),
    'cancels answered 200': count(({ cancelledAt }) => cancelledAt !== undefined),
    'dead-lettered': count(({ deadLettered }) => deadLettered === true),
    'still pending': count(({ status }) => status === 'pending'),
  };
}

export function latenessOf(stories: readonly Story[]): Figures {
  const sorted = Float64Array.from(
    stories.flatMap(({ sightings: [first], fireAt }) => (first ? first.at - fireAt : [])),
  ).sort();
  const at = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? 0;
  return Object.fromEntries(Object.entries(PERCENTILES).map(([name, share]) => [name, at(share)]));
}

export function formatReport(report: Report): string {
  const { plan, strikes, violations, problems, logDirectory } = report;
  const faults = plan.faults.map((kind) =>
    row(kind, strikes.filter((strike) => strike.kind === kind).length),
  );
  const broken = VIOLATION_KINDS.map((kind) => {
    const found = violations.find((violation) => violation.kind === kind);
    return row(kind, found?.count ?? 0, found?.examples.join(' '));
  });
  return [
    ...['Triggers', ...rows(report.triggers), row('duplicate attempts', report.duplicates)],
    ...['Lateness of first attempts (ms)', ...rows(report.latenessMs)],
    ...['Housekeeping', ...rows(report.housekeeping)],
    ...(faults.length > 0 ? ['Faults', ...faults] : []),
    ...['Violations', ...broken],
    ...problems.map((problem) => `Problem: ${problem}`),
    `${hasPassed(report) ? 'Passed' : 'FAILED'} with seed ${plan.seed}.`,
    ...(logDirectory === undefined ? [] : [`The processes' logs are in ${logDirectory}.`]),
  ].join('\n');
}

function rows(figures: Figures): string[] {
  return Object.entries(figures).map(([name, value]) => row(name, value));
}

function row(name: string, value: number, remark = ''): string {
  return `  ${name.padEnd(30)}${value.toLocaleString('en-US').padStart(10)}  ${remark}`.trimEnd();
}
