import { Inject, Optional } from '@nestjs/common';
import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import type { Gateway, ProcessDirectory, RegionCalls } from '@tocsin/cluster';
import type { Cluster } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import type { History } from '@tocsin/history';
import { CONTROL, GATEWAY, HISTORY, PROCESSES, REGION_CALLS } from '../tokens';
import { regionsViewOf } from '../regions/regions-view';

/** The rest of the answer is wanted most when the groups are not at rest. */
const PROCESSES_WITHIN_MS = 1000;

export class GetClusterQuery extends Query<Cluster> {}

@QueryHandler(GetClusterQuery)
export class GetClusterHandler implements IQueryHandler<GetClusterQuery> {
  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(HISTORY) private readonly history: History,
    @Inject(PROCESSES) private readonly processes: Pick<ProcessDirectory, 'list'>,
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Optional() @Inject(REGION_CALLS) private readonly calls: RegionCalls | undefined,
  ) {}

  async execute(): Promise<Cluster> {
    const [statuses, lags, listed] = await Promise.all([
      this.gateway.partitions(),
      this.history.lags(),
      this.processes.list(PROCESSES_WITHIN_MS),
      this.control.catchUp(),
    ]);
    const partitions = statuses.map(({ partition, owner, epoch, load }) => {
      const lag = lags.find((each) => each.partition === partition);
      return {
        partition,
        owner,
        epoch,
        inFlight: load?.inFlight ?? null,
        inboxLag: load?.inboxLag ?? null,
        dispatcherLag: load?.dispatcherLag ?? null,
        auditor: lag?.auditor ?? null,
        auditLag: lag?.lagRecords ?? null,
        auditLagMs: lag?.lagMs ?? null,
      };
    });
    const processes = listed?.map((each) => ({ ...each, roles: [...each.roles] })) ?? null;
    const { format, isStandingDown } = this.control;
    const surveys = statuses.flatMap(({ regions }) => regions ?? []);
    return {
      format,
      processes,
      partitions,
      ...(this.calls && regionsViewOf(this.calls.settings, isStandingDown, surveys)),
    };
  }
}
