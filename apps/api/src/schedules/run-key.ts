import {
  IDEMPOTENCY_KEY_HEADER,
  isProblem,
  orProblem,
  parseIdempotencyKey,
  parseQueryFlag,
  type Problem,
  ProblemError,
  refusal,
  type Warned,
} from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { isUpgraded } from '../catch-up';
import { type ApiRequest, idempotencyKeyOf } from '../http/api-request';
import { UPGRADE_NEEDED } from '../triggers/trigger-problems';

export interface RunKey extends Warned {
  readonly key: string | null;
}

/**
 * The idempotency key of a `run` or a `backfill`. The first release takes any such header and
 * ignores it, so a key that cannot be kept is refused only if the request asks for that.
 */
export async function runKeyOf(request: ApiRequest, control: CallerAdmin): Promise<RunKey> {
  const isRequired = parseQueryFlag('requireIdempotency', request.query.requireIdempotency);
  const header = idempotencyKeyOf(request);
  if (header === undefined) {
    if (!isRequired) return { key: null };
    const detail = `requireIdempotency needs an ${IDEMPOTENCY_KEY_HEADER} header. Send one.`;
    throw refusal('missing_field', detail, IDEMPOTENCY_KEY_HEADER);
  }
  const key = await keyIn(header, control);
  if (typeof key === 'string') return { key };
  if (isRequired) throw new ProblemError(key);
  const detail = `${IDEMPOTENCY_KEY_HEADER} was ignored, so a repeat would make the runs again. ${key.detail}`;
  return { key: null, warnings: [{ code: 'idempotency_key_ignored', detail }] };
}

async function keyIn(header: string, control: CallerAdmin): Promise<string | Problem> {
  const parsed = orProblem(() => ({ key: parseIdempotencyKey(header) }));
  if (isProblem(parsed)) return parsed;
  return (await isUpgraded(control)) ? parsed.key : UPGRADE_NEEDED;
}
