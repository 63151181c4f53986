import { Controller, Inject, Post, Req, Res } from '@nestjs/common';
import { previewCron } from '@tocsin/contracts';
import type { Host } from '@tocsin/system';
import type { FastifyReply } from 'fastify';
import { AccessService } from '../auth/access.service';
import { type ApiRequest, jsonBodyOf } from '../http/api-request';
import { sendJson } from '../http/replies';
import { HOST } from '../tokens';

/** A preview reads no state, so it needs no query. */
@Controller('v1/cron')
export class CronController {
  constructor(
    @Inject(AccessService) private readonly access: AccessService,
    @Inject(HOST) private readonly host: Host,
  ) {}

  @Post('preview')
  async preview(@Req() request: ApiRequest, @Res() reply: FastifyReply): Promise<void> {
    await this.access.callerOf(request);
    sendJson(reply, 200, await previewCron(jsonBodyOf(request), this.host.clock.now()));
  }
}
