import type { ForeignCursor, ForeignPage } from '../foreign';
import type { Log, LogRecord, NewRecord, TopicPartition } from '../log';

export function records(...values: string[]): NewRecord[] {
  return values.map((value) => ({ value: Buffer.from(value) }));
}

export function valuesOf(found: readonly LogRecord[]): string[] {
  return found.map((record) => record.value.toString());
}

/** Reads from an offset up to the partition's present end. */
export async function readToEnd(
  log: Log,
  partition: TopicPartition,
  fromOffset = 0,
): Promise<LogRecord[]> {
  const endOffset = await log.endOffset(partition);
  const cursor = log.follow(partition, fromOffset);
  const found: LogRecord[] = [];
  try {
    while (fromOffset + found.length < endOffset) {
      const batch = await cursor.next();
      if (batch.length === 0) throw new Error('Expected a record from an open cursor, found none');
      for (const record of batch) found.push(record);
    }
    return found;
  } finally {
    cursor.close();
  }
}

/** Reads a foreign partition until its position reaches an offset. The cursor stays open. */
export async function readUpTo(
  cursor: ForeignCursor,
  offset: number,
): Promise<ForeignPage['entries']> {
  const pages: ForeignPage[] = [];
  while (pages.at(-1)?.nextOffset !== offset) {
    const page = await cursor.next();
    if (!page) throw new Error('Expected a page from an open cursor, found none');
    pages.push(page);
  }
  return pages.flatMap(({ entries }) => entries);
}

export function textsOf(entries: ForeignPage['entries']): string[] {
  return entries.map((entry) =>
    entry.type === 'Record'
      ? String(entry.value)
      : `${entry.reason} ${entry.offset}-${entry.lastOffset}`,
  );
}
