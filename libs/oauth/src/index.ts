import { z } from 'zod';

/* OAuth 2's client credentials grant (RFC 6749, section 4.4), apart from how it is sent. */

export interface OAuthClient {
  readonly clientId: string;
  readonly clientSecret: string;
  readonly scope?: string | null | undefined;
  readonly audience?: string | null;
  /** The default is `basic`, which every server must take. */
  readonly clientAuth?: 'basic' | 'body';
}

export interface Token {
  readonly value: string;
  readonly lifetimeMs: number;
}

/** For a token whose issuer does not say. */
const ASSUMED_LIFETIME_SECONDS = 60;

const grantSchema = z.object({
  access_token: z.string().regex(/^[\x21-\x7e]+$/),
  expires_in: z.coerce.number().positive().catch(ASSUMED_LIFETIME_SECONDS),
});
/** Only the code is ever shown, since the rest of an answer may repeat what was sent. */
const refusalSchema = z.object({ error: z.string().regex(/^[a-z_]{1,40}$/) });

/** The headers and the body of the POST. Both are ASCII. */
export function tokenRequestOf(client: OAuthClient): {
  headers: Record<string, string>;
  body: string;
} {
  const { clientId, clientSecret, scope, audience, clientAuth = 'basic' } = client;
  const basic = Buffer.from([clientId, clientSecret].map(encodeURIComponent).join(':'));
  const form = new URLSearchParams({
    grant_type: 'client_credentials',
    ...(scope && { scope }),
    ...(audience && { audience }),
    ...(clientAuth === 'body' && { client_id: clientId, client_secret: clientSecret }),
  });
  const headers = {
    accept: 'application/json',
    'content-type': 'application/x-www-form-urlencoded',
    ...(clientAuth === 'basic' && { authorization: `Basic ${basic.toString('base64')}` }),
  };
  return { headers, body: form.toString() };
}

/** The token, or else words such as `answered 401 with invalid_client`, which hold no secret. */
export function tokenIn(statusCode: number, text: string): Token | string {
  const answer = parseOrNothing(text);
  const grant = grantSchema.safeParse(answer).data;
  if (statusCode >= 200 && statusCode < 300 && grant) {
    return { value: grant.access_token, lifetimeMs: grant.expires_in * 1000 };
  }
  return `answered ${statusCode} with ${refusalSchema.safeParse(answer).data?.error ?? 'no token'}`;
}

/** The error of `JSON.parse` quotes its text, which may hold a token. */
function parseOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
