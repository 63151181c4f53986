import { QueryCache, QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { hasStatus } from '../api/client';
import { forgetKey, forgetKeysOfAllTabs, storedKey, watchOtherTabs } from '../api/stored-key';
import { SignIn } from './sign-in';
import { SignedIn } from './signed-in';

export function App(): ReactNode {
  const [key, setKey] = useState(storedKey);
  const [notice, setNotice] = useState<string | null>(null);
  const [queries] = useState(() => {
    const onError = (error: Error): void => {
      if (hasStatus(error, 401)) {
        forgetKey();
        leave('Your key has expired or was revoked.');
      }
    };
    // Polling is the retry. Tocsin may well be in reach of a browser that thinks it is offline.
    const options = { retry: false, networkMode: 'always' } as const;
    return new QueryClient({
      queryCache: new QueryCache({ onError }),
      // A page that is opened again starts empty: what it showed before may be gone.
      defaultOptions: { queries: { ...options, gcTime: 0 }, mutations: options },
    });
  });

  useEffect(
    () =>
      watchOtherTabs(() => {
        if (key !== null && storedKey() !== key) leave('You were signed out in another tab.');
      }),
    [key],
  );

  function signOut(): void {
    forgetKeysOfAllTabs();
    leave(null);
  }

  function leave(reason: string | null): void {
    setKey(null);
    setNotice(reason);
  }

  function signIn(accepted: string): void {
    queries.clear();
    setKey(accepted);
  }

  return (
    <QueryClientProvider client={queries}>
      {key === null ? (
        <SignIn notice={notice} onSignedIn={signIn} />
      ) : (
        <SignedIn apiKey={key} onSignOut={signOut} />
      )}
    </QueryClientProvider>
  );
}
