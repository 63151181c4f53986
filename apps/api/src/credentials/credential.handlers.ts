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
  type CredentialDeleted,
  type CredentialList,
  type CredentialRequest,
  type CredentialView,
  credentialViewOf,
  ProblemError,
  problemOfUrl,
  refusal,
} from '@tocsin/contracts';
import { type CallerAdmin, UnknownCallerError } from '@tocsin/control';
import type { Host } from '@tocsin/system';
import { catchUp } from '../catch-up';
import { RateLimiter } from '../rate-limiter';
import { CONTROL, HOST } from '../tokens';

/** Each change stays on the control topic, which every process reads whole when it starts. */
const CHANGES_PER_SECOND = 0.1;
/** Enough to put, twice over, every credential that a caller may have. */
const BURST_SECONDS = 2000;

const notFound = (): ProblemError =>
  refusal('credential_not_found', 'This caller has no credential of this name.', 'name');

export interface PutCredentialResult {
  readonly isNew: boolean;
  readonly credential: CredentialView;
}

export class PutCredentialCommand extends Command<PutCredentialResult> {
  constructor(
    readonly caller: string,
    readonly name: string,
    readonly request: CredentialRequest,
  ) {
    super();
  }
}

@CommandHandler(PutCredentialCommand)
export class PutCredentialHandler implements ICommandHandler<PutCredentialCommand> {
  private readonly limiter: RateLimiter;

  constructor(
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(HOST) host: Host,
  ) {
    const subject = 'limit on credential changes per second';
    this.limiter = new RateLimiter(host.clock, subject, BURST_SECONDS);
  }

  async execute({ caller, name, request }: PutCredentialCommand): Promise<PutCredentialResult> {
    const { control } = this;
    await catchUp(control);
    const settings = control.caller(caller);
    if (!settings) throw new UnknownCallerError(caller);
    const { secret } = request;
    const refused =
      secret.type === 'oauth2' && problemOfUrl(secret.tokenUrl, 'oauth2.tokenUrl', settings);
    if (refused) throw new ProblemError(refused);

    const change = control.credentials.changeBy(caller, name, request);
    if (change !== 'none') this.limiter.take(caller, CHANGES_PER_SECOND, 1);
    const credential = await control.credentials.put(caller, name, request);
    return { isNew: change === 'created', credential: credentialViewOf(credential) };
  }
}

export class DeleteCredentialCommand extends Command<CredentialDeleted> {
  constructor(
    readonly caller: string,
    readonly name: string,
  ) {
    super();
  }
}

@CommandHandler(DeleteCredentialCommand)
export class DeleteCredentialHandler implements ICommandHandler<DeleteCredentialCommand> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute({ caller, name }: DeleteCredentialCommand): Promise<CredentialDeleted> {
    if (await this.control.credentials.delete(caller, name)) return { name, status: 'deleted' };
    throw notFound();
  }
}

export class GetCredentialQuery extends Query<CredentialView> {
  constructor(
    readonly caller: string,
    readonly name: string,
  ) {
    super();
  }
}

@QueryHandler(GetCredentialQuery)
export class GetCredentialHandler implements IQueryHandler<GetCredentialQuery> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute({ caller, name }: GetCredentialQuery): Promise<CredentialView> {
    await catchUp(this.control);
    const credential = this.control.credentials.find(caller, name);
    if (credential) return credentialViewOf(credential);
    throw notFound();
  }
}

export class ListCredentialsQuery extends Query<CredentialList> {
  constructor(readonly caller: string) {
    super();
  }
}

@QueryHandler(ListCredentialsQuery)
export class ListCredentialsHandler implements IQueryHandler<ListCredentialsQuery> {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  async execute({ caller }: ListCredentialsQuery): Promise<CredentialList> {
    await catchUp(this.control);
    return { items: this.control.credentials.list(caller).map(credentialViewOf) };
  }
}
