import { Inject } from '@nestjs/common';
import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import type { Cluster } from '@tocsin/contracts';
import type { History } from '@tocsin/history';
import { GATEWAY, HISTORY } from '../tokens';

export class GetClusterQuery extends Query<Cluster> {}

@QueryHandler(GetClusterQuery)
export class GetClusterHandler implements IQueryHandler<GetClusterQuery> {
  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(HISTORY) private readonly history: History,
  ) {}

  async execute(): Promise<Cluster> {
    const [statuses, lags] = await Promise.all([this.gateway.partitions(), this.history.lags()]);
    const partitions = statuses.map(({ load, ...status }) => {
      const lag = lags.find(({ partition }) => partition === status.partition);
      return {
        ...status,
        inFlight: load?.inFlight ?? null,
        inboxLag: load?.inboxLag ?? null,
        dispatcherLag: load?.dispatcherLag ?? null,
        auditor: lag?.auditor ?? null,
        auditLag: lag?.lagRecords ?? null,
        auditLagMs: lag?.lagMs ?? null,
      };
    });
    return { partitions };
  }
}
