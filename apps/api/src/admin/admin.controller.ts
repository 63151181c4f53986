import { Controller, Get, Inject, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { Cluster } from '@tocsin/contracts';
import { AccessService } from '../auth/access.service';
import type { ApiRequest } from '../http/api-request';
import { GetClusterQuery } from './get-cluster.handler';

@Controller('v1/admin')
export class AdminController {
  constructor(
    @Inject(AccessService) private readonly access: AccessService,
    @Inject(QueryBus) private readonly queries: QueryBus,
  ) {}

  @Get('cluster')
  cluster(@Req() request: ApiRequest): Promise<Cluster> {
    this.access.expectAdmin(request);
    return this.queries.execute(new GetClusterQuery());
  }
}
