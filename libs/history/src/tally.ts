/** Counts by name. Tallies add up, so partitions and steps of time can be joined in any order. */
export type Tally = Record<string, number>;

export function add(tally: Tally, name: string | number, count: number): void {
  tally[name] = (tally[name] ?? 0) + count;
}

export function addAll(tally: Tally, more: Readonly<Tally>): Tally {
  for (const name in more) add(tally, name, more[name] ?? 0);
  return tally;
}

export function sumOf(tallies: readonly Readonly<Tally>[]): Tally {
  return tallies.reduce<Tally>(addAll, {});
}

/** The earlier of two moments, either of which may be missing. */
export function earlier(one: number | null, other: number | null): number | null {
  return one === null || other === null ? (one ?? other) : Math.min(one, other);
}
