import type { CallerList } from '@tocsin/contracts';
import { type ReactNode, useEffect, useState } from 'react';
import { useRead } from '../api/reading';
import { useSession } from '../api/session';
import { Page } from '../components/page';
import { Empty, Loaded } from '../components/states';
import { Link, setParameters, useOwnPath, useParameters } from './address';

/**
 * A caller's page is shown only at an address that names that caller. Two callers may each have a
 * schedule of one name, so a guess could put the wrong one under a Delete button.
 */
export function CallerGate({ children }: { readonly children: ReactNode }): ReactNode {
  const { caller } = useSession();
  const { caller: named = '' } = useParameters();
  if (caller === null) return <ChooseCaller />;
  if (named === '') return <NameInAddress caller={caller} />;
  if (named === caller) return children;
  return (
    <Page title="Another caller’s address">
      <p className="notice warn">
        This address is for the caller {named}, and you are signed in as {caller}.{' '}
        <Link to="/">Go to your overview</Link>
      </p>
    </Page>
  );
}

function NameInAddress({ caller }: { readonly caller: string }): ReactNode {
  useEffect(() => setParameters({ caller }, true), [caller]);
  return null;
}

function ChooseCaller(): ReactNode {
  const reading = useRead<CallerList>('/admin/callers');
  return (
    <Page title="Choose a caller">
      <div className="card">
        <Loaded reading={reading}>
          {({ body }) => <Choices callers={body.items.map(({ id }) => id)} />}
        </Loaded>
      </div>
    </Page>
  );
}

function Choices({ callers }: { readonly callers: readonly string[] }): ReactNode {
  const location = useOwnPath();
  const parameters = useParameters();
  const [only] = useState(callers.length === 1 ? callers[0] : undefined);
  if (only !== undefined) return <NameInAddress caller={only} />;
  if (callers.length === 0) return <NoCallers />;
  return (
    <nav className="choices" aria-label="Callers">
      {callers.map((caller) => (
        <Link key={caller} to={location} parameters={{ ...parameters, caller }}>
          {caller}
        </Link>
      ))}
    </nav>
  );
}

export function NoCallers(): ReactNode {
  return (
    <Empty title="No callers">
      Create one with <code>tocsin callers put</code>.
    </Empty>
  );
}
