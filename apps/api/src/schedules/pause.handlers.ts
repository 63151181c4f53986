import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { type ScheduleState, scheduleStateOf, type Undecided } from '@tocsin/contracts';
import { HttpEntrance } from '../triggers/entrance';
import { undecidedOrThrow } from './schedule-problems';

type StateAnswer = ScheduleState | Undecided;

export class PauseScheduleCommand extends Command<StateAnswer> {
  constructor(
    readonly caller: string,
    readonly name: string,
  ) {
    super();
  }
}

@CommandHandler(PauseScheduleCommand)
export class PauseScheduleHandler implements ICommandHandler<PauseScheduleCommand> {
  constructor(@Inject(HttpEntrance) private readonly entrance: HttpEntrance) {}

  async execute({ caller, name }: PauseScheduleCommand): Promise<StateAnswer> {
    const [outcome] = await this.entrance.submitSchedules([
      { type: 'PauseSchedule', caller, name },
    ]);
    if (outcome?.type !== 'SchedulePaused') return undecidedOrThrow(outcome);
    return scheduleStateOf(name, outcome.progress);
  }
}

export class ResumeScheduleCommand extends Command<StateAnswer> {
  constructor(
    readonly caller: string,
    readonly name: string,
  ) {
    super();
  }
}

@CommandHandler(ResumeScheduleCommand)
export class ResumeScheduleHandler implements ICommandHandler<ResumeScheduleCommand> {
  constructor(@Inject(HttpEntrance) private readonly entrance: HttpEntrance) {}

  async execute({ caller, name }: ResumeScheduleCommand): Promise<StateAnswer> {
    const [outcome] = await this.entrance.submitSchedules([
      { type: 'ResumeSchedule', caller, name, acceptedAt: this.entrance.acceptedAt() },
    ]);
    if (outcome?.type !== 'ScheduleResumed') return undecidedOrThrow(outcome);
    return scheduleStateOf(name, outcome.progress);
  }
}
