import type { Answered } from '@tocsin/domain';
import { type History, joinStatistics, statisticsOf, statisticsQueryOf } from '@tocsin/history';

export const answeredWith = <Value>(value: Value): Promise<Answered<Value>> =>
  Promise.resolve({ type: 'Answered', value, lagMs: 7 });

/** History in which nothing has happened. A test replaces the calls that it is about. */
export function emptyHistory(): History {
  return {
    triggers: () => answeredWith({ items: [], nextCursor: null }),
    deadLetters: () => answeredWith({ items: [], nextCursor: null }),
    record: () => answeredWith(null),
    statistics: (_, window) =>
      answeredWith(statisticsOf(joinStatistics([]), statisticsQueryOf(window, window.to))),
    deadLetterGroups: () => answeredWith({ groups: [], total: 0 }),
    destinations: () => answeredWith([]),
    queues: () => answeredWith([]),
    runResults: () => Promise.resolve(new Map()),
    lags: () => Promise.resolve([]),
  };
}
