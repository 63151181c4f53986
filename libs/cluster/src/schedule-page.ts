import { scheduleKey } from '@tocsin/domain';
import type { SchedulePage } from './gateway';
import type { Listed } from './owner-questions';

/**
 * Merges the partitions' lists, each asked for one more than `limit`. The page stops where any of
 * them was cut, since that partition's next name may come before the others'.
 */
export function mergedPage(lists: readonly Listed[], limit: number): SchedulePage {
  const [cut] = lists
    .flatMap(({ found, isCut, through }) => (isCut ? (through ?? found.at(-1)?.name ?? []) : []))
    .sort(byName);
  const known = lists
    .flatMap(({ found }) => found)
    .filter(({ name }) => cut === undefined || byName(name, cut) <= 0)
    .sort((a, b) => byName(a.name, b.name));
  const schedules = known.slice(0, limit);
  const next = known.length > limit ? schedules.at(-1)?.name : cut;
  return { type: 'SchedulePage', schedules, next: next ?? null };
}

function byName(one: string, other: string): number {
  const [a, b] = [scheduleKey('', one), scheduleKey('', other)];
  return a < b ? -1 : Number(a > b);
}
