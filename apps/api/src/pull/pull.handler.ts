import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { type Gateway, MAX_WAITING_PULLS } from '@tocsin/cluster';
import { type PullRequest, refusal, renderPulledTrigger } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { expectUpgraded } from '../catch-up';
import { CONTROL, GATEWAY } from '../tokens';
import { writeReceipt } from './receipts';

const TOO_MANY = `An API instance lets ${MAX_WAITING_PULLS.ofOneCaller} pulls of one caller wait, and ${MAX_WAITING_PULLS.inAll} in all. Use fewer workers with a higher max, or more instances.`;

export interface PullAnswer {
  readonly text: string;
  /** To be told whether the worker was still there for it. */
  readonly settle: (wasSent: boolean) => void;
}

export class PullCommand extends Command<PullAnswer> {
  constructor(
    readonly caller: string,
    readonly queue: string,
    readonly request: PullRequest,
    readonly hungUp: AbortSignal,
  ) {
    super();
  }
}

@CommandHandler(PullCommand)
export class PullHandler implements ICommandHandler<PullCommand> {
  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(CONTROL) private readonly control: CallerAdmin,
  ) {}

  async execute({ caller, queue, request, hungUp }: PullCommand): Promise<PullAnswer> {
    const { control } = this;
    await expectUpgraded(control);

    const { max, waitMs, leaseMs, jsonAsText } = request;
    const outcome = await this.gateway.pull({
      caller,
      queue,
      max,
      waitMs,
      leaseMs,
      signal: hungUp,
    });
    if (outcome.type === 'TooManyPulls') throw refusal('rate_limited', TOO_MANY);
    if (outcome.type !== 'Leased')
      throw refusal('unavailable', 'No processor answered for this queue in time. Pull again.');

    const items = outcome.leased.map((fired) => {
      const { triggerId, lease } = fired;
      const leasedAt = lease.until - leaseMs;
      const receipt = { triggerId, lease: lease.number, leasedAt, caller, queue };
      return renderPulledTrigger(fired, writeReceipt(control.sealer, receipt), jsonAsText);
    });
    return { text: `{"items":[${items.join()}]}`, settle: outcome.settle };
  }
}
