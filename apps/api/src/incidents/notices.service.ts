import { isDeepStrictEqual } from 'node:util';
import { Inject, Injectable } from '@nestjs/common';
import {
  isProblem,
  type NoticesRequest,
  type NoticesView,
  noticesViewOf,
  ProblemError,
  refusal,
} from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { targetOfNotices } from '@tocsin/domain';
import type { Host } from '@tocsin/system';
import { catchUp, expectUpgraded } from '../catch-up';
import { RateLimiter } from '../rate-limiter';
import { CONTROL, HOST } from '../tokens';
import { AcceptanceService } from '../triggers/acceptance.service';
import { HttpIngress } from '../triggers/ingress';

/** Each change stays on the control topic, which every process reads whole when it starts. */
const CHANGES_PER_SECOND = 0.1;
const BURST_SECONDS = 200;

/** Where each caller hears of what goes wrong. */
@Injectable()
export class NoticesService {
  private readonly limiter: RateLimiter;

  constructor(
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(AcceptanceService) private readonly acceptances: AcceptanceService,
    @Inject(HttpIngress) private readonly ingress: HttpIngress,
    @Inject(HOST) host: Host,
  ) {
    this.limiter = new RateLimiter(
      host.clock,
      'limit on changes to notices per second',
      BURST_SECONDS,
    );
  }

  async get(caller: string): Promise<NoticesView> {
    await catchUp(this.control);
    const settings = this.control.notices(caller);
    if (settings) return noticesViewOf(settings);
    throw refusal(
      'notices_not_found',
      'This caller has asked for no notices. PUT to this route to turn them on.',
    );
  }

  async put(caller: string, request: NoticesRequest): Promise<NoticesView> {
    const { acceptances, control, ingress } = this;
    await catchUp(control);
    await expectUpgraded(control);
    const [judged] = await acceptances.judge(
      caller,
      ingress,
      (acceptance) =>
        [acceptances.problemOfTarget(targetOfNotices(request), acceptance) ?? request] as const,
    );
    if (isProblem(judged)) throw new ProblemError(judged);

    const before = control.notices(caller);
    const after = { ...request, since: before?.since ?? ingress.acceptedAt() };
    if (!isDeepStrictEqual(before, after)) {
      this.limiter.take(caller, CHANGES_PER_SECOND, 1);
      await control.configureNotices(caller, after);
    }
    return noticesViewOf(after);
  }

  async delete(caller: string): Promise<{ status: 'deleted' }> {
    await this.get(caller);
    await this.control.configureNotices(caller, null);
    return { status: 'deleted' };
  }
}
