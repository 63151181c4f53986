import { formatInstant, type Problem } from '@tocsin/contracts';
import { clip } from './clip';
import type { PublicRecord } from './public-record';

/** A topic may keep its producers' timestamps, and those can lie beyond any date. */
const LAST_INSTANT = Date.UTC(9999, 11, 31);

/** A record of an intake topic that had no effect. Its value is left out: it may hold secrets. */
export interface RefusedRecord {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  /** The record's append time, or when an owner refused it. A repeat must state the same. */
  readonly at: number;
  readonly problem: Problem;
  /* As far as the record could be read. */
  readonly caller?: string | null | undefined;
  readonly triggerId?: string | null | undefined;
  readonly key?: string | null | undefined;
  /** Of a schedule. */
  readonly name?: string | null | undefined;
}

export function rejectionOf(refused: RefusedRecord): PublicRecord {
  const { topic, partition, offset, at, problem } = refused;
  return {
    envelope: {
      // With the time, since offsets start again in a topic that was deleted and made anew.
      eventId: `${topic}-${partition}-${offset}-${at}`,
      type: 'RequestRejected',
      at: formatInstant(Math.min(Math.max(at, 0), LAST_INSTANT)),
      caller: clipped(refused.caller),
      triggerId: clipped(refused.triggerId),
      key: clipped(refused.key),
    },
    details: {
      schedule: clipped(refused.name),
      source: { topic, partition, offset },
      problem: {
        ...problem,
        detail: clip(problem.detail),
        field: clipped(problem.field) ?? undefined,
      },
    },
  };
}

const clipped = (text: string | null | undefined): string | null =>
  typeof text === 'string' ? clip(text) : null;
