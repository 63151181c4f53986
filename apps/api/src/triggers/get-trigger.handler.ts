import { Inject } from '@nestjs/common';
import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import { notFound, ProblemError } from '@tocsin/contracts';
import type { Rejection, Trigger, TriggerRef } from '@tocsin/domain';
import { GATEWAY } from '../tokens';
import { READ_UNAVAILABLE } from './trigger-problems';

export class GetTriggerQuery extends Query<Trigger | Rejection> {
  constructor(
    readonly caller: string,
    readonly ref: TriggerRef,
  ) {
    super();
  }
}

@QueryHandler(GetTriggerQuery)
export class GetTriggerHandler implements IQueryHandler<GetTriggerQuery> {
  constructor(@Inject(GATEWAY) private readonly gateway: Gateway) {}

  async execute({ caller, ref }: GetTriggerQuery): Promise<Trigger | Rejection> {
    const found = await this.gateway.lookUp(caller, ref);
    if (found.type === 'Trigger' || found.type === 'Rejection') return found;
    throw new ProblemError(found.type === 'NotFound' ? notFound(ref) : READ_UNAVAILABLE);
  }
}
