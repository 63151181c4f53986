import { createContext, use } from 'react';

const STORED_KEY = 'tocsin.key';

export interface Session {
  readonly key: string;
  readonly isAdmin: boolean;
  /** Whose things are shown. Null for an admin while there is no caller. */
  readonly caller: string | null;
  readonly isLive: boolean;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (session === null) throw new Error('Expected a session');
  return session;
}

export function storedKey(): string | null {
  return sessionStorage.getItem(STORED_KEY) ?? localStorage.getItem(STORED_KEY);
}

export function storeKey(key: string, outlastsTab: boolean): void {
  (outlastsTab ? localStorage : sessionStorage).setItem(STORED_KEY, key);
}

export function forgetKey(): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(STORED_KEY);
}
