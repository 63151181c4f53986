import { Controller, Inject, Req, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import {
  type CredentialDeleted,
  type CredentialList,
  type CredentialView,
  parseCredential,
  parseName,
  ROUTES,
} from '@tocsin/contracts';
import type { FastifyReply } from 'fastify';
import { callerOf } from '../auth/gate';
import { type ApiRequest, jsonBodyOf } from '../http/api-request';
import { sendJson } from '../http/replies';
import { Serves } from '../http/serves';
import {
  DeleteCredentialCommand,
  GetCredentialQuery,
  ListCredentialsQuery,
  PutCredentialCommand,
} from './credential.handlers';

type RequestByName = ApiRequest<{ name: string }>;

const nameIn = ({ params }: RequestByName): string => parseName(params.name, 'name');

@Controller()
export class CredentialsController {
  constructor(
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(QueryBus) private readonly queries: QueryBus,
  ) {}

  @Serves(ROUTES.listCredentials)
  list(@Req() request: ApiRequest): Promise<CredentialList> {
    return this.queries.execute(new ListCredentialsQuery(callerOf(request)));
  }

  @Serves(ROUTES.getCredential)
  get(@Req() request: RequestByName): Promise<CredentialView> {
    return this.queries.execute(new GetCredentialQuery(callerOf(request), nameIn(request)));
  }

  @Serves(ROUTES.putCredential)
  async put(@Req() request: RequestByName, @Res() reply: FastifyReply): Promise<void> {
    const name = nameIn(request);
    const wanted = parseCredential(name, jsonBodyOf(request));
    const command = new PutCredentialCommand(callerOf(request), name, wanted);
    const { isNew, credential } = await this.commands.execute(command);
    sendJson(reply, isNew ? 201 : 200, credential);
  }

  @Serves(ROUTES.deleteCredential)
  delete(@Req() request: RequestByName): Promise<CredentialDeleted> {
    return this.commands.execute(new DeleteCredentialCommand(callerOf(request), nameIn(request)));
  }
}
