import type { RegionSettings, RegionSurvey } from '@tocsin/cluster';
import type { Cluster, GlobalGroupView, RegionView } from '@tocsin/contracts';

/** Joins what the partitions' owners say. */
export function regionsViewOf(
  { name, peers }: RegionSettings,
  isStandingDown: boolean,
  surveys: readonly RegionSurvey[],
): Pick<Cluster, 'regions' | 'globalSchedules'> {
  const others = Array.from(peers.keys(), (peer): RegionView => {
    const states = surveys.flatMap((survey) => survey.peers).filter((state) => state.name === peer);
    return {
      name: peer,
      status: states.length === 0 || states.some(({ isAway }) => isAway) ? 'away' : 'up',
      isStandingDown: states.some((state) => state.isStandingDown),
      silentMs: Math.round(Math.max(0, ...states.map(({ silentMs }) => silentMs))),
    };
  });
  const groups = new Map<string, GlobalGroupView>();
  for (const { regions, active, schedules } of surveys.flatMap((survey) => survey.groups)) {
    const key = [...regions, active].join();
    groups.set(key, {
      regions: [...regions],
      active,
      schedules: schedules + (groups.get(key)?.schedules ?? 0),
    });
  }
  return {
    regions: [{ name, status: 'here', isStandingDown, silentMs: 0 }, ...others],
    globalSchedules: [...groups.values()],
  };
}
