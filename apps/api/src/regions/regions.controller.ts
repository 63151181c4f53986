import { Controller, Inject, Post, Req, Res } from '@nestjs/common';
import {
  type Gateway,
  type RegionCalls,
  REGIONS_PATH,
  type RegionSyncQuestion,
  type SentReport,
  toSend,
  type Unable,
} from '@tocsin/cluster';
import type { CallerAdmin } from '@tocsin/control';
import { OLDEST_FORMAT } from '@tocsin/formats';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { CONTROL, GATEWAY, REGION_CALLS } from '../tokens';
import { type CheckQuestion, type Checked, StandbyCheck } from './standby-check';

/** Answers the other regions. */
@Controller()
export class RegionsController {
  constructor(
    @Inject(REGION_CALLS) private readonly calls: RegionCalls,
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(StandbyCheck) private readonly check: StandbyCheck,
  ) {}

  @Post(REGIONS_PATH)
  async serve(
    @Req() request: FastifyRequest<{ Body: Buffer | undefined }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { status, body } = await this.calls.serve(request.body?.toString() ?? '', (question) =>
      this.answer(question as RegionSyncQuestion | CheckQuestion),
    );
    await reply.status(status).type('text/plain').send(body);
  }

  private async answer(
    question: RegionSyncQuestion | CheckQuestion,
  ): Promise<SentReport | Checked | Unable | undefined> {
    const unable = this.whyUnable(question);
    if (unable !== undefined) return { unable };
    if (question.type === 'CheckQuestion') return this.check.answer(question);
    const report = await this.gateway.sync(question);
    return report && toSend(report, this.control);
  }

  private whyUnable({ from, partitions }: RegionSyncQuestion | CheckQuestion): string | undefined {
    if (!this.calls.settings.peers.has(from)) return `Its --peers does not list ${from}.`;
    if (this.control.format === OLDEST_FORMAT) return 'Its stored format has not been raised.';
    const own = this.gateway.partitionCount;
    return partitions === own
      ? undefined
      : `It has ${own} partitions, and ${from} has ${partitions}. Regions need the same number.`;
  }
}
