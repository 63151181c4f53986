import { Controller, HttpCode, Inject, Req } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import { type Cluster, parseDuty, type RegionDuty, ROUTES, type Upgraded } from '@tocsin/contracts';
import { Serves } from '../http/serves';
import { GetClusterQuery } from './get-cluster.handler';
import { UpgradeClusterCommand } from './upgrade-cluster.handler';
import { StandDownCommand } from '../regions/stand-down.handler';
import { type ApiRequest, jsonBodyOf } from '../http/api-request';

@Controller()
export class AdminController {
  constructor(
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(QueryBus) private readonly queries: QueryBus,
  ) {}

  @Serves(ROUTES.getCluster)
  cluster(): Promise<Cluster> {
    return this.queries.execute(new GetClusterQuery());
  }

  @Serves(ROUTES.putDuty)
  putDuty(@Req() request: ApiRequest): Promise<RegionDuty> {
    return this.commands.execute(new StandDownCommand(parseDuty(jsonBodyOf(request))));
  }

  @Serves(ROUTES.upgradeCluster)
  @HttpCode(200)
  upgrade(): Promise<Upgraded> {
    return this.commands.execute(new UpgradeClusterCommand());
  }
}
