import { hash } from 'node:crypto';
import { latestRun, nextRun } from '@tocsin/cron';
import { URL_PREFIXES } from '@tocsin/destinations';
import type { Calendar, DecisionContext, RegionView } from '@tocsin/domain';
import type { PartitionContext } from './partition-context';

const calendar: Calendar = { nextRun, latestRun };

/** For an export, and for a cluster that has global schedules and is no longer a region. */
const ALONE: RegionView = {
  isOnDuty: () => true,
  otherActive: () => undefined,
  longestSilenceMs: () => 0,
  hashOf: (text) => hash('sha256', text, 'buffer'),
};

export function decisionContextAt(
  now: number,
  { random, settings }: PartitionContext,
  regions = ALONE,
): DecisionContext {
  return {
    now,
    random: () => random.fraction(),
    randomBytes: (count) => random.bytes(count),
    calendar,
    urls: URL_PREFIXES,
    retention: settings.retention,
    regions,
  };
}
