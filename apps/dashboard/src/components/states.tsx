import { type ReactNode, useState } from 'react';
import { ApiError } from '../api/client';
import type { Reading } from '../api/hooks';
import { dateTimeText } from '../text/time';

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

const isNotFound = (error: Error | null): boolean =>
  error instanceof ApiError && error.status === 404;

export function Failure({ error }: { readonly error: Error }): ReactNode {
  return (
    <div role="alert">
      <Empty title={isNotFound(error) ? 'Not found' : 'This could not be loaded'}>
        {error.message}
      </Empty>
    </div>
  );
}

interface LoadedProps<Body> {
  readonly reading: Reading<Body>;
  /** Shown for a 404, where that is no failure. */
  readonly missing?: ReactNode;
  readonly children: (body: Body, text: string) => ReactNode;
}

/** Shows what was read. In an outage the last answer stays, marked with its time. */
export function Loaded<Body>({ reading, missing, children }: LoadedProps<Body>): ReactNode {
  const { data, dataUpdatedAt, errorUpdateCount } = reading;
  // A reading with no data forgets its error during each new try, which would flicker.
  const [lastError, setLastError] = useState(reading.error);
  if (reading.error !== null && reading.error !== lastError) setLastError(reading.error);

  if (missing && isNotFound(data === undefined ? lastError : reading.error)) return missing;
  if (data === undefined) {
    return errorUpdateCount > 0 && lastError ? <Failure error={lastError} /> : <Loading />;
  }
  return (
    <>
      {reading.error && (
        <p role="alert" className="notice warn">
          {reading.error.message} This is how it stood at {dateTimeText(dataUpdatedAt)}.
        </p>
      )}
      {children(data.body, data.text)}
    </>
  );
}
