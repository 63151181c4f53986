/** What a scenario measured, by names that end in their unit. */
export type Figures = Record<string, number>;

/** By the name of the work, and then by who did it. */
export type Results = Partial<Record<string, Record<string, { median: Figures; runs: Figures[] }>>>;

/** By the nearest rank. */
export function percentile(values: readonly number[], fraction: number): number {
  const sorted = Float64Array.from(values).sort();
  return sorted[Math.max(0, Math.ceil(sorted.length * fraction) - 1)] ?? NaN;
}

export function spreadOf(valuesMs: readonly number[]): Figures {
  const at = (fraction: number): number => Number(percentile(valuesMs, fraction).toPrecision(3));
  return { p50Ms: at(0.5), p99Ms: at(0.99), maxMs: at(1) };
}

export const perSecond = (count: number, elapsedMs: number): number =>
  Math.round((count * 1000) / elapsedMs);

export function mediansOf(runs: readonly Figures[]): Figures {
  const names = Object.keys(runs[0] ?? {});
  const medianOf = (name: string): number =>
    percentile(
      runs.map((run) => run[name] ?? NaN),
      0.5,
    );
  return Object.fromEntries(names.map((name) => [name, medianOf(name)]));
}
