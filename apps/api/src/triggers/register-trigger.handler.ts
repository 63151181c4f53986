import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { RegisterResult, TriggerRequest } from '@tocsin/contracts';
import { RegistrationService } from './registration.service';

export class RegisterTriggerCommand extends Command<RegisterResult> {
  constructor(
    readonly caller: string,
    readonly request: TriggerRequest,
  ) {
    super();
  }
}

@CommandHandler(RegisterTriggerCommand)
export class RegisterTriggerHandler implements ICommandHandler<RegisterTriggerCommand> {
  constructor(@Inject(RegistrationService) private readonly registrations: RegistrationService) {}

  execute({ caller, request }: RegisterTriggerCommand): Promise<RegisterResult> {
    return this.registrations.registerOne(caller, request);
  }
}
