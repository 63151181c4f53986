import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import { formatInstant, type Registered, type UndecidedRegister } from '@tocsin/contracts';
import { ID_ENTROPY_BYTES, newTriggerId, shardOfKey } from '@tocsin/domain';
import type { Host } from '@tocsin/system';
import { GATEWAY, HOST } from '../tokens';
import { AcceptanceService } from '../triggers/acceptance.service';
import { runsUnavailable, undecidedOrThrow } from './schedule-problems';

interface RunAnswer {
  readonly run: Registered | UndecidedRegister;
  readonly isRepeat: boolean;
}

export class RunScheduleCommand extends Command<RunAnswer> {
  constructor(
    readonly caller: string,
    readonly name: string,
    readonly idempotencyKey: string | null,
  ) {
    super();
  }
}

@CommandHandler(RunScheduleCommand)
export class RunScheduleHandler implements ICommandHandler<RunScheduleCommand> {
  constructor(
    @Inject(AcceptanceService) private readonly acceptances: AcceptanceService,
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(HOST) private readonly host: Host,
  ) {}

  async execute({ caller, name, idempotencyKey }: RunScheduleCommand): Promise<RunAnswer> {
    this.acceptances.countRegisters(caller, 1);
    const acceptedAt = this.host.clock.now();
    const entropy = this.host.random.bytes(ID_ENTROPY_BYTES);
    const triggerId = newTriggerId(acceptedAt, shardOfKey(caller, name), entropy);
    const [outcome] = await this.gateway.submitSchedules([
      { type: 'RunSchedule', caller, name, acceptedAt, triggerId, idempotencyKey },
    ]);
    const isRepeat = outcome?.type === 'Repeated';
    const first = isRepeat ? outcome : { triggerId, fireAt: acceptedAt };
    const run = { triggerId: first.triggerId, fireAt: formatInstant(first.fireAt) };
    if (isRepeat || outcome?.type === 'RunStarted')
      return { run: { ...run, status: 'pending' }, isRepeat };
    return {
      run: { ...undecidedOrThrow(outcome, runsUnavailable(idempotencyKey)), ...run },
      isRepeat,
    };
  }
}
