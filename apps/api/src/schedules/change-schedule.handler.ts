import { Inject } from '@nestjs/common';
import { Command, CommandHandler, type ICommandHandler, QueryBus } from '@nestjs/cqrs';
import { ProblemError, refusal, type ScheduleChange } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { expectUpgraded } from '../catch-up';
import { CONTROL } from '../tokens';
import { HttpIngress } from '../triggers/ingress';
import { opened } from './definition';
import { DefinitionService } from './definition.service';
import type { Accepted } from './put-schedule.handler';
import { GetScheduleQuery } from './read.handlers';

/** Of changes that race, one wins each round. */
const MAX_ROUNDS = 20;

export class ChangeScheduleCommand extends Command<Accepted> {
  constructor(
    readonly caller: string,
    readonly name: string,
    readonly change: ScheduleChange,
  ) {
    super();
  }
}

/** Reads the schedule, and puts it back changed. If another change came in between, it starts again. */
@CommandHandler(ChangeScheduleCommand)
export class ChangeScheduleHandler implements ICommandHandler<ChangeScheduleCommand> {
  constructor(
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(DefinitionService) private readonly definitions: DefinitionService,
    @Inject(HttpIngress) private readonly ingress: HttpIngress,
    @Inject(QueryBus) private readonly queries: QueryBus,
  ) {}

  async execute({ caller, name, change }: ChangeScheduleCommand): Promise<Accepted> {
    await expectUpgraded(this.control);
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const before = opened(
        await this.queries.execute(new GetScheduleQuery(caller, name)),
        this.control,
      );
      const answer = await this.definitions.change(
        caller,
        change(before),
        before.fingerprint,
        this.ingress,
      );
      if (answer && 'error' in answer) throw new ProblemError(answer.error);
      // A change with no verdict may have lost a race, so it is not sure to take effect.
      if (answer?.httpStatus === 202) break;
      if (answer) return answer;
    }
    throw refusal(
      'unavailable',
      'The change was not confirmed in time. It may have taken effect, and it is safe to repeat.',
    );
  }
}
