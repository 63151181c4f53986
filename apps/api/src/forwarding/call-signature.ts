import { createHmac, hash, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';
import { unauthorized } from '../auth/token-verifier';

/*
 * A call that is passed on has one header in place of `Authorization`:
 *
 *     Tocsin-Passed-On: CLAIMS.SIGNATURE
 *
 * The claims are JSON in base64url, and the signature is an HMAC of them, the method and the URL.
 * They hold a digest of the body, so the signature can be checked before any body is read. They also
 * hold the caller's own headers, since a proxy that traces would rewrite `traceparent` on the way.
 */

export const PASSED_ON_HEADER = 'tocsin-passed-on';

/** The only headers of a request, besides `Authorization`, that a route looks at. */
export const CARRIED_HEADERS = ['idempotency-key', 'traceparent', 'tracestate', 'content-encoding'];

/** How far a call's time may be from the clock of the region that gets it, either way. */
export const MAX_CALL_AGE_MS = 60_000;

/** Keeps these signatures apart from anything else that is signed with the same secret. */
const PURPOSE = 'tocsin passed-on call 1';

const claimsSchema = z.object({
  /** The region that is to carry the call out. */
  to: z.string(),
  at: z.number(),
  /** Null for the admin. */
  caller: z.string().nullable(),
  headers: z.record(z.string(), z.string()),
  bodyDigest: z.string(),
});

export type Claims = z.infer<typeof claimsSchema>;

export interface RequestLine {
  readonly method: string;
  /** The path from `/v1` on, and the query, as they were written. */
  readonly url: string;
}

export const digestOfBody = (body: Buffer | undefined): string =>
  hash('sha256', body ?? '', 'base64url');

/** The value of `PASSED_ON_HEADER`. */
export function signCall(secret: string, line: RequestLine, claims: Claims): string {
  const text = Buffer.from(JSON.stringify(claims)).toString('base64url');
  return `${text}.${signatureOf(secret, line, text)}`;
}

/** Throws a 401 unless the header was made lately, with the secret, for this call to this region. */
export function verifyCall(
  { name, secret }: { readonly name: string; readonly secret: string },
  line: RequestLine,
  header: string,
  now: number,
): Claims {
  const [text = ''] = header.split('.', 1);
  const given = Buffer.from(header);
  const expected = Buffer.from(`${text}.${signatureOf(secret, line, text)}`);
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
    throw unauthorized(
      'The signature does not match. Give every region the same TOCSIN_REGION_SECRET, and let no proxy between them rewrite URLs.',
    );
  }
  const claims = claimsSchema.parse(JSON.parse(Buffer.from(text, 'base64url').toString()));
  if (claims.to !== name) throw unauthorized('The call was signed for another region.');
  if (Math.abs(now - claims.at) > MAX_CALL_AGE_MS) {
    throw unauthorized(
      `The call's time is more than ${MAX_CALL_AGE_MS / 1000} s from this region's. Check the clocks of both.`,
    );
  }
  return claims;
}

function signatureOf(secret: string, { method, url }: RequestLine, claims: string): string {
  return createHmac('sha256', secret)
    .update(JSON.stringify([PURPOSE, method, url, claims]))
    .digest('base64url');
}
