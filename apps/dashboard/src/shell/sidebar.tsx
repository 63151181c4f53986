import type { CallerList } from '@tocsin/contracts';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useRead } from '../api/reading';
import { useSession } from '../api/session';
import { Link, useGo } from './address';
import { Logo } from './logo';
import { sectionsFor } from './sections';
import { ThemePicker } from './theme';

function useSection(): string {
  const [location] = useLocation();
  return `/${location.split('/')[1] ?? ''}`;
}

function CallerPicker(): ReactNode {
  const { caller } = useSession();
  const callers = useRead<CallerList>('/admin/callers').value?.body.items ?? [];
  const section = useSection();
  const go = useGo();
  return (
    <select
      aria-label="Caller"
      value={caller ?? ''}
      onChange={({ target }) => go(section, { caller: target.value })}
    >
      {caller === null && <option value="">Choose…</option>}
      {[...new Set(callers.map(({ id }) => id).concat(caller ?? []))].map((id) => (
        <option key={id}>{id}</option>
      ))}
    </select>
  );
}

export function Sidebar({ onSignOut }: { readonly onSignOut: () => void }): ReactNode {
  const { isAdmin, caller } = useSession();
  const current = useSection();
  return (
    <aside className="sidebar">
      <Logo />
      <div className="caller">
        <span className="eyebrow">{isAdmin ? 'Admin, viewing' : 'Caller'}</span>
        {isAdmin ? <CallerPicker /> : <strong>{caller}</strong>}
      </div>
      <nav aria-label="Sections">
        {sectionsFor(isAdmin).map(({ to, name, icon }) => (
          <Link key={to} to={to} aria-current={to === current ? 'page' : undefined}>
            <svg viewBox="0 0 16 16" aria-hidden>
              <path d={icon} />
            </svg>
            {name}
          </Link>
        ))}
      </nav>
      <footer>
        <ThemePicker />
        <button onClick={onSignOut}>Sign out</button>
      </footer>
    </aside>
  );
}
