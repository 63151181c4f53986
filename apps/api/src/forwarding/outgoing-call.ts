import { isProblem, orProblem, parsePull, ROUTES } from '@tocsin/contracts';
import type { Principal } from '../auth/authenticator';
import { rulesOf } from '../auth/route-rules';
import type { ApiRequest } from '../http/api-request';
import { CARRIED_HEADERS } from './call-signature';
import type { OutgoingCall } from './peer';

/** Longer than a region takes to give its own 503, which says more than ours would. */
export const ANSWER_WITHIN_MS = 20_000;
/** A large file makes thousands of changes, one after another. */
const APPLY_WITHIN_MS = 240_000;

/** A request to a proxy has the whole URL in its first line. */
const ORIGIN = /^https?:\/\/[^/]*/i;

/** All that the other region gets of a request. The caller's key is not part of it. */
export function outgoingCallOf(request: ApiRequest, principal: Principal): OutgoingCall {
  const headers: Record<string, string> = {};
  for (const name of CARRIED_HEADERS) {
    const value = request.headers[name];
    if (value !== undefined) headers[name] = value.toString();
  }
  return {
    // The body is dropped here, so that the answer has its length.
    method: request.method === 'HEAD' ? 'GET' : request.method,
    url: request.url.replace(ORIGIN, ''),
    caller: principal.type === 'Caller' ? principal.caller : null,
    headers,
    body: request.body,
    limitMs: limitMsOf(request),
  };
}

function limitMsOf(request: ApiRequest): number {
  const { route } = rulesOf(request);
  if (route === ROUTES.apply) return APPLY_WITHIN_MS;
  if (route !== ROUTES.pull) return ANSWER_WITHIN_MS;
  const pull = orProblem(() => parsePull(request.body));
  return ANSWER_WITHIN_MS + (isProblem(pull) ? 0 : pull.waitMs);
}
