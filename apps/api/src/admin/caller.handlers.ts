import { Inject } from '@nestjs/common';
import {
  Command,
  CommandHandler,
  type ICommandHandler,
  type IQueryHandler,
  Query,
  QueryHandler,
} from '@nestjs/cqrs';
import { type CallerList, type CallerView, callerViewOf } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import type { CallerSettings } from '@tocsin/domain';
import { catchUp } from '../catch-up';
import { CONTROL } from '../tokens';
import { findCaller } from './find-caller';

export interface PutCallerResult {
  readonly isNew: boolean;
  readonly caller: CallerView;
}

export class PutCallerCommand extends Command<PutCallerResult> {
  constructor(
    readonly id: string,
    readonly settings: CallerSettings,
  ) {
    super();
  }
}

@CommandHandler(PutCallerCommand)
export class PutCallerHandler implements ICommandHandler<PutCallerCommand> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute({ id, settings }: PutCallerCommand): Promise<PutCallerResult> {
    const { created } = await this.control.putCaller(id, settings);
    return { isNew: created, caller: callerViewOf(id, settings) };
  }
}

export class GetCallerQuery extends Query<CallerView> {
  constructor(readonly id: string) {
    super();
  }
}

@QueryHandler(GetCallerQuery)
export class GetCallerHandler implements IQueryHandler<GetCallerQuery> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute({ id }: GetCallerQuery): Promise<CallerView> {
    return callerViewOf(id, await findCaller(this.control, id));
  }
}

export class ListCallersQuery extends Query<CallerList> {}

@QueryHandler(ListCallersQuery)
export class ListCallersHandler implements IQueryHandler<ListCallersQuery> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute(): Promise<CallerList> {
    await catchUp(this.control);
    const items = this.control.callers().flatMap((id) => {
      const settings = this.control.caller(id);
      return settings === undefined ? [] : [callerViewOf(id, settings)];
    });
    return { items };
  }
}
