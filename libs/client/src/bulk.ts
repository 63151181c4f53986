import { setTimeout as sleep } from 'node:timers/promises';
import { TocsinError, UnavailableError } from './errors';
import { segment, type Transport } from './transport';
import type { BulkJob } from './types/incidents';

const LOOK_EVERY_MS = 250;
/** Each is several tries of its own, so together they outlast a failover. */
const MAX_FAILED_LOOKS = 5;

/** Starts a bulk change, and follows it to its end however long that takes. */
export async function runBulk(
  transport: Transport,
  path: string,
  request: object,
  onProgress?: (job: BulkJob) => void,
): Promise<Required<BulkJob>> {
  // A repeat would do no harm, but its counts would leave out what the first had done.
  const { body } = await transport.send({
    method: 'POST',
    path,
    body: { ...request, wait: false },
    once: true,
  });
  const jobPath = `jobs/${segment((body as { jobId: string }).jobId)}`;
  for (let failures = 0; ;) {
    const job = await transport.get<Required<BulkJob>>(jobPath).catch((error: unknown) => {
      if (!(error instanceof UnavailableError) || ++failures === MAX_FAILED_LOOKS) throw error;
    });
    if (job) {
      failures = 0;
      onProgress?.(job);
      if (job.status === 'done') return job;
      if (job.status === 'incomplete')
        throw new TocsinError('Some partition did not take the change. Repeat it.');
    }
    await sleep(LOOK_EVERY_MS);
  }
}
