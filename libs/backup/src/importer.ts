import { partitionOf, partitionOfSchedule } from '@tocsin/domain';
import type { ExportRow } from '@tocsin/formats/export';
import { InboxWriter } from '@tocsin/journal';
import { LOG_PATIENCE_MS } from '@tocsin/log';
import type { Context } from '@tocsin/runtime';
import { OperatorError } from '@tocsin/system';
import { Progress } from './progress';

/** Small, because a frame's patience runs while it waits behind the others of its partition. */
export const MAX_BACKLOG_BYTES = 2 * 1024 * 1024;
const LINGER_MS = 20;

/** Puts each row that has a partition in its inbox, and resolves with their count once the log has all. */
export async function submitRows(
  context: Context,
  rows: AsyncIterable<ExportRow>,
  signal: AbortSignal,
): Promise<number> {
  const writer = new InboxWriter(context, {
    lingerMs: () => LINGER_MS,
    patienceMs: LOG_PATIENCE_MS,
  });
  const { partitionCount } = context.topics;
  const progress = new Progress(context, 'Importing');
  const frames = new Set<Promise<number | undefined>>();

  const awaitFramesUntil = async (isEnough: () => boolean): Promise<void> => {
    for (const frame of frames) {
      if (isEnough()) return;
      if ((await frame) === undefined) {
        throw new OperatorError(`The log took no rows for ${LOG_PATIENCE_MS / 1000} s.`);
      }
      frames.delete(frame);
    }
  };
  // Frames that the log has taken leave the backlog, but stay here until they are awaited.
  const maxFrames = 2 * partitionCount;
  const hasRoom = (): boolean =>
    writer.backlogBytes <= MAX_BACKLOG_BYTES && frames.size <= maxFrames;

  try {
    for await (const row of rows) {
      signal.throwIfAborted();
      if (row.type === 'Caller' || row.type === 'Credential') continue;
      const partition =
        row.type === 'Schedule'
          ? partitionOfSchedule(row.caller, row.name, partitionCount)
          : partitionOf(row.triggerId, partitionCount);
      frames.add(writer.add(partition, { type: 'ImportRow', row }).logged);
      progress.add(1);
      if (!hasRoom()) await awaitFramesUntil(hasRoom);
    }
    await awaitFramesUntil(() => false);
    return progress.rows;
  } finally {
    await writer.close(0);
  }
}
