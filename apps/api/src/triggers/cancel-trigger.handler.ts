import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import type { Gateway } from '@tocsin/cluster';
import { type CancelAccepted, type Cancelled, ProblemError } from '@tocsin/contracts';
import { isTriggerId } from '@tocsin/domain';
import { GATEWAY } from '../tokens';
import {
  ALREADY_DELIVERED,
  ALREADY_REJECTED,
  CANCEL_UNAVAILABLE,
  TRIGGER_NOT_FOUND,
} from './trigger-problems';

export class CancelTriggerCommand extends Command<Cancelled | CancelAccepted> {
  constructor(
    readonly caller: string,
    readonly triggerId: string,
  ) {
    super();
  }
}

@CommandHandler(CancelTriggerCommand)
export class CancelTriggerHandler implements ICommandHandler<CancelTriggerCommand> {
  constructor(@Inject(GATEWAY) private readonly gateway: Gateway) {}

  async execute({ caller, triggerId }: CancelTriggerCommand): Promise<Cancelled | CancelAccepted> {
    if (!isTriggerId(triggerId)) throw new ProblemError(TRIGGER_NOT_FOUND);
    const [outcome] = await this.gateway.submit([{ type: 'CancelTrigger', triggerId, caller }]);
    switch (outcome?.type) {
      case 'Cancelled':
        return { triggerId: outcome.triggerId, status: 'cancelled' };
      case 'InFlight':
        return { outcome: 'in_flight' };
      case 'Undecided':
        return { outcome: 'undecided' };
      case 'AlreadyDelivered':
        throw new ProblemError(ALREADY_DELIVERED);
      case 'AlreadyRejected':
        throw new ProblemError(ALREADY_REJECTED);
      case 'NotFound':
        throw new ProblemError(TRIGGER_NOT_FOUND);
      case 'Unavailable':
        throw new ProblemError(CANCEL_UNAVAILABLE);
      default:
        throw new Error(`Expected the outcome of a cancel, but found ${outcome?.type ?? 'none'}`);
    }
  }
}
