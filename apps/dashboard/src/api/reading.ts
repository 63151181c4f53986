import { type QueryClient, useQuery } from '@tanstack/react-query';
import { useEffect, useId, useState } from 'react';
import { type Answer, hasStatus, type Parameters } from './client';
import { type Send, useSend, useSession } from './session';

export const REFRESH_MS = 2000;
/** A refresh, and the longest that a healthy Tocsin takes to answer it. */
const OVERDUE_AFTER_MS = REFRESH_MS + 3000;
const LIVE = 'live';

export interface Reading<Value> {
  /** The latest answer. It outlasts an outage, but not a 404: what is gone is not shown. */
  readonly value: Value | undefined;
  readonly readAt: number;
  /** Why the latest try failed, if it did. */
  readonly error: Error | null;
  /** A refresh should have come by now, and has neither come nor failed. */
  readonly isOverdue: boolean;
}

/** Reads one route, and again every so often while updates are live. */
export function useRead<Body>(path: string, parameters?: Parameters): Reading<Answer<Body>> {
  return useReading([path, parameters], (send) => send<Body>({ path, parameters }));
}

/** The same for what takes several calls. `name` must hold all that `read` depends on. */
export function useReading<Value>(
  name: readonly unknown[],
  read: (send: Send) => Promise<Value>,
): Reading<Value> {
  const { caller, isLive } = useSession();
  const send = useSend();
  const queryKey = [LIVE, caller, ...name];
  const query = useQuery({
    queryKey,
    queryFn: () => read(send),
    refetchInterval: isLive && REFRESH_MS,
    refetchOnWindowFocus: isLive,
  });
  const id = JSON.stringify(queryKey);
  const { data, dataUpdatedAt: readAt, errorUpdatedAt } = query;

  // A query with no data forgets its error during each new try, which would flicker.
  const [failure, setFailure] = useState<{ id: string; error: Error } | null>(null);
  if (query.error && query.error !== failure?.error) setFailure({ id, error: query.error });
  const error = errorUpdatedAt > readAt && failure?.id === id ? failure.error : null;

  // What a 404 has shown to be gone stays gone through a later outage.
  const [goneId, setGoneId] = useState('');
  const answerId = `${id} ${readAt}`;
  if (hasStatus(error, 404) && goneId !== answerId) setGoneId(answerId);

  const isOverdue = useHasLasted(`${answerId} ${String(isLive)}`, OVERDUE_AFTER_MS) && isLive;
  return { value: goneId === answerId ? undefined : data, readAt, error, isOverdue };
}

function useHasLasted(state: string, ms: number): boolean {
  const [lasted, setLasted] = useState<string | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setLasted(state), ms);
    return () => {
      clearTimeout(timer);
      setLasted(null);
    };
  }, [state, ms]);
  return lasted === state;
}

export const readAgain = (queries: QueryClient): Promise<void> =>
  queries.invalidateQueries({ queryKey: [LIVE] });

/** Reads once: for what is costly, and for what must not change while someone is asked to agree to it. */
export function useReadingOnce<Value>(
  name: readonly unknown[],
  read: (send: Send, signal: AbortSignal) => Promise<Value>,
): Reading<Value> {
  const send = useSend();
  const { data, dataUpdatedAt, error } = useQuery({
    queryKey: ['once', useSession().caller, ...name, useId()],
    queryFn: ({ signal }) => read(send, signal),
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  return { value: data, readAt: dataUpdatedAt, error, isOverdue: false };
}
