import { Inject } from '@nestjs/common';
import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import type { Cluster } from '@tocsin/contracts';
import { GATEWAY } from '../tokens';

export class GetClusterQuery extends Query<Cluster> {}

@QueryHandler(GetClusterQuery)
export class GetClusterHandler implements IQueryHandler<GetClusterQuery> {
  constructor(@Inject(GATEWAY) private readonly gateway: Gateway) {}

  async execute(): Promise<Cluster> {
    return { partitions: await this.gateway.partitions() };
  }
}
