import type { ReactNode } from 'react';
import { Link } from '../shell/address';
import { Line } from './user-text';

interface PageProps {
  readonly title: string;
  readonly parent?: { readonly to: string; readonly name: string };
  /** Beside the title. */
  readonly badge?: ReactNode;
  readonly actions?: ReactNode;
  readonly children: ReactNode;
}

export function Page({ title, parent, badge, actions, children }: PageProps): ReactNode {
  return (
    <>
      <title>{`${title} · Tocsin`}</title>
      <header className="page-head">
        {parent && (
          <Link className="crumb" to={parent.to}>
            {parent.name}
          </Link>
        )}
        <h1>
          <Line text={title} />
        </h1>
        {badge}
        <div className="buttons">{actions}</div>
      </header>
      {children}
    </>
  );
}

interface CardProps {
  readonly title: string;
  readonly aside?: ReactNode;
  readonly children: ReactNode;
}

export function Card({ title, aside, children }: CardProps): ReactNode {
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <div className="aside">{aside}</div>
      </header>
      {children}
    </section>
  );
}
