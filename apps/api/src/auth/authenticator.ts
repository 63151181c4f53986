import { hash, timingSafeEqual } from 'node:crypto';
import type { CallerAdmin } from '@tocsin/control';
import { OperatorError } from '@tocsin/system';
import { callerExists, catchUp } from '../catch-up';
import { type TokenVerifier, unauthorized } from './token-verifier';

export type Principal =
  { readonly type: 'Admin' } | { readonly type: 'Caller'; readonly caller: string };

const BEARER = /^Bearer +(\S+)$/i;
/** What can follow `Bearer` in a header and arrive unchanged. */
const KEY = /^[\x21-\x7e]+$/;
const JWT = /^[\w-]+\.[\w-]*\.[\w-]*$/;

/** Digests all have one length, so a comparison does not give away a key's. */
const digestOf = (key: string): Buffer => hash('sha256', key, 'buffer');

/** Says whose an `Authorization` header is. */
export class Authenticator {
  private readonly adminDigest: Buffer | undefined;

  constructor(
    private readonly control: CallerAdmin,
    adminKey: string | undefined,
    private readonly tokens: TokenVerifier | undefined,
  ) {
    if (adminKey === undefined) return;
    if (!KEY.test(adminKey)) {
      throw new OperatorError(
        'The admin key must be printable ASCII, not empty and without spaces.',
      );
    }
    if (control.callerOfKey(adminKey) !== undefined) {
      throw new OperatorError("The admin key is the same as a caller's key. Give each its own.");
    }
    this.adminDigest = digestOf(adminKey);
  }

  /** The path of nearly every request: a known key or token, with nothing to wait for. */
  recognize(authorization = ''): Principal | undefined {
    const credential = BEARER.exec(authorization)?.[1];
    if (credential === undefined) return undefined;
    const caller = this.control.callerOfKey(credential) ?? this.callerOfToken(credential);
    if (caller !== undefined) return { type: 'Caller', caller };
    const isAdmin = this.adminDigest && timingSafeEqual(this.adminDigest, digestOf(credential));
    return isAdmin ? { type: 'Admin' } : undefined;
  }

  /** For what was not recognized. It rejects with a 401, or with a 503 if it cannot tell. */
  async investigate(authorization = ''): Promise<Principal> {
    const credential = BEARER.exec(authorization)?.[1];
    if (credential === undefined) {
      throw unauthorized('Send your key in the header "Authorization: Bearer <key>".');
    }
    if (this.tokens !== undefined && JWT.test(credential)) {
      const caller = await this.tokens.verify(credential);
      if (await callerExists(this.control, caller)) return { type: 'Caller', caller };
      throw unauthorized('The token is valid, but the caller that it names does not exist.');
    }
    // Another instance may have issued the key a moment ago.
    await catchUp(this.control);
    const principal = this.recognize(authorization);
    if (principal !== undefined) return principal;
    throw unauthorized(
      'The key is not known. Check that it is whole, not revoked, and meant for this service.',
    );
  }

  private callerOfToken(token: string): string | undefined {
    const caller = this.tokens?.recall(token);
    return caller !== undefined && this.control.caller(caller) !== undefined ? caller : undefined;
  }
}
