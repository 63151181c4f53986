import type { ReactNode } from 'react';
import { hasStatus, isRefusal } from '../api/client';
import type { Reading } from '../api/reading';
import { dateTimeText } from '../text/time';
import { useReportStale } from './staleness';

export function Loading(): ReactNode {
  return (
    <div className="loading" role="progressbar" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

interface EmptyProps {
  readonly title: string;
  readonly children?: ReactNode;
}

export function Empty({ title, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children !== undefined && <p>{children}</p>}
    </div>
  );
}

export function Failure({ error }: { readonly error: Error }): ReactNode {
  const title = hasStatus(error, 404)
    ? 'This is gone, or never existed'
    : 'This could not be loaded';
  return (
    <div role="alert">
      <Empty title={title}>{error.message}</Empty>
    </div>
  );
}

interface LoadedProps<Value> {
  readonly reading: Reading<Value>;
  readonly children: (value: Value) => ReactNode;
}

/** Shows what was read. In an outage the last answer stays, marked with its time. */
export function Loaded<Value>({ reading, children }: LoadedProps<Value>): ReactNode {
  const { value, readAt, error, isOverdue } = reading;
  const trouble = error?.message ?? (isOverdue ? 'Tocsin is not answering.' : null);
  useReportStale(trouble !== null && (value !== undefined || !isRefusal(error)));

  if (value === undefined && error) return <Failure error={error} />;
  return (
    <>
      {trouble !== null && (
        <p role="alert" className="notice warn">
          {trouble} {value !== undefined && `This is how it stood at ${dateTimeText(readAt)}.`}
        </p>
      )}
      {value === undefined ? <Loading /> : children(value)}
    </>
  );
}
