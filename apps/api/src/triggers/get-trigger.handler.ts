import { Inject } from '@nestjs/common';
import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import { ProblemError } from '@tocsin/contracts';
import { isTriggerId, type Rejection, type Trigger } from '@tocsin/domain';
import { GATEWAY } from '../tokens';
import { READ_UNAVAILABLE, TRIGGER_NOT_FOUND } from './trigger-problems';

export class GetTriggerQuery extends Query<Trigger | Rejection> {
  constructor(
    readonly caller: string,
    readonly triggerId: string,
  ) {
    super();
  }
}

@QueryHandler(GetTriggerQuery)
export class GetTriggerHandler implements IQueryHandler<GetTriggerQuery> {
  constructor(@Inject(GATEWAY) private readonly gateway: Gateway) {}

  async execute({ caller, triggerId }: GetTriggerQuery): Promise<Trigger | Rejection> {
    if (!isTriggerId(triggerId)) throw new ProblemError(TRIGGER_NOT_FOUND);
    const found = await this.gateway.lookUp(caller, triggerId);
    if (found.type === 'Trigger' || found.type === 'Rejection') return found;
    throw new ProblemError(found.type === 'NotFound' ? TRIGGER_NOT_FOUND : READ_UNAVAILABLE);
  }
}
