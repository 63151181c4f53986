import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import {
  BACKFILL_TOO_LARGE,
  type Backfilled,
  ProblemError,
  type Undecided,
} from '@tocsin/contracts';
import type { SlotRange } from '@tocsin/domain';
import { GATEWAY } from '../tokens';
import { AcceptanceService } from '../triggers/acceptance.service';
import { runsUnavailable, undecidedOrThrow } from './schedule-problems';

type BackfillAnswer = Backfilled | Undecided;

export class BackfillScheduleCommand extends Command<BackfillAnswer> {
  constructor(
    readonly caller: string,
    readonly name: string,
    readonly range: SlotRange,
    readonly idempotencyKey: string | null,
  ) {
    super();
  }
}

@CommandHandler(BackfillScheduleCommand)
export class BackfillScheduleHandler implements ICommandHandler<BackfillScheduleCommand> {
  constructor(
    @Inject(AcceptanceService) private readonly acceptances: AcceptanceService,
    @Inject(GATEWAY) private readonly gateway: Gateway,
  ) {}

  async execute({
    caller,
    name,
    range,
    idempotencyKey,
  }: BackfillScheduleCommand): Promise<BackfillAnswer> {
    this.acceptances.countRegisters(caller, 1);
    const outcome = await this.gateway.backfill(caller, name, range, idempotencyKey);
    if (outcome.type === 'Backfilled') return { runs: outcome.runs };
    if (outcome.type === 'BackfillTooLarge') throw new ProblemError(BACKFILL_TOO_LARGE);
    return undecidedOrThrow(outcome, runsUnavailable(idempotencyKey));
  }
}
