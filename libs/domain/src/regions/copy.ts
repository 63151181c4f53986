import type { ScheduleName } from '../schedules/commands';
import type { Schedule, ScheduleDefinition, ScheduleProgress } from '../schedules/schedule';

/** Which of two definitions is the later. The fingerprint settles a tie in the same way everywhere. */
export interface Version {
  readonly updatedAt: number;
  readonly fingerprint: string;
}

/** What a region says of its copy of a global schedule, apart from the definition. */
export interface Copy
  extends
    ScheduleName,
    Version,
    Pick<ScheduleProgress, 'doneThrough' | 'spent' | 'runs' | 'switchedAt'> {
  readonly createdAt: number;
  readonly isPaused: boolean;
}

/** The owner gives itself this when another region has news of a schedule, or it may have come on duty. */
export interface SyncSchedule {
  readonly type: 'SyncSchedule';
  readonly key: string;
  readonly copy?: Copy | undefined;
  /** That of `copy`, if this region lacks it. */
  readonly definition?: ScheduleDefinition | undefined;
  readonly gone?: Gone;
}

/** The schedule was deleted, or else this region was taken off its list. */
export interface Gone {
  readonly at: number;
  readonly isDeleted: boolean;
}

export function copyOf({
  caller,
  name,
  createdAt,
  updatedAt,
  definition,
  progress,
}: Schedule): Copy {
  const { doneThrough, spent, runs, switchedAt, status } = progress;
  const { fingerprint } = definition;
  return {
    caller,
    name,
    createdAt,
    updatedAt,
    fingerprint,
    doneThrough,
    spent,
    runs,
    switchedAt,
    isPaused: status === 'paused',
  };
}

export function isLater(one: Version, other: Version): boolean {
  return one.updatedAt === other.updatedAt
    ? one.fingerprint > other.fingerprint
    : one.updatedAt > other.updatedAt;
}

/**
 * Each part is merged on its own, so a change in one region and a pause in another both hold.
 * The order in which copies are merged makes no difference.
 */
export function merged(ours: Copy, theirs: Copy): Copy {
  const latest = isLater(theirs, ours) ? theirs : ours;
  const switchedAt = Math.max(ours.switchedAt, theirs.switchedAt);
  const doneThrough = Math.max(ours.doneThrough, theirs.doneThrough);
  const both = [ours, theirs];
  return {
    ...latest,
    switchedAt,
    isPaused: both.some((copy) => copy.switchedAt === switchedAt && copy.isPaused),
    doneThrough,
    spent: [...new Set([...ours.spent, ...theirs.spent])].filter((slotAt) => slotAt > doneThrough),
    // A deleted schedule's runs do not count for a new one of its name.
    runs: Math.max(
      ...both.filter(({ createdAt }) => createdAt === latest.createdAt).map(({ runs }) => runs),
    ),
  };
}

export function hasNews(ours: Copy, theirs: Copy): boolean {
  const after = merged(ours, theirs);
  return (
    isLater(theirs, ours) ||
    (['switchedAt', 'isPaused', 'doneThrough', 'runs'] as const).some(
      (part) => after[part] !== ours[part],
    ) ||
    after.spent.some((slotAt) => !ours.spent.includes(slotAt))
  );
}
