import { readFile } from 'node:fs/promises';
import { refusal } from '@tocsin/contracts';
import type { Clock, Host } from '@tocsin/system';
import {
  createLocalJWKSet,
  errors,
  type JSONWebKeySet,
  type JWSHeaderParameters,
  type KeyLike,
} from 'jose';
import { Agent, request } from 'undici';
import type { JwksSource } from './jwt-settings';

export const FETCH_TIMEOUT_MS = 3000;
/** Keys of this age are fetched again, so that one that the issuer has withdrawn stops working. */
export const REFRESH_AFTER_MS = 5 * 60_000;
/** Anyone can send a token with a new `kid`, so these bound how often the issuer is asked. */
export const PAUSE_AFTER_SUCCESS_MS = 5000;
export const PAUSE_AFTER_FAILURE_MS = 1000;
const MAX_KEY_SET_BYTES = 1024 * 1024;
/** The Kubernetes API server answers 406 unless the first is named. */
const ACCEPT = 'application/jwk-set+json, application/json';

/**
 * An issuer's published keys. jose's own remote set stops using its keys once they are old and
 * cannot be fetched again, which would make the issuer's outage ours. This one keeps them.
 */
export class RemoteKeySet {
  private keySet = createLocalJWKSet({ keys: [] });
  private fetching: Promise<void> | undefined;
  private hasFailed = false;
  private staleAt = Infinity;
  private pausedUntil = -Infinity;

  constructor(
    private readonly source: JwksSource,
    private readonly host: Host,
  ) {}

  /** Only a token whose key is not at hand waits for the issuer. */
  async candidates(header: JWSHeaderParameters): Promise<KeyLike[]> {
    if (this.host.clock.monotonic() >= this.staleAt) void this.refresh();
    const known = await this.matching(header);
    if (known.length > 0) return known;
    await this.refresh();
    const fetched = await this.matching(header);
    if (fetched.length > 0 || !this.hasFailed) return fetched;
    const detail = "The keys of the token's issuer could not be fetched to check it. Try again.";
    throw refusal('unavailable', detail);
  }

  private async matching(header: JWSHeaderParameters): Promise<KeyLike[]> {
    try {
      return [await this.keySet(header)];
    } catch (error) {
      if (error instanceof errors.JWKSNoMatchingKey) return [];
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
      // A token without a `kid`, while the issuer is changing keys.
      const keys: KeyLike[] = [];
      for await (const key of error) keys.push(key);
      return keys;
    }
  }

  private async refresh(): Promise<void> {
    if (this.host.clock.monotonic() < this.pausedUntil) return;
    this.fetching ??= this.replaceKeys().finally(() => (this.fetching = undefined));
    await this.fetching;
  }

  private async replaceKeys(): Promise<void> {
    const { clock, logger } = this.host;
    // A query could hold a secret.
    const [url] = this.source.jwksUrl.split('?');
    try {
      this.keySet = createLocalJWKSet(await download(this.source, clock));
      if (this.hasFailed) logger.info({ url }, 'The JWKS can be fetched again');
      this.hasFailed = false;
      this.staleAt = clock.monotonic() + REFRESH_AFTER_MS;
      this.pausedUntil = clock.monotonic() + PAUSE_AFTER_SUCCESS_MS;
    } catch (error) {
      if (!this.hasFailed)
        logger.warn({ url, error }, 'The JWKS cannot be fetched; known keys stay in use');
      this.hasFailed = true;
      this.pausedUntil = clock.monotonic() + PAUSE_AFTER_FAILURE_MS;
    }
  }
}

async function download(
  { jwksUrl, caFile, tokenFile }: JwksSource,
  clock: Clock,
): Promise<JSONWebKeySet> {
  const ca = caFile && (await readFile(caFile, 'utf8'));
  const token = tokenFile && (await readFile(tokenFile, 'utf8')).trim();
  // Not the global dispatcher: destroying one's own also ends a connection that is still opening.
  const dispatcher = new Agent({ maxResponseSize: MAX_KEY_SET_BYTES, connect: { ca } });
  const timer = clock.after(FETCH_TIMEOUT_MS, () => {
    void dispatcher.destroy(new Error(`Expected an answer in ${FETCH_TIMEOUT_MS} ms, found none`));
  });
  try {
    const headers = {
      accept: ACCEPT,
      'user-agent': 'tocsin',
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const { statusCode, body } = await request(jwksUrl, { dispatcher, headers });
    const text = await body.text();
    if (statusCode !== 200) throw new Error(`Expected the status 200, found ${statusCode}`);
    return JSON.parse(text) as JSONWebKeySet;
  } finally {
    timer.cancel();
    await dispatcher.destroy();
  }
}
