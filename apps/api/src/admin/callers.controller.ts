import { Controller, Header, Inject, Req, Res } from '@nestjs/common';
import { CommandBus, QueryBus } from '@nestjs/cqrs';
import {
  type CallerDeleted,
  type CallerList,
  type CallerView,
  type IssuedKey,
  type KeyList,
  parseCaller,
  parseKeyLabel,
  parseName,
  parseOverlapMs,
  type RevokedKey,
  ROUTES,
  type SigningSecret,
} from '@tocsin/contracts';
import type { FastifyReply } from 'fastify';
import { callerOf } from '../auth/gate';
import { type ApiRequest, jsonBodyOf } from '../http/api-request';
import { sendJson } from '../http/replies';
import { Serves } from '../http/serves';
import { GetCallerQuery, ListCallersQuery, PutCallerCommand } from './caller.handlers';
import { DeleteCallerCommand } from './delete-caller.handler';
import { IssueKeyCommand, ListKeysQuery, RevokeKeyCommand } from './key.handlers';
import { GetSigningSecretQuery, RotateSigningSecretCommand } from './signing-secret.handlers';

type RequestById = ApiRequest<{ id: string }>;

/** For an answer that holds a secret. */
const NoStore = (): MethodDecorator => Header('cache-control', 'no-store');

@Controller()
export class CallersController {
  constructor(
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(QueryBus) private readonly queries: QueryBus,
  ) {}

  @Serves(ROUTES.listCallers)
  list(): Promise<CallerList> {
    return this.queries.execute(new ListCallersQuery());
  }

  @Serves(ROUTES.getCaller)
  get(@Req() request: RequestById): Promise<CallerView> {
    return this.queries.execute(new GetCallerQuery(idOf(request)));
  }

  @Serves(ROUTES.putCaller)
  async put(@Req() request: RequestById, @Res() reply: FastifyReply): Promise<void> {
    const id = idOf(request);
    const settings = parseCaller(id, jsonBodyOf(request));
    const { isNew, caller } = await this.commands.execute(new PutCallerCommand(id, settings));
    sendJson(reply, isNew ? 201 : 200, caller);
  }

  @Serves(ROUTES.deleteCaller)
  delete(@Req() request: RequestById): Promise<CallerDeleted> {
    return this.commands.execute(new DeleteCallerCommand(idOf(request)));
  }

  @Serves(ROUTES.getOwnSigningSecret)
  @NoStore()
  getOwnSigningSecret(@Req() request: ApiRequest): Promise<SigningSecret> {
    return this.queries.execute(new GetSigningSecretQuery(callerOf(request)));
  }

  @Serves(ROUTES.listKeys)
  listKeys(@Req() request: RequestById): Promise<KeyList> {
    return this.queries.execute(new ListKeysQuery(idOf(request)));
  }

  @Serves(ROUTES.issueKey)
  @NoStore()
  issueKey(@Req() request: RequestById): Promise<IssuedKey> {
    const label = parseKeyLabel(jsonBodyOf(request));
    return this.commands.execute(new IssueKeyCommand(idOf(request), label));
  }

  @Serves(ROUTES.revokeKey)
  revokeKey(@Req() request: ApiRequest<{ id: string; keyId: string }>): Promise<RevokedKey> {
    return this.commands.execute(new RevokeKeyCommand(idOf(request), request.params.keyId));
  }

  @Serves(ROUTES.getSigningSecret)
  @NoStore()
  getSigningSecret(@Req() request: RequestById): Promise<SigningSecret> {
    return this.queries.execute(new GetSigningSecretQuery(idOf(request)));
  }

  @Serves(ROUTES.rotateSigningSecret)
  @NoStore()
  rotateSigningSecret(@Req() request: RequestById): Promise<SigningSecret> {
    const overlapMs = parseOverlapMs(jsonBodyOf(request));
    return this.commands.execute(new RotateSigningSecretCommand(idOf(request), overlapMs));
  }
}

function idOf(request: RequestById): string {
  return parseName(request.params.id, 'id');
}
