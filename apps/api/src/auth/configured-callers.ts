import { hash, timingSafeEqual } from 'node:crypto';
import { OperatorError } from '@tocsin/system';
import type { Callers, Principal } from './callers';

export interface CallersSettings {
  readonly adminKey?: string | undefined;
  readonly callers: readonly { readonly id: string; readonly apiKey: string }[];
}

/** No colon: it parts a caller from its idempotency key in the state's keys. */
const CALLER_ID = /^[\w.-]{1,64}$/;
/** What can follow `Bearer` in a header and arrive unchanged. */
const KEY = /^[\x21-\x7e]+$/;

/** Digests all have one length, so a comparison does not give away a key's. */
const digestOf = (key: string): Buffer => hash('sha256', key, 'buffer');

/** Callers that are fixed at start-up. One may be listed twice, to change its key without a gap. */
export class ConfiguredCallers implements Callers {
  private readonly credentials: { digest: Buffer; principal: Principal }[] = [];
  private readonly ids = new Set<string>();

  constructor({ adminKey, callers }: CallersSettings) {
    if (adminKey !== undefined) this.add(adminKey, { type: 'Admin' }, 'The admin key');
    for (const [index, { id, apiKey }] of callers.entries()) {
      if (!CALLER_ID.test(id)) {
        throw new OperatorError(
          `The id of caller number ${index + 1} must be 1 to 64 letters, digits, dots, hyphens or underscores.`,
        );
      }
      this.add(apiKey, { type: 'Caller', caller: id }, `The API key of the caller ${id}`);
      this.ids.add(id);
    }
  }

  authenticate(token: string): Principal | undefined {
    const presented = digestOf(token);
    let found: Principal | undefined;
    for (const { digest, principal } of this.credentials) {
      if (timingSafeEqual(digest, presented)) found = principal;
    }
    return found;
  }

  has(caller: string): boolean {
    return this.ids.has(caller);
  }

  private add(key: string, principal: Principal, label: string): void {
    if (!KEY.test(key)) {
      throw new OperatorError(`${label} must be printable ASCII, not empty and without spaces.`);
    }
    if (this.authenticate(key) !== undefined) {
      throw new OperatorError(`${label} is the same as another key. Give each its own.`);
    }
    this.credentials.push({ digest: digestOf(key), principal });
  }
}
