import {
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
  type UseQueryResult,
} from '@tanstack/react-query';
import { type Answer, type Call, type Parameters, send } from './client';
import { type Session, useSession } from './session';

export const REFRESH_MS = 2000;

export type Reading<Body> = UseQueryResult<Answer<Body>>;

/** The admin has to say whose things it means, except on its own routes. */
export function scoped({ isAdmin, caller }: Session, call: Call): Call {
  if (!isAdmin || call.path.startsWith('/admin/')) return call;
  return { ...call, parameters: { ...call.parameters, caller } };
}

/** Reads, and again every so often while updates are live. */
export function useRead<Body>(path: string, parameters?: Parameters): Reading<Body> {
  const session = useSession();
  const call = scoped(session, { path, parameters });
  return useQuery({
    queryKey: [call],
    queryFn: () => send<Body>(session.key, call),
    refetchInterval: session.isLive && REFRESH_MS,
    refetchOnWindowFocus: session.isLive,
  });
}

/** Makes a change, and then reads again whatever is shown. */
export function useChange<Body>(): UseMutationResult<Body, Error, Call> {
  const session = useSession();
  const queries = useQueryClient();
  return useMutation({
    mutationFn: async (call) => (await send<Body>(session.key, scoped(session, call))).body,
    onSettled: () => void queries.invalidateQueries(),
  });
}
