import { refusal } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import type { Clock } from '@tocsin/system';
import type { Principal } from '../auth/authenticator';
import { unauthorized } from '../auth/token-verifier';
import { callerExists } from '../catch-up';
import type { ApiRequest } from '../http/api-request';
import { CARRIED_HEADERS, digestOfBody, verifyCall } from './call-signature';
import type { ForwardingSettings } from './forwarding-settings';

export interface IncomingCall {
  readonly principal: Principal;
  readonly bodyDigest: string;
}

/** Authenticates the calls that other regions pass on to this one. */
export class IncomingCalls {
  constructor(
    private readonly settings: ForwardingSettings,
    private readonly control: CallerAdmin,
    private readonly hasAdmin: boolean,
    private readonly clock: Clock,
  ) {}

  /** Checks all but the body, and gives the request the headers that its caller sent. */
  async accept(request: ApiRequest, header: string): Promise<IncomingCall> {
    const claims = verifyCall(this.settings, request, header, this.clock.now());
    for (const name of CARRIED_HEADERS) request.raw.headers[name] = claims.headers[name];
    return { principal: await this.principalOf(claims.caller), bodyDigest: claims.bodyDigest };
  }

  private async principalOf(caller: string | null): Promise<Principal> {
    const { name } = this.settings;
    if (caller === null) {
      if (this.hasAdmin) return { type: 'Admin' };
      throw refusal('forbidden', `Region ${name} has no admin key, so it takes no admin's calls.`);
    }
    if (await callerExists(this.control, caller)) return { type: 'Caller', caller };
    const detail = `Region ${name} has no caller with this key's id. Have the admin create it there.`;
    throw refusal('caller_not_found', detail, 'region');
  }
}

export function refusalOfBody(request: ApiRequest, call: IncomingCall): Error | undefined {
  if (digestOfBody(request.body) === call.bodyDigest) return undefined;
  return unauthorized('The body is not the one that was signed.');
}
