import type { QueueReport } from '@tocsin/cluster';
import type { Taker } from '../lanes/lane';

export type Permits = Record<Taker, number>;

/**
 * Gives a queue's free permits to the best triggers that the partitions have reported, so that priority
 * applies across partitions too. A trigger that is pulled gets one only while workers want more.
 *
 * With 2 free, if partition 1 reports triggers of priorities 9 and 0, and partition 2 one of priority
 * 5, each gets one permit.
 */
export function sharePermits<Member extends { readonly report: QueueReport | undefined }>(
  members: readonly Member[],
  free: number,
  wanted: number,
): Map<Member, Permits> {
  const best = (taker: Taker, count: number) =>
    members
      .flatMap((member) => {
        const { waiting = [], waitingForWorkers = [] } = member.report ?? {};
        return (taker === 'workers' ? waitingForWorkers : waiting)
          .slice(0, count)
          .map(([priority, dueAt]) => ({ member, taker, priority, dueAt }));
      })
      .sort(byRank)
      .slice(0, count);

  const shares = new Map<Member, Permits>();
  const contenders = [...best('dispatchers', free), ...best('workers', Math.min(free, wanted))];
  for (const { member, taker } of contenders.sort(byRank).slice(0, free)) {
    const permits = shares.get(member) ?? { dispatchers: 0, workers: 0 };
    permits[taker]++;
    shares.set(member, permits);
  }
  return shares;
}

interface Ranked {
  readonly priority: number;
  readonly dueAt: number;
}

const byRank = (a: Ranked, b: Ranked): number => b.priority - a.priority || a.dueAt - b.dueAt;
