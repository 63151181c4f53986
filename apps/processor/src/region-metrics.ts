import type { RegionSurvey } from '@tocsin/cluster';
import type { GlobalGroup } from '@tocsin/domain';
import { gauge, labelled, type Metric } from '@tocsin/telemetry';

/** @param surveys Of each partition that this process serves. */
export function regionMetrics(
  { name, peers }: { name: string; peers: readonly string[] },
  surveys: readonly RegionSurvey[],
): Metric[] {
  const groups = surveys.flatMap((survey) => survey.groups);
  const count = (test: (group: GlobalGroup) => boolean): number =>
    groups.filter(test).reduce((sum, { schedules }) => sum + schedules, 0);
  const states = surveys.flatMap((survey) => survey.peers);
  const missing = peers.map(
    (peer) => [peer, states.filter((state) => state.name === peer && state.isAway).length] as const,
  );
  return [
    gauge(
      'tocsin_global_schedules',
      'Global schedules, by what this region does for them.',
      labelled('duty', {
        primary: count(({ regions, active }) => active === name && regions[0] === name),
        standing_in: count(({ regions, active }) => active === name && regions[0] !== name),
        standing_by: count(({ active }) => active !== name),
      }),
    ),
    gauge(
      'tocsin_region_away_partitions',
      'Partitions for which another region has been silent past the time-out.',
      labelled('peer', Object.fromEntries(missing)),
    ),
  ];
}
