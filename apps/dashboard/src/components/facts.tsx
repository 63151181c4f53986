import { Fragment, type ReactNode } from 'react';

/** Names and values. One that is null, undefined or false is left out. */
export function Facts({ facts }: { readonly facts: Record<string, ReactNode> }): ReactNode {
  const given = Object.entries(facts).filter(([, value]) => (value ?? false) !== false);
  return (
    <dl className="facts">
      {given.map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

interface FigureProps {
  readonly name: string;
  readonly value: ReactNode;
  readonly note?: ReactNode;
  readonly isAlarming?: boolean;
}

export function Figure({ name, value, note, isAlarming }: FigureProps): ReactNode {
  return (
    <div className="figure">
      <span>{name}</span>
      <strong className={isAlarming ? 'alarming' : undefined}>{value}</strong>
      <small>{note}</small>
    </div>
  );
}
