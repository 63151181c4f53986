import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { ProblemError, type ScheduleRequest } from '@tocsin/contracts';
import type { Ingress } from '../triggers/ingress';
import { DefinitionService, type PutAnswer } from './definition.service';

export type Accepted = Exclude<PutAnswer, { error: unknown }>;

export class PutScheduleCommand extends Command<Accepted> {
  constructor(
    readonly caller: string,
    readonly request: ScheduleRequest,
    readonly ingress: Ingress,
  ) {
    super();
  }
}

@CommandHandler(PutScheduleCommand)
export class PutScheduleHandler implements ICommandHandler<PutScheduleCommand> {
  constructor(@Inject(DefinitionService) private readonly definitions: DefinitionService) {}

  async execute({ caller, request, ingress }: PutScheduleCommand): Promise<Accepted> {
    const [answer] = await this.definitions.putAll(caller, [request], ingress);
    if (answer === undefined) throw new Error('Expected the answer to a put, but found none');
    if ('error' in answer) throw new ProblemError(answer.error);
    return answer;
  }
}
