import { Inject, Injectable } from '@nestjs/common';
import { duplicateField, refusal } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { callerExists } from '../catch-up';
import { type ApiRequest, expectOnlyParameters } from '../http/api-request';
import { CONTROL } from '../tokens';
import { principalOf } from './gate';

/** The controllers of callers' routes ask this before all else. */
@Injectable()
export class AccessService {
  constructor(@Inject(CONTROL) private readonly control: CallerAdmin) {}

  /** The caller whose things the request may touch. It also refuses parameters that are not listed. */
  callerOf(request: ApiRequest, parameters = ['caller']): string | Promise<string> {
    const principal = principalOf(request);
    expectOnlyParameters(request, parameters);
    const named = request.query.caller;
    if (Array.isArray(named)) throw duplicateField(['caller']);
    if (principal.type === 'Admin') return this.existing(named);
    if (named === undefined || named === principal.caller) return principal.caller;
    const detail = 'Only the admin key may act as another caller. Leave out ?caller=.';
    throw refusal('forbidden', detail, 'caller');
  }

  private async existing(caller: string | undefined): Promise<string> {
    if (caller === undefined) {
      const detail =
        'The admin key has no triggers, schedules or queues of its own. Add ?caller= with a caller id.';
      throw refusal('missing_field', detail, 'caller');
    }
    if (await callerExists(this.control, caller)) return caller;
    throw refusal('caller_not_found', 'No caller has this id. Check ?caller=.', 'caller');
  }
}
