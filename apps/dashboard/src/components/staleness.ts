import { useEffect, useSyncExternalStore } from 'react';

let staleParts = 0;
const listeners = new Set<() => void>();

function count(change: number): void {
  staleParts += change;
  listeners.forEach((listener) => listener());
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** For a part of the page to say that it is out of date. */
export function useReportStale(isStale: boolean): void {
  useEffect(() => {
    if (!isStale) return undefined;
    count(1);
    return () => count(-1);
  }, [isStale]);
}

export const useIsAnyPartStale = (): boolean =>
  useSyncExternalStore(subscribe, () => staleParts > 0);
