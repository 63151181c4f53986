import { Inject, Injectable } from '@nestjs/common';
import { duplicateField, refusal } from '@tocsin/contracts';
import type { ApiRequest } from '../http/api-request';
import { CALLERS } from '../tokens';
import type { Callers, Principal } from './callers';

const BEARER = /^Bearer +(\S+)$/i;

/** Controllers call this before all else. As a Nest guard it would cost more than validation does. */
@Injectable()
export class AccessService {
  constructor(@Inject(CALLERS) private readonly callers: Callers) {}

  /** The caller whose triggers the request may touch. */
  callerOf(request: ApiRequest): string {
    const principal = this.principalOf(request);
    const named = request.query.caller;
    if (Array.isArray(named)) throw duplicateField(['caller']);
    if (principal.type === 'Caller') {
      if (named === undefined || named === principal.caller) return principal.caller;
      const detail = 'Only the admin key may act as another caller. Leave out ?caller=.';
      throw refusal('forbidden', detail, 'caller');
    }
    if (named === undefined) {
      const detail = 'The admin key has no triggers of its own. Add ?caller= with a caller id.';
      throw refusal('missing_field', detail, 'caller');
    }
    if (this.callers.has(named)) return named;
    throw refusal('caller_not_found', 'No caller has this id. Check ?caller=.', 'caller');
  }

  expectAdmin(request: ApiRequest): void {
    if (this.principalOf(request).type === 'Admin') return;
    throw refusal('forbidden', 'This route needs the admin key.', 'Authorization');
  }

  private principalOf({ headers }: ApiRequest): Principal {
    const token = BEARER.exec(headers.authorization ?? '')?.[1];
    const principal = token === undefined ? undefined : this.callers.authenticate(token);
    if (principal !== undefined) return principal;
    const detail =
      token === undefined
        ? 'Send your key in the header "Authorization: Bearer <key>".'
        : 'The key is not known. Check that it is whole and meant for this service.';
    throw refusal('unauthorized', detail, 'Authorization');
  }
}
