import { latestRun, nextRun } from '@tocsin/cron';
import type { Calendar, Circumstances } from '@tocsin/domain';
import type { PartitionContext } from './partition-context';

const calendar: Calendar = { nextRun, latestRun };

export function circumstancesAt(
  now: number,
  { random, settings }: PartitionContext,
): Circumstances {
  return {
    now,
    random: () => random.fraction(),
    randomBytes: (count) => random.bytes(count),
    calendar,
    retention: settings.retention,
  };
}
