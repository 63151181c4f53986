import { latestRun, nextRun } from '@tocsin/cron';
import { URL_PREFIXES } from '@tocsin/destinations';
import type { Calendar, DecisionContext } from '@tocsin/domain';
import type { PartitionContext } from './partition-context';

const calendar: Calendar = { nextRun, latestRun };

export function decisionContextAt(
  now: number,
  { random, settings }: PartitionContext,
): DecisionContext {
  return {
    now,
    random: () => random.fraction(),
    randomBytes: (count) => random.bytes(count),
    calendar,
    urls: URL_PREFIXES,
    retention: settings.retention,
  };
}
