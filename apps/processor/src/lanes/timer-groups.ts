import type { IndexEntry } from '@tocsin/domain';

export interface TimerEntry extends IndexEntry {
  /** Set on the first entry of a timer group, which stands in for the rest of the group. */
  readonly leadsGroup?: true;
}

/**
 * A timer group is at least `minGroupSize` entries with one lane, priority and instant. This
 * replaces each group among sorted entries by its first entry.
 *
 * A million triggers for 09:00 then take one timer for each page, so the sweep can read past them
 * to the triggers behind. At 09:00 their lane reads them from the store.
 */
export function collapseGroups(entries: readonly TimerEntry[], minGroupSize: number): TimerEntry[] {
  const collapsed: TimerEntry[] = [];
  let start = 0;
  entries.forEach((entry, index) => {
    if (entries[index + 1]?.at === entry.at) return;
    const instant = entries.slice(start, (start = index + 1));
    const kept = instant.length < minGroupSize ? instant : collapseInstant(instant, minGroupSize);
    for (const each of kept) collapsed.push(each);
  });
  return collapsed;
}

function collapseInstant(entries: readonly TimerEntry[], minGroupSize: number): TimerEntry[] {
  const groups = new Map<string, TimerEntry[][]>();
  const groupOf = ({ lane, priority }: TimerEntry): TimerEntry[] => {
    let byPriority = groups.get(lane);
    if (!byPriority) groups.set(lane, (byPriority = []));
    return (byPriority[priority] ??= []);
  };
  for (const entry of entries) groupOf(entry).push(entry);
  return entries
    .filter((entry) => groupOf(entry).length < minGroupSize || groupOf(entry)[0] === entry)
    .map((entry) =>
      groupOf(entry).length < minGroupSize ? entry : { ...entry, leadsGroup: true },
    );
}
