import { type History, idOf, isFinished, type Story } from './history';

const MAX_EXAMPLES = 5;

export const VIOLATION_KINDS = [
  'lost',
  'early',
  'sent after cancel',
  'two triggers for one key',
  'two live leases',
  'changed payload',
  'dead-lettered by our outage',
  'duplicate without a fault',
  'exited by itself',
  'alarm',
  'history disagrees',
  'missing from history',
  'rebuilt history differs',
] as const;

export type ViolationKind = (typeof VIOLATION_KINDS)[number];

export interface Violation {
  readonly kind: ViolationKind;
  readonly count: number;
  readonly examples: readonly string[];
}

export interface Verdict {
  /** Only the kinds that occurred. */
  readonly violations: readonly Violation[];
  readonly duplicates: number;
}

/** Checks a history against the promises. It reads no clock and does no I/O. */
export function check(history: History): Verdict {
  const { stories, incidents, hadFaults, endedAt } = history;
  const storiesWhere = (test: (story: Story) => boolean): string[] =>
    stories.filter(test).map((story) => idOf(story) ?? `serial ${story.serial}`);
  const incidentsOf = (wanted: string): string[] =>
    incidents.filter(({ kind }) => kind === wanted).map((one) => `${one.process}: ${one.detail}`);

  const culprits: Partial<Record<ViolationKind, string[]>> = {
    lost: storiesWhere((story) => isLost(story, endedAt)),
    early: storiesWhere(({ sightings, fireAt }) => sightings.some(({ at }) => at < fireAt)),
    'sent after cancel': storiesWhere(({ sightings, cancelledAt = Infinity }) =>
      sightings.some(({ at }) => at > cancelledAt),
    ),
    'two triggers for one key': storiesWhere(hasTwoIds),
    'two live leases': storiesWhere(({ hadTwoLeases }) => hadTwoLeases === true),
    'changed payload': storiesWhere(({ sightings }) => sightings.some(({ isIntact }) => !isIntact)),
    'dead-lettered by our outage': storiesWhere(isWronglyDead),
    'duplicate without a fault': hadFaults ? [] : storiesWhere((story) => duplicatesIn(story) > 0),
    'exited by itself': incidentsOf('exited'),
    alarm: incidentsOf('alarm'),
  };
  return {
    violations: VIOLATION_KINDS.flatMap((kind) => violationOf(kind, culprits[kind] ?? [])),
    duplicates: stories.reduce((sum, story) => sum + duplicatesIn(story), 0),
  };
}

/** None if there are no culprits. */
export function violationOf(kind: ViolationKind, culprits: readonly string[]): Violation[] {
  const count = culprits.length;
  return count === 0 ? [] : [{ kind, count, examples: culprits.slice(0, MAX_EXAMPLES) }];
}

/** Neither `delivered` nor `failed` is taken on trust: the receiver or the topic must bear it out. */
function isLost(story: Story, endedAt: number): boolean {
  const { acknowledged, status, fireAt } = story;
  if (!acknowledged || isFinished(story)) return false;
  if (status === 'cancelled' || status === 'rejected') return false;
  return !(status === 'pending' && fireAt > endedAt);
}

function hasTwoIds({ triggerIds, sightings }: Story): boolean {
  return new Set([...triggerIds, ...sightings.map(({ triggerId }) => triggerId)]).size > 1;
}

/** A dead letter is earned only if the receiver itself failed each of the attempts. */
function isWronglyDead({ deadLettered, status, sightings, maxAttempts }: Story): boolean {
  if (deadLettered !== true && status !== 'failed') return false;
  const failed = sightings.filter(({ succeeded }) => !succeeded).map(({ attempt }) => attempt);
  return new Set(failed).size < maxAttempts;
}

function duplicatesIn({ sightings }: Story): number {
  return sightings.filter(({ triggerId, attempt }, index) =>
    sightings
      .slice(0, index)
      .some((past) => past.triggerId === triggerId && (past.succeeded || past.attempt === attempt)),
  ).length;
}
