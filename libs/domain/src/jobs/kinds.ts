import type { Row } from '../rows';
import { backfill } from './backfill';
import { cancellation } from './cancellation';
import type { Job, JobKind, Stretch, Task } from './job';

const KINDS: Record<Task['type'], JobKind> = {
  TagCancellation: cancellation,
  RunCancellation: cancellation,
  Backfill: backfill,
};

export const kindOf = (job: Job): JobKind => KINDS[job.task.type];
export const stretchOf = (job: Job): Stretch | undefined => kindOf(job).stretchOf(job);
export const rowsHeldBy = (job: Job): Row[] => kindOf(job).rowsHeldBy(job);
