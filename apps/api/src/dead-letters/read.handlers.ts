import { Inject } from '@nestjs/common';
import { type IQueryHandler, Query, QueryHandler } from '@nestjs/cqrs';
import { type DeadLetterGroupList, groupsViewOf, type ListQuery } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import type { Answered, DeadLetterFilter, Page, Trigger } from '@tocsin/domain';
import { EVERYONE, type History } from '@tocsin/history';
import { answered } from '../audit/history-answers';
import { expectFilterKnown, expectUpgraded } from '../catch-up';
import { CONTROL, HISTORY } from '../tokens';

export class ListDeadLettersQuery extends Query<Answered<Page<Trigger>>> {
  constructor(
    readonly caller: string,
    readonly list: ListQuery<DeadLetterFilter>,
  ) {
    super();
  }
}

@QueryHandler(ListDeadLettersQuery)
export class ListDeadLettersHandler implements IQueryHandler<ListDeadLettersQuery> {
  constructor(
    @Inject(HISTORY) private readonly history: History,
    @Inject(CONTROL) private readonly control: CallerAdmin,
  ) {}

  async execute({ caller, list }: ListDeadLettersQuery): Promise<Answered<Page<Trigger>>> {
    await expectFilterKnown(this.control, list.filter);
    if (caller === EVERYONE) await expectUpgraded(this.control);
    return answered(await this.history.deadLetters(caller, list.filter, list.page));
  }
}

export class GroupDeadLettersQuery extends Query<DeadLetterGroupList> {
  constructor(readonly caller: string) {
    super();
  }
}

@QueryHandler(GroupDeadLettersQuery)
export class GroupDeadLettersHandler implements IQueryHandler<GroupDeadLettersQuery> {
  constructor(@Inject(HISTORY) private readonly history: History) {}

  async execute({ caller }: GroupDeadLettersQuery): Promise<DeadLetterGroupList> {
    return groupsViewOf(answered(await this.history.deadLetterGroups(caller)));
  }
}
