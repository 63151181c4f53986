import { type Fence, NO_CLAIM_YET } from '@tocsin/journal';
import type { Position } from '@tocsin/log';
import { OperatorError } from '@tocsin/system';

/** A point between two records of the journal, with what the reader's rule needs there. */
export interface Place extends Fence {
  readonly offset: number;
}

/** How far one partition is archived. */
export interface Progress {
  /** Every event before this is in the store. */
  readonly done: Place;
  /** Where the next file ends, once that is settled. The file may or may not be in the store. */
  readonly promised?: Place;
}

export const placeAt = (offset: number): Place => ({ offset, ...NO_CLAIM_YET });

export const reachOf = ({ done, promised = done }: Progress): number => promised.offset;

export function positionOf({ done, promised }: Progress): Position {
  const next = promised ? [promised.offset, promised.epoch, promised.sequence] : [];
  return { offset: done.offset, metadata: ['v1', done.epoch, done.sequence, ...next].join(' ') };
}

/** A position that an operator set by hand has no metadata, so reading resumes at the next claim. */
export function progressIn({ offset, metadata }: Position): Progress {
  if (metadata === '') return { done: placeAt(offset) };
  if (!/^v1 -?\d+ \d+(?: \d+ \d+ \d+)?$/.test(metadata)) {
    throw new OperatorError(
      "The archive's position is damaged, or a later release wrote it. " +
        `Expected format v1, found ${JSON.stringify(metadata.slice(0, 80))}.`,
    );
  }
  const [epoch = 0, sequence = 0, ...next] = metadata.split(' ').slice(1).map(Number);
  const done = { offset, epoch, sequence };
  if (next.length === 0) return { done };
  const [end = 0, endEpoch = 0, endSequence = 0] = next;
  return { done, promised: { offset: end, epoch: endEpoch, sequence: endSequence } };
}

/** The store's copy of a position. */
export function bookmarkOf(progress: Progress): Buffer {
  const { offset, metadata } = positionOf(progress);
  return Buffer.from(`${offset} ${metadata}\n`);
}

export function progressInBookmark(text: string): Progress {
  const [, offset, metadata = `?${text}`] = /^(\d+) (.+)\n$/.exec(text) ?? [];
  return progressIn({ offset: Number(offset), metadata });
}
