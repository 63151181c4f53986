import { Controller, Get, Req } from '@nestjs/common';
import type { Identity } from '@tocsin/contracts';
import { type ApiRequest, expectOnlyParameters } from '../http/api-request';
import { principalOf } from './gate';

@Controller('v1/whoami')
export class WhoamiController {
  @Get()
  whoami(@Req() request: ApiRequest): Identity {
    expectOnlyParameters(request, []);
    const principal = principalOf(request);
    return principal.type === 'Admin'
      ? { role: 'admin', caller: null }
      : { role: 'caller', caller: principal.caller };
  }
}
