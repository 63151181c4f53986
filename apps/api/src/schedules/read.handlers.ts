import { Inject } from '@nestjs/common';
import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Gateway, SchedulePage } from '@tocsin/cluster';
import { ProblemError, SCHEDULE_NOT_FOUND, type ScheduleListQuery } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import type { RunResults, Schedule } from '@tocsin/domain';
import { OLDEST_FORMAT } from '@tocsin/formats';
import type { History } from '@tocsin/history';
import { expectUpgraded } from '../catch-up';
import { CONTROL, GATEWAY, HISTORY } from '../tokens';
import { SCHEDULES_UNAVAILABLE } from './schedule-problems';

export class GetScheduleQuery extends Query<Schedule> {
  constructor(
    readonly caller: string,
    readonly name: string,
  ) {
    super();
  }
}

@QueryHandler(GetScheduleQuery)
export class GetScheduleHandler implements IQueryHandler<GetScheduleQuery> {
  constructor(@Inject(GATEWAY) private readonly gateway: Gateway) {}

  async execute({ caller, name }: GetScheduleQuery): Promise<Schedule> {
    const found = await this.gateway.lookUpSchedule(caller, name);
    if (found.type === 'Schedule') return found;
    throw new ProblemError(
      found.type === 'Unavailable' ? SCHEDULES_UNAVAILABLE : SCHEDULE_NOT_FOUND,
    );
  }
}

export class ListSchedulesQuery extends Query<SchedulePage> {
  constructor(
    readonly caller: string,
    readonly page: ScheduleListQuery,
  ) {
    super();
  }
}

@QueryHandler(ListSchedulesQuery)
export class ListSchedulesHandler implements IQueryHandler<ListSchedulesQuery> {
  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(CONTROL) private readonly control: CallerAdmin,
  ) {}

  async execute({ caller, page }: ListSchedulesQuery): Promise<SchedulePage> {
    if (page.filter) await expectUpgraded(this.control);
    const found = await this.gateway.listSchedules(caller, page);
    if (found.type === 'Unavailable') throw new ProblemError(SCHEDULES_UNAVAILABLE);
    return found;
  }
}

type ResultsByName = Map<string, RunResults | null>;

export class GetRunResultsQuery extends Query<ResultsByName> {
  constructor(
    readonly caller: string,
    readonly schedules: readonly Schedule[],
  ) {
    super();
  }
}

@QueryHandler(GetRunResultsQuery)
export class GetRunResultsHandler implements IQueryHandler<GetRunResultsQuery> {
  constructor(
    @Inject(HISTORY) private readonly history: History,
    @Inject(CONTROL) private readonly control: CallerAdmin,
  ) {}

  /** A process of the first release has no results. */
  async execute({ caller, schedules }: GetRunResultsQuery): Promise<ResultsByName> {
    if (this.control.format === OLDEST_FORMAT) return new Map();
    return this.history.runResults(
      caller,
      schedules.map(({ name }) => name),
    );
  }
}
