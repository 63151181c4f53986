import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useSession } from '../api/session';
import { Link, useGo } from './address';
import { Logo } from './logo';
import { sectionsFor } from './sections';
import { ThemePicker } from './theme';

interface Props {
  readonly callers: readonly string[];
  readonly onSignOut: () => void;
}

export function Sidebar({ callers, onSignOut }: Props): ReactNode {
  const { isAdmin, caller } = useSession();
  const [location] = useLocation();
  const go = useGo();
  const current = `/${location.split('/')[1] ?? ''}`;
  return (
    <aside className="sidebar">
      <Logo />
      <div className="caller">
        <span className="eyebrow">{isAdmin ? 'Admin, viewing' : 'Caller'}</span>
        {isAdmin && caller !== null ? (
          <select
            aria-label="Caller"
            value={caller}
            onChange={({ target }) => go(current, { caller: target.value })}
          >
            {[...new Set([...callers, caller])].map((id) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        ) : (
          <strong className="clip">{caller ?? 'No callers'}</strong>
        )}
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
