import { type Schedule, scheduleKey } from '@tocsin/domain';
import type { SchedulePage } from './gateway';
import type { Listed } from './owner-questions';

/**
 * Merges the partitions' lists, each asked for one more than `limit`. The page stops where any of
 * them was cut, since that partition's next name may come before the others'.
 */
export function mergedPage(lists: readonly Listed[], limit: number): SchedulePage {
  const cuts = new Set(lists.map(({ found, isCut }) => isCut && found.at(-1)));
  const sorted = lists
    .flatMap(({ found }) => found)
    .map((schedule) => ({ schedule, key: scheduleKey(schedule.caller, schedule.name) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1));

  const schedules: Schedule[] = [];
  for (const { schedule } of sorted) {
    schedules.push(schedule);
    if (cuts.has(schedule) || (schedules.length === limit && sorted.length > limit)) {
      return { type: 'SchedulePage', schedules, next: schedule.name };
    }
  }
  return { type: 'SchedulePage', schedules, next: null };
}
