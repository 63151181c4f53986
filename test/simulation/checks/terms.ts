import type { Event, Row, ScheduleDefinition, ScheduleInput, ScheduleName } from '@tocsin/domain';
import { CRON_PERIODS_MS } from '../schedule-workload';
import type { Moment } from './ledger';

/** Where the journal shows that a request put, paused, resumed or deleted a schedule. */
export interface Turn extends Moment, ScheduleName {
  readonly type: ScheduleInput['type'];
  readonly createdAt: number;
}

/** What its caller had made of a schedule, from one turn to the next. */
export interface Term {
  readonly input: ScheduleInput;
  readonly start: Turn;
  /** The turn that created the schedule. One that is deleted and put again has another. */
  readonly birth: Turn;
  readonly definition: ScheduleDefinition;
  readonly isPaused: boolean;
  readonly previous: Term | undefined;
  end?: Turn;
}

export function turnOf(event: Event, before: Row | undefined, moment: Moment): Turn | undefined {
  const turn = (
    type: Turn['type'],
    { caller, name, createdAt }: Omit<Turn, 'type' | keyof Moment>,
  ) => ({
    ...moment,
    type,
    caller,
    name,
    createdAt,
  });
  if (event.type === 'ScheduleDefined') return turn('PutSchedule', event.schedule);
  if (before?.type !== 'Schedule') return undefined;
  if (event.type === 'ScheduleDeleted') return turn('DeleteSchedule', before);
  if (event.type !== 'ScheduleAdvanced') return undefined;
  const isPaused = event.progress.status === 'paused';
  if (isPaused === (before.progress.status === 'paused')) return undefined;
  return turn(isPaused ? 'PauseSchedule' : 'ResumeSchedule', before);
}

export function isNamed(one: ScheduleName, other: ScheduleName): boolean {
  return one.caller === other.caller && one.name === other.name;
}

/** Works out from one partition's requests what its schedules must be, and claims a turn for each change. */
export class Terms {
  readonly all: Term[] = [];
  private claimed = 0;

  constructor(private readonly turns: readonly Turn[]) {}

  /** `found` is what the request met. It has no `turn` if it had no effect. */
  follow(input: ScheduleInput, frame: number): { found: Term | undefined; turn?: Turn } {
    const found = this.all.findLast(({ start, end }) => !end && isNamed(start, input));
    const turn = this.turns[this.claimed];
    const isItsOwn = turn?.type === input.type && turn.frame === frame && isNamed(turn, input);
    if (!isItsOwn || !mustTurn(input, found)) return { found };

    this.claimed++;
    if (found) found.end = turn;
    const definition = input.type === 'PutSchedule' ? input.definition : found?.definition;
    if (definition && input.type !== 'DeleteSchedule') {
      const staysPaused = input.type === 'PutSchedule' && found?.isPaused === true;
      const isPaused = staysPaused || input.type === 'PauseSchedule';
      const birth = found?.birth ?? turn;
      this.all.push({ input, start: turn, birth, definition, isPaused, previous: found });
    }
    return { found, turn };
  }
}

export function mustTurn(input: ScheduleInput, found: Term | undefined): boolean {
  switch (input.type) {
    case 'PutSchedule':
      return input.definition.fingerprint !== found?.definition.fingerprint;
    case 'PauseSchedule':
      return found?.isPaused === false;
    case 'ResumeSchedule':
      return found?.isPaused === true;
    case 'DeleteSchedule':
      return found !== undefined;
    default:
      return false;
  }
}

/** The times of a term's recurrence from one moment to another, both included. */
export function beatsOf({ birth, definition }: Term, from: number, to: number): number[] {
  const { recurrence, startAt } = definition;
  const [origin, periodMs = NaN] =
    recurrence.type === 'Cron'
      ? [0, CRON_PERIODS_MS[recurrence.expression]]
      : [startAt ?? birth.createdAt, recurrence.everyMs];
  const beats = [];
  const first = origin + Math.ceil((from - origin) / periodMs) * periodMs;
  for (let at = first; at <= to; at += periodMs) beats.push(at);
  return beats;
}

/** Those of them that lie within the schedule's start and end. */
export function slotsOf(term: Term, from: number, to: number): number[] {
  const { startAt, endAt } = term.definition;
  return beatsOf(term, Math.max(from, startAt ?? from), Math.min(to, endAt ?? to));
}
