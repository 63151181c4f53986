import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, type Logger, OperatorError } from '@tocsin/system';
import type { TopicPartition } from '../log';
import { replaceFile } from './block-file';
import type { Extent } from './catalog';
import { makeDirectory } from './directories';
import { damaged, FILE_HEADER_BYTES } from './format';
import { ActiveSegment, segmentNamed, segmentPath } from './segment';

export const TOPICS_DIRECTORY = 'topics';

export function partitionDirectory(root: string, { topic, partition }: TopicPartition): string {
  return join(root, TOPICS_DIRECTORY, `${topic}-${partition}`);
}

/** Lays out an empty partition. A crash may have left part of an earlier try. */
export async function createPartitionFiles(directory: string): Promise<void> {
  await makeDirectory(directory);
  for (const segment of await segmentsIn(directory)) await removeUnused(directory, segment);
  await replaceFile(segmentPath(directory, 0), 'segment', []);
}

/** Checks the files against the catalog, finishes an interrupted trim or roll, and opens the last. */
export async function recoverPartitionFiles(
  directory: string,
  extent: Extent,
  logger: Logger,
): Promise<ActiveSegment> {
  const found = new Set(await segmentsIn(directory));
  for (const segment of extent.segments) {
    if (found.delete(segment)) continue;
    throw new OperatorError(
      `Expected the embedded log's records from offset ${segment} in ` +
        `${segmentPath(directory, segment)}, but the file is missing. ` +
        'Restore its whole directory from a backup.',
    );
  }
  for (const segment of found) {
    if (isTrimmed(segment, extent)) await rm(segmentPath(directory, segment));
    else await removeUnused(directory, segment);
  }

  const active = await ActiveSegment.recover(directory, extent.segments.at(-1) ?? 0, logger);
  const { segment, position, offset } = active.end;
  if (offset >= extent.startOffset) return active;
  await active.close();
  const fault = `expected records up to offset ${extent.startOffset}, found the end at ${offset}`;
  throw damaged(segmentPath(directory, segment), position, fault);
}

export async function removeTrimmedSegments(directory: string, extent: Extent): Promise<void> {
  for (const segment of await segmentsIn(directory)) {
    // Forced, because another trim may be removing the same file.
    if (isTrimmed(segment, extent)) await rm(segmentPath(directory, segment), { force: true });
  }
}

function isTrimmed(segment: number, extent: Extent): boolean {
  return segment < (extent.segments[0] ?? 0);
}

/** A segment gets records only once it is listed. If this one has any, the catalog is an old one. */
async function removeUnused(directory: string, segment: number): Promise<void> {
  const path = segmentPath(directory, segment);
  if ((await stat(path)).size > FILE_HEADER_BYTES) {
    const fault = 'expected no records in a segment that the catalog does not list, found some';
    throw damaged(path, FILE_HEADER_BYTES, fault);
  }
  await rm(path);
}

async function segmentsIn(directory: string): Promise<number[]> {
  try {
    return (await readdir(directory)).flatMap((name) => segmentNamed(name) ?? []);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}
