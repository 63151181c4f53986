import { type ReactNode, useSyncExternalStore } from 'react';
import { dateTimeText, type Instant, relativeText, TIME_ZONE, zonedText } from '../text/time';

const TICK_MS = 1000;

const listeners = new Set<() => void>();
let now = Date.now();
setInterval(() => {
  now = Date.now();
  listeners.forEach((listener) => listener());
}, TICK_MS);

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useNow = (): number => useSyncExternalStore(subscribe, () => now);

interface Props {
  readonly at: Instant | null;
}

export const NONE = <span className="muted">–</span>;

export function Time({ at }: Props): ReactNode {
  if (at === null) return NONE;
  const utc = new Date(at).toISOString();
  return (
    <time dateTime={utc} title={utc}>
      {dateTimeText(at)}
    </time>
  );
}

export function Relative({ at }: Props): ReactNode {
  const current = useNow();
  return at === null ? NONE : <span title={dateTimeText(at)}>{relativeText(at, current)}</span>;
}

interface ZonedProps extends Props {
  /** A schedule's zone. Where its clocks differ from the browser's, both times are shown. */
  readonly zone?: string | null;
}

export function TimeAndRelative({ at, zone }: ZonedProps): ReactNode {
  if (at === null) return NONE;
  const there = zone ? zonedText(at, zone) : null;
  const differs = there !== null && there !== dateTimeText(at);
  return (
    <>
      {differs && (
        <span className="zoned">
          <time>{there}</time> <span className="muted">{zone}</span>
        </span>
      )}
      <Time at={at} /> {differs && <span className="muted">{TIME_ZONE} </span>}
      <span className="muted relative">
        <Relative at={at} />
      </span>
    </>
  );
}
