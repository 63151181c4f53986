import { createPublicKey, createSecretKey, type JsonWebKey, type KeyObject } from 'node:crypto';
import { type Host, OperatorError } from '@tocsin/system';
import type { JWSHeaderParameters, KeyLike } from 'jose';
import type { JwtKeys } from './jwt-settings';
import { RemoteKeySet } from './remote-key-set';

/** RFC 7518 sets both. */
const MIN_SECRET_BYTES = 32;
const MIN_RSA_BITS = 2048;

const SECRET_ALGORITHMS = ['HS256', 'HS384', 'HS512'];
const RSA_ALGORITHMS = ['RS256', 'RS384', 'RS512', 'PS256', 'PS384', 'PS512'];
/** By the name of the key's curve. */
const CURVE_ALGORITHMS: Readonly<Record<string, string[]>> = {
  prime256v1: ['ES256'],
  secp384r1: ['ES384'],
  secp521r1: ['ES512'],
  ed25519: ['EdDSA', 'Ed25519'],
};

export interface TokenKeys {
  /** Fixed by the kind of key. A token that could choose might pass a public key off as a secret. */
  readonly algorithms: string[];
  /** The keys that could have signed a token with this header. */
  candidates(header: JWSHeaderParameters): Promise<KeyLike[]>;
}

/** Throws an `OperatorError` for a key that could never verify a token safely. */
export function tokenKeysOf(keys: JwtKeys, host: Host): TokenKeys {
  if ('jwksUrl' in keys) {
    const keySet = new RemoteKeySet(keys, host);
    return {
      algorithms: [...RSA_ALGORITHMS, ...Object.values(CURVE_ALGORITHMS).flat()],
      candidates: (header) => keySet.candidates(header),
    };
  }
  const key = 'secret' in keys ? secretKeyOf(keys.secret) : publicKeyOf(keys.publicKey);
  return { algorithms: algorithmsOf(key), candidates: () => Promise.resolve([key]) };
}

function secretKeyOf(secret: string): KeyObject {
  if (secret.includes('-----BEGIN')) {
    throw new OperatorError('The JWT secret is a PEM key. Give it as the public key instead.');
  }
  if (Buffer.byteLength(secret) >= MIN_SECRET_BYTES) return createSecretKey(secret, 'utf8');
  throw new OperatorError(`The JWT secret must have at least ${MIN_SECRET_BYTES} bytes.`);
}

function publicKeyOf(text: string): KeyObject {
  try {
    return text.trimStart().startsWith('{')
      ? createPublicKey({ key: JSON.parse(text) as JsonWebKey, format: 'jwk' })
      : createPublicKey(text);
  } catch {
    // The cause is dropped: it can quote the text, which may be a secret in the wrong place.
    throw new OperatorError('The JWT public key must be one key, in PEM or as a JWK.');
  }
}

function algorithmsOf(key: KeyObject): string[] {
  if (key.type === 'secret') return SECRET_ALGORITHMS;
  const { modulusLength = 0, namedCurve } = key.asymmetricKeyDetails ?? {};
  if (key.asymmetricKeyType === 'rsa' && modulusLength >= MIN_RSA_BITS) return RSA_ALGORITHMS;
  const algorithms = CURVE_ALGORITHMS[namedCurve ?? key.asymmetricKeyType ?? ''];
  if (algorithms !== undefined) return algorithms;
  throw new OperatorError(
    `The JWT public key must be RSA of at least ${MIN_RSA_BITS} bits, P-256, P-384, P-521 or Ed25519.`,
  );
}
