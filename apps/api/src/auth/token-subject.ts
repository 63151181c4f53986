import type { JWTPayload } from 'jose';
import type { JwtSettings } from './jwt-settings';

/** The caller that verified claims act as, or why there is none. */
export function callerNamedBy(
  claims: JWTPayload,
  { callerClaim, callers }: JwtSettings,
): { readonly caller: string } | { readonly fault: string } {
  const names = [callerClaim].flat();
  const name = names.find((each) => Object.hasOwn(claims, each));
  const subject = name === undefined ? undefined : claims[name];
  if (typeof subject !== 'string') {
    const wanted = names.join(' or ');
    return { fault: `The token must name its caller with a string in the claim ${wanted}.` };
  }
  const caller = callers ? (callers.get(subject) ?? byLongestPrefix(callers, subject)) : subject;
  if (caller !== undefined) return { caller };
  return { fault: `The token is valid, but its ${name} is not mapped to a caller.` };
}

function byLongestPrefix(
  callers: ReadonlyMap<string, string>,
  subject: string,
): string | undefined {
  let longest = '';
  for (const pattern of callers.keys()) {
    const matches = pattern.endsWith('*') && subject.startsWith(pattern.slice(0, -1));
    if (matches && pattern.length > longest.length) longest = pattern;
  }
  return callers.get(longest);
}
