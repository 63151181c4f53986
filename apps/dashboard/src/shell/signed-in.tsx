import { useQuery } from '@tanstack/react-query';
import type { CallerList, Identity } from '@tocsin/contracts';
import { type ReactNode, useState } from 'react';
import { send } from '../api/client';
import { REFRESH_MS } from '../api/hooks';
import { SessionContext } from '../api/session';
import { Failure, Loading } from '../components/states';
import { Toasts } from '../components/toasts';
import { useParameters } from './address';
import { Routes } from './routes';
import { Sidebar } from './sidebar';
import { TopBar } from './top-bar';

interface Rights {
  readonly isAdmin: boolean;
  /** Those whose things the key may see. */
  readonly callers: readonly string[];
}

async function identify(key: string): Promise<Rights> {
  const { caller } = (await send<Identity>(key, { path: '/whoami' })).body;
  if (caller !== null) return { isAdmin: false, callers: [caller] };
  const { items } = (await send<CallerList>(key, { path: '/admin/callers' })).body;
  return { isAdmin: true, callers: items.map(({ id }) => id) };
}

interface Props {
  readonly apiKey: string;
  readonly onSignOut: () => void;
}

export function SignedIn({ apiKey: key, onSignOut }: Props): ReactNode {
  const [isLive, setLive] = useState(true);
  const named = useParameters().caller;
  const { data, error } = useQuery({
    queryKey: ['identity'],
    queryFn: () => identify(key),
    refetchInterval: ({ state }) => state.data === undefined && REFRESH_MS,
  });
  if (data === undefined) {
    return <main className="sign-in">{error ? <Failure error={error} /> : <Loading />}</main>;
  }

  const { isAdmin, callers } = data;
  const caller = (isAdmin ? named : undefined) ?? callers[0] ?? null;
  return (
    <SessionContext value={{ key, isAdmin, caller, isLive }}>
      <Toasts>
        <div className="shell">
          <a className="skip" href="#content">
            Skip to the content
          </a>
          <Sidebar callers={callers} onSignOut={onSignOut} />
          <div className="column">
            <TopBar onLive={setLive} />
            <main id="content" tabIndex={-1} key={caller}>
              {named !== undefined && named !== caller && (
                <p className="notice warn">
                  This link is for the caller {named}, and you are signed in as {caller}.
                </p>
              )}
              <Routes />
            </main>
          </div>
        </div>
      </Toasts>
    </SessionContext>
  );
}
