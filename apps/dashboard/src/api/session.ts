import { createContext, use } from 'react';
import { type Answer, type Call, send } from './client';

export interface Session {
  readonly key: string;
  readonly isAdmin: boolean;
  /** Whose things are shown. Null for an admin whose address names no caller. */
  readonly caller: string | null;
  readonly isLive: boolean;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (session === null) throw new Error('Expected a session');
  return session;
}

export type Send = <Body>(call: Call) => Promise<Answer<Body>>;

/** The admin has to say whose things it means, except on its own routes. */
export function useSend(): Send {
  const { key, isAdmin, caller } = useSession();
  return (call) => {
    const namesCaller = isAdmin && !call.path.startsWith('/admin/');
    return send(key, namesCaller ? { ...call, parameters: { ...call.parameters, caller } } : call);
  };
}
