import type { Run, RunView, Time } from './triggers';

export type Overlap = 'allow' | 'skip' | 'queue';
export type CatchUp = 'latest' | 'all' | 'skip';

export type Recurrence =
  | { cron: string; timezone?: string; everySeconds?: never }
  | { everySeconds: number; cron?: never };

export type NewSchedule = Run &
  Recurrence & {
    startAt?: Time;
    endAt?: Time;
    maxRuns?: number;
    /** What a slot does while the run before it has not ended. */
    overlap?: Overlap;
    /** Which slots still run after an outage. */
    catchUp?: CatchUp;
  };

export interface ScheduleState {
  name: string;
  status: 'active' | 'paused' | 'finished';
  nextRunAt: string | null;
  nextTriggerId: string | null;
}

export interface Schedule extends ScheduleState, RunView {
  nextRuns: string[];
  runs: number;
  lastTriggerId: string | null;
  createdAt: string;
  updatedAt: string;
  cron: string | null;
  timezone: string | null;
  everySeconds: number | null;
  startAt: string | null;
  endAt: string | null;
  maxRuns: number | null;
  overlap: Overlap;
  catchUp: CatchUp;
  jitterSeconds: number;
}

export interface CronQuestion {
  cron: string;
  timezone?: string;
  after?: Time;
  count?: number;
}
