import { randomUUID } from 'node:crypto';
import { type ItemResult, sendInBatches } from './batches';
import { ApiError } from './errors';
import { type Call, segment, type Transport } from './transport';
import type {
  CronQuestion,
  NewSchedule,
  Schedule,
  ScheduleChange,
  ScheduleFilter,
  ScheduleState,
} from './types/schedules';
import type { Given, Schemas } from './types/schemas';
import type { Accepted } from './types/triggers';

export interface RunOptions {
  /** The default is a new one for each call. Give your own to be safe across a restart too. */
  idempotencyKey?: string;
}

const pathOf = (name: string): string => `schedules/${segment(name)}`;

export class Schedules {
  constructor(private readonly transport: Transport) {}

  /** Creates or replaces it. Putting the same again changes nothing. */
  put(name: string, schedule: NewSchedule): Promise<Schedule> {
    return this.transport.call({ method: 'PUT', path: pathOf(name), body: schedule });
  }

  /** One result for each schedule, in order. Any number may be given. */
  putMany(
    schedules: readonly (NewSchedule & { name: string })[],
  ): Promise<ItemResult<Partial<ScheduleState>>[]> {
    return sendInBatches(this.transport, 'schedules', schedules);
  }

  get(name: string): Promise<Schedule> {
    return this.transport.get(pathOf(name));
  }

  /** Changes the fields that are given, and keeps the rest. Null returns one to its default. */
  update(name: string, change: ScheduleChange): Promise<Schedule> {
    return this.transport.call({ method: 'PATCH', path: pathOf(name), body: change });
  }

  list(filter: ScheduleFilter = {}): AsyncGenerator<Schedule, void> {
    return this.transport.pages('schedules', filter);
  }

  /** Also cancels its unfinished runs. */
  delete(name: string): Promise<Schemas['ScheduleDeleted']> {
    return this.transport.call({ method: 'DELETE', path: pathOf(name), once: true });
  }

  pause(name: string): Promise<ScheduleState> {
    return this.transport.call({ method: 'POST', path: `${pathOf(name)}/pause` });
  }

  resume(name: string): Promise<ScheduleState> {
    return this.transport.call({ method: 'POST', path: `${pathOf(name)}/resume` });
  }

  /** One more run, due now. */
  run(name: string, options: RunOptions = {}): Promise<Accepted> {
    return this.makeRuns({ method: 'POST', path: `${pathOf(name)}/run` }, options);
  }

  /** A run for each slot between two past times, both included. */
  backfill(
    name: string,
    range: Given<Schemas['BackfillRequest']>,
    options: RunOptions = {},
  ): Promise<Schemas['Backfilled']> {
    return this.makeRuns(
      { method: 'POST', path: `${pathOf(name)}/backfill`, body: range },
      options,
    );
  }

  async preview(question: CronQuestion): Promise<string[]> {
    const call = { method: 'POST', path: 'cron/preview', body: question } as const;
    return (await this.transport.call<Schemas['CronPreview']>(call)).runs;
  }

  /**
   * Retries are safe only where the key is kept. A cluster that would ignore it refuses the first
   * form and does nothing, so it is asked again, with no retry that could double the runs.
   */
  private async makeRuns<Result>(call: Call, { idempotencyKey }: RunOptions): Promise<Result> {
    try {
      return await this.transport.call({
        ...call,
        idempotencyKey: idempotencyKey ?? randomUUID(),
        query: { requireIdempotency: true },
      });
    } catch (error) {
      if (!isKeyUnsupported(error)) throw error;
      return this.transport.call({ ...call, idempotencyKey, once: true });
    }
  }
}

/** Release 0.1.0 does not know the parameter, and later ones need stored format 2. */
function isKeyUnsupported(error: unknown): boolean {
  if (!(error instanceof ApiError)) return false;
  return error.code === 'upgrade_needed' || error.problem.field === 'requireIdempotency';
}
