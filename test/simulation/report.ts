/** What a few hundred seeds must have led to. A check proves nothing about a path never taken. */
export const MILESTONES = [
  'seed without faults',
  'trigger delivered',
  'trigger retried',
  'trigger dead-lettered',
  'trigger fired a year later',
  'key repeated',
  'key reused',
  'key taken again',
  'cancel answered 200',
  'cancel in flight',
  'undecided cancel before a takeover',
  'register with no processor',
  'look-up answered',
  'duplicate attempt',
  'lease expired',
  'lease handed back',
  'takeover',
  'frame of a deposed owner',
  'repeated frame',
  'late append',
  'lost acknowledgement',
  'multi-page snapshot',
  'restore from a snapshot',
  'journal trimmed',
  'inbox trimmed',
  'damaged store rebuilt',
  'store compared',
  'wheel overflow',
  'row forgotten',
  'reconciler page',
  'clock distrusted',
  'graceful stop',
  'repeat read after the retention',
  'trigger expired',
  'bystander on time',
  'breaker opened',
  'probe',
  'breaker closed',
  'backlog spilled',
  'backlog refilled',
  'lane overflow',
  'permits offered',
  'queue at its concurrency',
  'queue at its rate',
  'trigger waited out a pause',
  'priority kept after a resume',
] as const;

export type Milestone = (typeof MILESTONES)[number];

export interface SeedReport {
  readonly seed: number;
  readonly violations: readonly string[];
  /** How often each milestone was reached, and each fault injected. */
  readonly counts: Readonly<Record<string, number>>;
}
