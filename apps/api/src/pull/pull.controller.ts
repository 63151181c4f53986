import { Controller, Inject, Req, Res } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import {
  parseAck,
  parseExtend,
  parseNack,
  parseName,
  parsePull,
  parseRelease,
  type ReceiptResults,
  ROUTES,
} from '@tocsin/contracts';
import type { FastifyReply } from 'fastify';
import { callerOf } from '../auth/gate';
import { type ApiRequest, jsonBodyOf } from '../http/api-request';
import { sendJsonText } from '../http/replies';
import { Serves } from '../http/serves';
import { PullCommand } from './pull.handler';
import { ReportCommand } from './report.handler';

type RequestByName = ApiRequest<{ name: string }>;

@Controller()
export class PullController {
  constructor(@Inject(CommandBus) private readonly commands: CommandBus) {}

  @Serves(ROUTES.pull)
  async pull(@Req() request: RequestByName, @Res() reply: FastifyReply): Promise<void> {
    const queue = parseName(request.params.name, 'name');
    const order = parsePull(jsonBodyOf(request));
    const { raw } = reply;
    const hangUp = new AbortController();
    const onClose = (): void => hangUp.abort();
    if (raw.destroyed) onClose();
    raw.once('close', onClose);

    const command = new PullCommand(callerOf(request), queue, order, hangUp.signal);
    const { text, settle } = await this.commands.execute(command);
    raw.off('close', onClose);
    if (hangUp.signal.aborted) settle(false);
    else raw.once('close', () => settle(raw.writableFinished));
    sendJsonText(reply, 200, text);
  }

  @Serves(ROUTES.ack)
  ack(@Req() request: RequestByName): Promise<ReceiptResults> {
    return this.report(request, parseAck);
  }

  @Serves(ROUTES.nack)
  nack(@Req() request: RequestByName): Promise<ReceiptResults> {
    return this.report(request, parseNack);
  }

  @Serves(ROUTES.release)
  release(@Req() request: RequestByName): Promise<ReceiptResults> {
    return this.report(request, parseRelease);
  }

  @Serves(ROUTES.extend)
  extend(@Req() request: RequestByName): Promise<ReceiptResults> {
    return this.report(request, parseExtend);
  }

  private report(request: RequestByName, parse: typeof parseAck): Promise<ReceiptResults> {
    const queue = parseName(request.params.name, 'name');
    const report = parse(jsonBodyOf(request));
    return this.commands.execute(new ReportCommand(callerOf(request), queue, report));
  }
}
