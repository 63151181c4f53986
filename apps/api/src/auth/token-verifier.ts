import { hash } from 'node:crypto';
import { ProblemError, refusal } from '@tocsin/contracts';
import type { Clock, Host } from '@tocsin/system';
import { decodeJwt, decodeProtectedHeader, errors, type JWTPayload, jwtVerify } from 'jose';
import type { JwtSettings } from './jwt-settings';
import { type TokenKeys, tokenKeysOf } from './token-keys';
import { callerNamedBy } from './token-subject';

export const MAX_CACHED_TOKENS = 10_000;
/** For `nbf` alone: a token that is used the moment it is issued must survive a clock that lags. */
const CLOCK_TOLERANCE_SECONDS = 5;

const EXPIRED = 'The token has expired. Get a new one.';
const WRONGLY_SIGNED = "The token is not a JWT signed with one of its issuer's keys.";

interface Issuer {
  readonly settings: JwtSettings;
  readonly keys: TokenKeys;
}

interface Verified {
  readonly caller: string;
  readonly expiresAt: number;
}

/** Says which caller a JWT names. Whether that caller exists is not its concern. */
export class TokenVerifier {
  private readonly issuers: readonly Issuer[];
  private readonly clock: Clock;
  /** By digest, so that an entry is small whatever the token's size. The oldest comes first. */
  private readonly verified = new Map<string, Verified>();

  constructor(issuers: readonly JwtSettings[], host: Host) {
    this.issuers = issuers.map((settings) => ({
      settings,
      keys: tokenKeysOf(settings.keys, host),
    }));
    this.clock = host.clock;
  }

  /** Answers for a token that was verified before and has not expired. */
  recall(token: string): string | undefined {
    const entry = this.verified.get(digestOf(token));
    return entry !== undefined && this.clock.now() < entry.expiresAt ? entry.caller : undefined;
  }

  /** Rejects with a `ProblemError`: 401, or 503 if the key cannot be had. */
  async verify(token: string): Promise<string> {
    const issuer = this.issuerOf(token);
    const claims = await this.claimsOf(token, issuer).catch((error: unknown) => {
      throw error instanceof ProblemError ? error : unauthorized(faultOf(error));
    });
    const expiresAt = (claims.exp ?? 0) * 1000;
    if (this.clock.now() >= expiresAt) throw unauthorized(EXPIRED);
    const named = callerNamedBy(claims, issuer.settings);
    if ('fault' in named) throw unauthorized(named.fault);
    this.remember(token, { caller: named.caller, expiresAt });
    return named.caller;
  }

  /** The unverified `iss` only chooses the keys. It is checked again once they have verified it. */
  private issuerOf(token: string): Issuer {
    const [first] = this.issuers;
    if (first && this.issuers.length === 1) return first;
    const claimed = claimedIssuerOf(token);
    const issuer = this.issuers.find(({ settings }) => settings.issuer === claimed);
    if (issuer) return issuer;
    throw unauthorized("The token's claim iss is not one that this service accepts.");
  }

  private async claimsOf(token: string, { settings, keys }: Issuer): Promise<JWTPayload> {
    const { algorithms } = keys;
    const header = decodeProtectedHeader(token);
    // Before the keys are looked for, so that such a token never causes a fetch.
    if (!algorithms.includes(header.alg ?? '')) {
      throw unauthorized(`The token's alg must be one of ${algorithms.join(', ')}.`);
    }
    for (const key of await keys.candidates(header)) {
      try {
        const { payload } = await jwtVerify(token, key, {
          algorithms,
          issuer: settings.issuer,
          audience: settings.audience,
          requiredClaims: ['exp'],
          currentDate: new Date(this.clock.now()),
          clockTolerance: CLOCK_TOLERANCE_SECONDS,
        });
        return payload;
      } catch (error) {
        if (!(error instanceof errors.JWSSignatureVerificationFailed)) throw error;
      }
    }
    throw unauthorized(WRONGLY_SIGNED);
  }

  private remember(token: string, entry: Verified): void {
    this.verified.set(digestOf(token), entry);
    for (const oldest of this.verified.keys()) {
      if (this.verified.size <= MAX_CACHED_TOKENS) break;
      this.verified.delete(oldest);
    }
  }
}

function claimedIssuerOf(token: string): string | undefined {
  try {
    return decodeJwt(token).iss;
  } catch {
    throw unauthorized(WRONGLY_SIGNED);
  }
}

function digestOf(token: string): string {
  return hash('sha256', token, 'base64');
}

/** jose checks the claims after the signature, so only a token's rightful holder learns of them. */
function faultOf(error: unknown): string {
  if (error instanceof errors.JWTExpired) return EXPIRED;
  if (!(error instanceof errors.JWTClaimValidationFailed)) return WRONGLY_SIGNED;
  if (error.reason === 'missing') return `The token must have the claim ${error.claim}.`;
  return `The token's claim ${error.claim} is not one that this service accepts.`;
}

export function unauthorized(detail: string): ProblemError {
  return refusal('unauthorized', detail, 'Authorization');
}
