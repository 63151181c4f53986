import type { Row } from '../rows';
import type { Job, JobKind, Stretch, Task } from './job';
import { tagCancellation } from './tag-cancellation';

const KINDS: Record<Task['type'], JobKind> = { TagCancellation: tagCancellation };

export const kindOf = (job: Job): JobKind => KINDS[job.task.type];
export const stretchOf = (job: Job): Stretch => kindOf(job).stretchOf(job);
export const rowsHeldBy = (job: Job): Row[] => kindOf(job).rowsHeldBy(job);
