import type { ReactNode } from 'react';
import type { Reading } from '../api/reading';

interface Props<Value> {
  readonly reading: Reading<Value>;
  readonly children: (value: Value) => ReactNode;
}

/** What an action on many triggers would come to. */
export function DryRun<Value>({ reading: { value, error }, children }: Props<Value>): ReactNode {
  if (value !== undefined) return children(value);
  if (error === null) return <p className="muted">Counting…</p>;
  return (
    <p role="alert" className="notice bad">
      The dry run failed, and nothing was changed. {error.message}
    </p>
  );
}
