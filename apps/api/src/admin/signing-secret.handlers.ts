import { Inject } from '@nestjs/common';
import {
  Command,
  CommandHandler,
  type ICommandHandler,
  type IQueryHandler,
  Query,
  QueryHandler,
} from '@nestjs/cqrs';
import { refusal, type SigningSecret } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { CONTROL } from '../tokens';
import { findCaller } from './find-caller';

export class RotateSigningSecretCommand extends Command<SigningSecret> {
  constructor(
    readonly caller: string,
    readonly overlapMs: number,
  ) {
    super();
  }
}

@CommandHandler(RotateSigningSecretCommand)
export class RotateSigningSecretHandler implements ICommandHandler<RotateSigningSecretCommand> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute({ caller, overlapMs }: RotateSigningSecretCommand): Promise<SigningSecret> {
    return { signingSecret: await this.control.rotateSigningSecret(caller, overlapMs) };
  }
}

export class GetSigningSecretQuery extends Query<SigningSecret> {
  constructor(readonly caller: string) {
    super();
  }
}

@QueryHandler(GetSigningSecretQuery)
export class GetSigningSecretHandler implements IQueryHandler<GetSigningSecretQuery> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute({ caller }: GetSigningSecretQuery): Promise<SigningSecret> {
    await findCaller(this.control, caller);
    const [signingSecret] = this.control.signingSecrets(caller);
    if (signingSecret === undefined) {
      throw refusal(
        'key_not_found',
        'The log has no signing secret for this caller, and this process was given none. The admin can make one by a rotation.',
      );
    }
    return { signingSecret };
  }
}
