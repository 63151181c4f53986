import type { Schedule, ScheduleDefinition } from './schedule';

export interface ScheduleName {
  readonly caller: string;
  readonly name: string;
}

export interface PutSchedule extends ScheduleName {
  readonly type: 'PutSchedule';
  readonly acceptedAt: number;
  readonly definition: ScheduleDefinition;
}

/** A put that was made from a read, and counts only if the schedule is still as it was read. */
export interface ChangeSchedule extends Omit<PutSchedule, 'type'> {
  readonly type: 'ChangeSchedule';
  /** The fingerprint that was read. */
  readonly replaces: string;
}

export interface PauseSchedule extends ScheduleName {
  readonly type: 'PauseSchedule';
}

export interface ResumeSchedule extends ScheduleName {
  readonly type: 'ResumeSchedule';
  readonly acceptedAt: number;
}

/** An extra run, at once. Its id must be in the shard of the caller and the name. */
export interface RunSchedule extends ScheduleName {
  readonly type: 'RunSchedule';
  readonly acceptedAt: number;
  readonly triggerId: string;
  /** A second request with this key, for this schedule, makes no run. */
  readonly idempotencyKey: string | null;
}

export interface DeleteSchedule extends ScheduleName {
  readonly type: 'DeleteSchedule';
  readonly jobId: string;
}

/** Both ends are inclusive. */
export interface SlotRange {
  readonly from: number;
  readonly to: number;
}

export interface BackfillSchedule extends ScheduleName {
  readonly type: 'BackfillSchedule';
  readonly jobId: string;
  readonly range: SlotRange;
}

/** The inputs that start no job, and so are complete once they have a verdict. */
export type ScheduleRequest =
  PutSchedule | ChangeSchedule | PauseSchedule | ResumeSchedule | RunSchedule;

export type ScheduleJobInput = DeleteSchedule | BackfillSchedule;

export type ScheduleInput = ScheduleRequest | ScheduleJobInput;

export interface ScheduleSummary extends Pick<Schedule, 'createdAt' | 'updatedAt' | 'progress'> {
  readonly type:
    | 'ScheduleCreated'
    | 'ScheduleChanged'
    | 'ScheduleUnchanged'
    | 'SchedulePaused'
    | 'ScheduleResumed';
}

export type ScheduleVerdict =
  | ScheduleSummary
  | { readonly type: 'RunStarted'; readonly triggerId: string }
  | { readonly type: 'Repeated'; readonly triggerId: string; readonly fireAt: number }
  | { readonly type: 'ScheduleNotFound' }
  | { readonly type: 'ScheduleOutdated' }
  | { readonly type: 'ScheduleRunsElsewhere' };
