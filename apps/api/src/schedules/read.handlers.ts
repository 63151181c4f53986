import { Inject } from '@nestjs/common';
import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Gateway, SchedulePage } from '@tocsin/cluster';
import { ProblemError, SCHEDULE_NOT_FOUND, type ScheduleListQuery } from '@tocsin/contracts';
import type { Schedule } from '@tocsin/domain';
import { GATEWAY } from '../tokens';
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
  constructor(@Inject(GATEWAY) private readonly gateway: Gateway) {}

  async execute({ caller, page }: ListSchedulesQuery): Promise<SchedulePage> {
    const found = await this.gateway.listSchedules(caller, page);
    if (found.type === 'Unavailable') throw new ProblemError(SCHEDULES_UNAVAILABLE);
    return found;
  }
}
