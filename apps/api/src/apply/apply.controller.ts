import { Controller, HttpCode, Inject, Req } from '@nestjs/common';
import { CommandBus } from '@nestjs/cqrs';
import { type Applied, parseManifest, ROUTES } from '@tocsin/contracts';
import { type ApiRequest, jsonBodyOf } from '../http/api-request';
import { Serves } from '../http/serves';
import { ApplyCommand } from './apply.handler';

@Controller()
export class ApplyController {
  constructor(@Inject(CommandBus) private readonly commands: CommandBus) {}

  @Serves(ROUTES.apply)
  @HttpCode(200)
  apply(@Req() request: ApiRequest): Promise<Applied> {
    return this.commands.execute(
      new ApplyCommand(request.caller, parseManifest(jsonBodyOf(request))),
    );
  }
}
