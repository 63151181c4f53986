import type { Results } from '../figures';

interface Row {
  readonly work: string;
  readonly value: number;
  readonly wanted: readonly [comparison: '≥' | '≤', bound: number];
}

const PEERS = ['BullMQ', 'pg-boss', 'graphile-worker'];

/** A figure that was not measured makes its value NaN, and the row is left out. */
function rowsOf(results: Results): Row[] {
  const of = (name: string, figure: string, who = 'Tocsin'): number =>
    results[name]?.[who]?.median[figure] ?? NaN;
  const best = (pick: typeof Math.max, name: string, figure: string): number =>
    pick(...PEERS.map((peer) => of(name, figure, peer)));
  const overBest = (pick: typeof Math.max, name: string, figure: string): number =>
    of(name, figure) / best(pick, name, figure);
  const overBullMq = (name: string, figure: string): number =>
    of(name, figure) / of(name, figure, 'BullMQ');
  const worstP99Of = (name: string): number => {
    const figures = Object.keys(results[name]?.Tocsin?.median ?? {});
    const p99s = figures.filter((figure) => figure.endsWith('P99Ms'));
    return p99s.length > 0 ? Math.max(...p99s.map((figure) => of(name, figure))) : NaN;
  };
  const atLeast = (work: string, value: number, bound: number): Row => ({
    work,
    value,
    wanted: ['≥', bound],
  });
  const atMost = (work: string, value: number, bound: number): Row => ({
    work,
    value,
    wanted: ['≤', bound],
  });

  const rate = 'deliveriesPerSecond';
  return [
    atMost(
      "CPU for a trigger's life, share of 0.1.0's",
      of('life', 'cpuUs') / of('life', 'cpuUs', 'Tocsin 0.1.0'),
      0.5,
    ),
    atMost('Heap bytes for a delivery, history included', of('life', 'fireHeapBytes'), 10_000),
    atLeast('Burst, times the best peer', overBest(Math.max, 'burst', rate), 1.2),
    atLeast(
      'Sustained, times the best peer',
      overBest(Math.max, 'sustained', 'registersPerSecond'),
      1.5,
    ),
    atLeast(
      "Kafka targets, times the best peer's webhooks",
      of('topic', rate) / best(Math.max, 'burst', rate),
      3,
    ),
    atLeast(
      'Batch applied, times the best peer',
      overBest(Math.max, 'batch', 'appliedPerSecond'),
      1,
    ),
    atLeast(
      'Pull and ack, times the best peer',
      overBest(Math.max, 'workers', 'jobsPerSecond'),
      1.5,
    ),
    atMost('p99 lateness of a waiting worker, in ms', of('workers', 'p99Ms'), 50),
    atLeast('Single registers, times BullMQ', overBullMq('register', 'registersPerSecond'), 1.2),
    atMost('Single registers, p99 in ms', of('register', 'p99Ms'), 50),
    atMost('p99 lateness at 1,000/s, in ms', of('lateness', 'at1000P99Ms'), 25),
    atMost(
      'p99 lateness at 1,000/s, times the best peer',
      overBest(Math.min, 'lateness', 'at1000P99Ms'),
      0.5,
    ),
    atMost(
      'p99 lateness at 5,000/s, times the best peer',
      overBest(Math.min, 'lateness', 'at5000P99Ms'),
      0.5,
    ),
    atMost('`precise`, p50 in ms', of('precise', 'p50Ms'), 1),
    atMost('`precise`, p99 in ms', of('precise', 'p99Ms'), 5),
    atMost('Many pending, resident MiB', of('pending', 'residentMiB'), 953),
    atMost(
      'Many pending, memory over that at a tenth',
      of('pending', 'residentMiB') / of('pending', 'residentAtATenthMiB'),
      1.5,
    ),
    atMost(
      'Many pending, seconds from a restart to a delivery',
      of('pending', 'restartSeconds'),
      10,
    ),
    atLeast('Flood, share of the burst rate', of('flood', rate) / of('burst', rate), 0.85),
    atLeast('Schedules, share of the burst rate', of('schedules', rate) / of('burst', rate), 0.7),
    atLeast('Restore, triggers a second', of('restore', 'restoredPerSecond'), 50_000),
    atMost('History, the worst p99 in ms', worstP99Of('history'), 100),
    atMost('Idle, percent of a core', of('idle', 'corePercent'), 5),
  ].filter(({ value }) => !Number.isNaN(value));
}

/** As Markdown. */
export function targetTable(results: Results): string {
  const lines = rowsOf(results).map(({ work, value, wanted: [comparison, bound] }) => {
    const isMet = comparison === '≥' ? value >= bound : value <= bound;
    const [found, aim] = [Number(value.toPrecision(3)), bound].map((each) =>
      each.toLocaleString('en'),
    );
    return `| ${work} | ${found ?? ''} | ${comparison} ${aim ?? ''} | ${isMet ? 'met' : '**missed**'} |`;
  });
  return ['| Measure | Found | Aim | |', '| --- | --- | --- | --- |', ...lines].join('\n');
}
