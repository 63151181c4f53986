import type { Given, Needing, Schemas } from './schemas';
import type { Target, TargetField } from './triggers';

type Fields = Given<Schemas['ScheduleRequest']>;

export type Schedule = Schemas['Schedule'];
export type ScheduleState = Schemas['ScheduleState'];
export type Overlap = Schedule['overlap'];
export type Dialect = NonNullable<Schedule['dialect']>;
export type CatchUp = Schedule['catchUp'];

export type Recurrence =
  | (Needing<Fields, 'cron'> & Pick<Fields, 'dialect' | 'timezone'> & { everySeconds?: never })
  | (Needing<Fields, 'everySeconds'> & { cron?: never });

export type NewSchedule = Target &
  Recurrence &
  Omit<Fields, TargetField | keyof Recurrence | 'dialect' | 'timezone' | 'name'>;

export type CronQuestion = Given<Schemas['CronPreviewRequest']>;

export type ScheduleChange = Omit<Schemas['ScheduleChange'], 'name'>;
export type ScheduleFilter = Omit<Schemas['listSchedulesQuery'], 'limit' | 'cursor'>;
