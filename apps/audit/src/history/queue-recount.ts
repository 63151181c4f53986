import type { Write } from '@tocsin/store';
import type { PartitionHistory } from './partition-history';
import { decodeRecord } from './revision';
import { tallyAfter, TallyDraft } from './tallies';

const PAGE = { count: 2000, bytes: 4 * 1024 * 1024 };

/**
 * Counts the next page of records by queue, for history that release 0.1.0 wrote last. That release
 * keeps no such tallies.
 *
 * @param after Empty at the start.
 * @returns Where to go on, or undefined at the end.
 */
export async function recountQueues(
  { keys, store, table }: PartitionHistory,
  after: string,
): Promise<string | undefined> {
  const range = keys.queueTallies;
  if (after === '') await store.clear(range);
  const { rows, isCut } = await table.rowsBetween(after, '~', PAGE);
  const draft = new TallyDraft(keys);
  for (const { value } of rows) {
    const { row } = decodeRecord(value);
    if (row.type === 'Trigger') draft.countRow(row, 1);
  }
  const changes = [...draft.finish()].filter(([key]) => key > range.after && key < range.before);
  const values = await store.get(changes.map(([key]) => key));
  await store.write(
    changes.map(([key, { by }], index): Write => ({ key, value: tallyAfter(values[index], by) })),
  );
  return isCut ? rows.at(-1)?.key : undefined;
}
