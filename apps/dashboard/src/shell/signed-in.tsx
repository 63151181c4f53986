import { useQuery } from '@tanstack/react-query';
import type { Identity } from '@tocsin/contracts';
import { type ReactNode, useState } from 'react';
import { OneActionAtATime } from '../actions/turns';
import { send } from '../api/client';
import { REFRESH_MS } from '../api/reading';
import { SessionContext } from '../api/session';
import { Failure, Loading } from '../components/states';
import { Toasts } from '../components/toasts';
import { useParameters } from './address';
import { Routes } from './routes';
import { Sidebar } from './sidebar';
import { TopBar } from './top-bar';

interface Props {
  readonly apiKey: string;
  readonly onSignOut: () => void;
}

export function SignedIn({ apiKey: key, onSignOut }: Props): ReactNode {
  const [isLive, setLive] = useState(true);
  const { caller: named = '' } = useParameters();
  const { data, error } = useQuery({
    queryKey: ['identity'],
    queryFn: () => send<Identity>(key, { path: '/whoami' }),
    refetchInterval: ({ state }) => state.data === undefined && REFRESH_MS,
  });
  if (data === undefined) {
    return <main className="sign-in">{error ? <Failure error={error} /> : <Loading />}</main>;
  }

  const own = data.body.caller;
  const caller = own ?? (named === '' ? null : named);
  return (
    <SessionContext value={{ key, isAdmin: own === null, caller, isLive }}>
      <Toasts>
        <OneActionAtATime>
          <div className="shell">
            <a className="skip" href="#content">
              Skip to the content
            </a>
            <Sidebar onSignOut={onSignOut} />
            <div className="column">
              <TopBar onLive={setLive} />
              <main id="content" tabIndex={-1} key={caller}>
                <Routes />
              </main>
            </div>
          </div>
        </OneActionAtATime>
      </Toasts>
    </SessionContext>
  );
}
