import { QueryCache, QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { ApiError } from '../api/client';
import { forgetKey, storedKey } from '../api/session';
import { SignIn } from './sign-in';
import { SignedIn } from './signed-in';

export function App(): ReactNode {
  const [key, setKey] = useState(storedKey);
  const [notice, setNotice] = useState<string | null>(null);
  const [queries] = useState(() => {
    const onError = (error: Error): void => {
      if (error instanceof ApiError && error.status === 401) {
        signOut('Your key has expired or was revoked.');
      }
    };
    // Polling is the retry. Tocsin may well be in reach of a browser that thinks it is offline.
    const options = { retry: false, networkMode: 'always' } as const;
    return new QueryClient({
      queryCache: new QueryCache({ onError }),
      defaultOptions: { queries: { ...options, gcTime: 60_000 }, mutations: options },
    });
  });

  function signOut(reason: string | null): void {
    forgetKey();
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
        <SignedIn apiKey={key} onSignOut={() => signOut(null)} />
      )}
    </QueryClientProvider>
  );
}
