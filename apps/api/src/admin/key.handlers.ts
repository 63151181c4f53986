import { Inject } from '@nestjs/common';
import {
  Command,
  CommandHandler,
  type ICommandHandler,
  type IQueryHandler,
  Query,
  QueryHandler,
} from '@nestjs/cqrs';
import {
  formatInstant,
  type IssuedKey,
  type KeyList,
  refusal,
  type RevokedKey,
} from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { expectUpgraded } from '../catch-up';
import { CONTROL } from '../tokens';
import { findCaller } from './find-caller';

export class IssueKeyCommand extends Command<IssuedKey> {
  constructor(
    readonly caller: string,
    readonly label: string | null,
  ) {
    super();
  }
}

@CommandHandler(IssueKeyCommand)
export class IssueKeyHandler implements ICommandHandler<IssueKeyCommand> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute({ caller, label }: IssueKeyCommand): Promise<IssuedKey> {
    if (label !== null) await expectUpgraded(this.control);
    const { apiKey, keyId } = await this.control.issueKey(caller, label);
    return { apiKey, keyId };
  }
}

export class RevokeKeyCommand extends Command<RevokedKey> {
  constructor(
    readonly caller: string,
    readonly keyId: string,
  ) {
    super();
  }
}

@CommandHandler(RevokeKeyCommand)
export class RevokeKeyHandler implements ICommandHandler<RevokeKeyCommand> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute({ caller, keyId }: RevokeKeyCommand): Promise<RevokedKey> {
    if (await this.control.revokeKey(caller, keyId)) return { keyId, status: 'revoked' };
    const detail = 'The caller has no key with this id. It may have been revoked already.';
    throw refusal('key_not_found', detail, 'keyId');
  }
}

export class ListKeysQuery extends Query<KeyList> {
  constructor(readonly caller: string) {
    super();
  }
}

@QueryHandler(ListKeysQuery)
export class ListKeysHandler implements IQueryHandler<ListKeysQuery> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute({ caller }: ListKeysQuery): Promise<KeyList> {
    await findCaller(this.control, caller);
    const items = this.control.keys(caller).map(({ keyId, createdAt, label }) => ({
      keyId,
      createdAt: formatInstant(createdAt),
      label: label ?? undefined,
    }));
    return { items };
  }
}
