import { Controller, HttpCode, Inject, Req, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import {
  type BreakerWasReset,
  type BulkJob,
  type NoticesView,
  parseBreakerReset,
  parseBulkCancel,
  parseName,
  parseNotices,
  parseRetarget,
  ROUTES,
} from '@tocsin/contracts';
import type { FastifyReply } from 'fastify';
import { callerOf } from '../auth/gate';
import { type ApiRequest, jsonBodyOf } from '../http/api-request';
import { sendDecision } from '../http/replies';
import { Serves } from '../http/serves';
import { CancelTagCommand } from '../triggers/cancel-tag.handler';
import { HttpIngress } from '../triggers/ingress';
import { BulkChangeCommand, GetJobQuery, ResetBreakerCommand } from './bulk.handlers';
import { NoticesService } from './notices.service';

@Controller()
export class IncidentsController {
  constructor(
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(QueryBus) private readonly queries: QueryBus,
    @Inject(HttpIngress) private readonly ingress: HttpIngress,
    @Inject(NoticesService) private readonly notices: NoticesService,
  ) {}

  @Serves(ROUTES.cancelTag)
  async cancel(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const [caller, cancel] = [callerOf(request), parseBulkCancel(jsonBodyOf(request))];
    const answer =
      'tag' in cancel
        ? this.commands.execute(new CancelTagCommand(caller, cancel.tag, this.ingress))
        : this.commands.execute(new BulkChangeCommand(caller, cancel));
    sendDecision(reply, await answer);
  }

  @Serves(ROUTES.retarget)
  async retarget(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    const command = new BulkChangeCommand(callerOf(request), parseRetarget(jsonBodyOf(request)));
    sendDecision(reply, await this.commands.execute(command));
  }

  @Serves(ROUTES.getJob)
  job(@Req() request: ApiRequest<{ jobId: string }>): Promise<BulkJob> {
    return this.queries.execute(
      new GetJobQuery(callerOf(request), parseName(request.params.jobId, 'jobId')),
    );
  }

  @Serves(ROUTES.resetBreaker)
  @HttpCode(200)
  resetBreaker(@Req() request: ApiRequest): Promise<BreakerWasReset> {
    return this.commands.execute(
      new ResetBreakerCommand(callerOf(request), parseBreakerReset(jsonBodyOf(request))),
    );
  }

  @Serves(ROUTES.putNotices)
  putNotices(@Req() request: ApiRequest): Promise<NoticesView> {
    return this.notices.put(callerOf(request), parseNotices(jsonBodyOf(request)));
  }

  @Serves(ROUTES.getNotices)
  getNotices(@Req() request: ApiRequest): Promise<NoticesView> {
    return this.notices.get(callerOf(request));
  }

  @Serves(ROUTES.deleteNotices)
  deleteNotices(@Req() request: ApiRequest): Promise<{ status: 'deleted' }> {
    return this.notices.delete(callerOf(request));
  }
}
