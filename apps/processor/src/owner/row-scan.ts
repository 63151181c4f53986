import {
  type AdvanceJob,
  type BulkChange,
  concerns,
  entryOn,
  type IndexEntry,
  type Job,
  keyOf,
  keyPrefixesOf,
} from '@tocsin/domain';
import { FULL_FRAME_BYTES, rowCodec } from '@tocsin/formats';
import { decisionContextAt } from '../decision-context';
import type { PartitionContext } from '../partition-context';
import type { Replica } from '../replica/replica';

/** Reading and changing this many takes about as long as a busy frame does. */
const MAX_ROWS = 500;
/** An event holds about as much as its row. A longer URL may add as much again, and the page still fits a frame. */
const MAX_BYTES = FULL_FRAME_BYTES / 2;
/** It sorts after every character of a key. */
const END = '\x7f';

/** Reads the next rows for a bulk change, in the order of their keys, and keeps those that concern it. */
export async function nextPageOf(
  job: Job<BulkChange>,
  context: PartitionContext,
  replica: Replica,
): Promise<AdvanceJob> {
  const { clockCheck, settings, store } = context;
  const cursor = job.cursor.key;
  const [prefix = END, ...later] = keyPrefixesOf(job).filter((each) => cursor < each + END);
  // The store must have every row that was made before the job came to this prefix.
  if (cursor < prefix) await replica.flush();

  const growth = job.task.type === 'Retarget' ? Buffer.byteLength(job.task.to) : 0;
  const count = Math.min(MAX_ROWS, settings.batching.pageRows, Math.floor(MAX_BYTES / growth));
  const limit = { count, bytes: MAX_BYTES };
  const { rows, isCut } = await store.rowsAfter(cursor < prefix ? prefix : cursor, limit, prefix);
  const when = decisionContextAt(clockCheck.now(), context);
  const entries: IndexEntry[] = rows
    .filter(({ value }) => concerns(job, rowCodec.decode(value), when))
    .map(({ key }) => entryOn('jobs', 0, key));
  const through = (isCut ? rows.at(-1)?.key : undefined) ?? prefix + END;
  const scanned = { rows: rows.length, through };
  return {
    type: 'AdvanceJob',
    key: keyOf(job),
    entries,
    isLastPage: !isCut && later.length === 0,
    scanned,
  };
}
