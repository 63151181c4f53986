import { Controller, Get, Inject, Req } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import type { Cluster } from '@tocsin/contracts';
import { type ApiRequest, expectOnlyParameters } from '../http/api-request';
import { GetClusterQuery } from './get-cluster.handler';

@Controller('v1/admin')
export class AdminController {
  constructor(@Inject(QueryBus) private readonly queries: QueryBus) {}

  @Get('cluster')
  cluster(@Req() request: ApiRequest): Promise<Cluster> {
    expectOnlyParameters(request, []);
    return this.queries.execute(new GetClusterQuery());
  }
}
