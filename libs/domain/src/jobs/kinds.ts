import type { Row } from '../rows';
import { backfill } from './backfill';
import { bulkChange } from './bulk-change';
import { cancellation } from './cancellation';
import type { Job, JobKind, IndexRange, Task } from './job';

const KINDS: Record<Task['type'], JobKind> = {
  TagCancellation: cancellation,
  RunCancellation: cancellation,
  Backfill: backfill,
  Retarget: bulkChange,
  FilterCancellation: bulkChange,
};

export const kindOf = (job: Job): JobKind => KINDS[job.task.type];
export const rangeOf = (job: Job): IndexRange | undefined => kindOf(job).rangeOf(job);
export const blocksOf = (job: Job): Row[] => kindOf(job).blocksOf(job);
