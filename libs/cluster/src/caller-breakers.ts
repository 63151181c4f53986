import type { CallerBreakers } from './gateway';
import type { OpenBreaker, OpenBreakers } from './owner-questions';

/** Joins the partitions' answers, of which those that did not come are undefined. */
export function mergedBreakers(answers: readonly (OpenBreakers | undefined)[]): CallerBreakers {
  const merged = new Map<string, OpenBreaker>();
  for (const breaker of answers.flatMap((answer) => answer?.open ?? [])) {
    const other = merged.get(breaker.destination);
    merged.set(breaker.destination, other ? earliestOf(breaker, other) : breaker);
  }
  return {
    open: [...merged.values()].sort((a, b) => (a.destination < b.destination ? -1 : 1)),
    pulledQueues: answers.flatMap((answer) => answer?.pulledQueues ?? []),
    isComplete: !answers.includes(undefined),
  };
}

function earliestOf(a: OpenBreaker, b: OpenBreaker): OpenBreaker {
  return {
    destination: a.destination,
    openSince: Math.min(a.openSince, b.openSince),
    nextProbeAt:
      a.nextProbeAt === null || b.nextProbeAt === null
        ? null
        : Math.min(a.nextProbeAt, b.nextProbeAt),
  };
}
