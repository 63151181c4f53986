import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { RegionDuty } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { expectUpgraded } from '../catch-up';
import { CONTROL } from '../tokens';

export class StandDownCommand extends Command<RegionDuty> {
  constructor(readonly duty: RegionDuty) {
    super();
  }
}

@CommandHandler(StandDownCommand)
export class StandDownHandler implements ICommandHandler<StandDownCommand> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute({ duty }: StandDownCommand): Promise<RegionDuty> {
    await expectUpgraded(this.control);
    await this.control.standDown(duty.isStandingDown);
    return duty;
  }
}
