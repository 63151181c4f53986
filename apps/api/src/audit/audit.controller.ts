import { Controller, Get, Inject, Req, Res } from '@nestjs/common';
import { QueryBus } from '@nestjs/cqrs';
import {
  type DestinationList,
  parseStatsQuery,
  parseTriggerListQuery,
  renderTriggerList,
  type Stats,
  statsQuerySchema,
  type TriggerEvents,
  triggerListQuerySchema,
} from '@tocsin/contracts';
import type { Host } from '@tocsin/system';
import type { FastifyReply } from 'fastify';
import { AccessService } from '../auth/access.service';
import { type ApiRequest, parametersOf, triggerIdOf } from '../http/api-request';
import { sendJsonText } from '../http/replies';
import { HOST } from '../tokens';
import { GetStatsQuery } from './get-stats.handler';
import { ListDestinationsQuery } from './list-destinations.handler';
import { GetTriggerEventsQuery, ListTriggersQuery } from './trigger-history.handlers';

@Controller('v1')
export class AuditController {
  constructor(
    @Inject(AccessService) private readonly access: AccessService,
    @Inject(QueryBus) private readonly queries: QueryBus,
    @Inject(HOST) private readonly host: Host,
  ) {}

  @Get('triggers')
  async triggers(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const caller = await this.access.callerOf(request, parametersOf(triggerListQuerySchema));
    const query = new ListTriggersQuery(caller, parseTriggerListQuery(request.query));
    sendJsonText(reply, 200, renderTriggerList(await this.queries.execute(query)));
  }

  @Get('triggers/:id/events')
  async events(@Req() request: ApiRequest<{ id: string }>): Promise<TriggerEvents> {
    const caller = await this.access.callerOf(request);
    return this.queries.execute(new GetTriggerEventsQuery(caller, triggerIdOf(request.params)));
  }

  @Get('stats')
  async stats(@Req() request: ApiRequest): Promise<Stats> {
    const caller = await this.access.callerOf(request, parametersOf(statsQuerySchema));
    const window = parseStatsQuery(request.query, this.host.clock.now());
    return this.queries.execute(new GetStatsQuery(caller, window));
  }

  @Get('destinations')
  async destinations(@Req() request: ApiRequest): Promise<DestinationList> {
    return this.queries.execute(new ListDestinationsQuery(await this.access.callerOf(request)));
  }
}
