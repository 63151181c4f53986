import { createCipheriv, createDecipheriv, hash, hkdfSync, timingSafeEqual } from 'node:crypto';
import { OperatorError, type Random, systemRandom } from '@tocsin/system';

/** A value opens only for the purpose, and the caller, that it was sealed for. */
export type Purpose = 'header' | 'signing-secret' | 'credential' | 'region';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const KEY_ID_BYTES = 4;
const SALT_BYTES = 9;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const SIGNATURE_LENGTH = 22;
const SEALED = /^v1\.([\da-f]{8})\.([\w-]{12})\.([\w-]{38,})$/;

/** Random nonces are safe for 2^32 values under one key, which a busy cluster passes in days. */
const MAX_SEALS_PER_SALT = 2 ** 28;
const MAX_CACHED_KEYS = 4096;

const derive = (secret: string, info: string, bytes: number): Buffer =>
  Buffer.from(hkdfSync('sha256', secret, 'tocsin sealer v1', info, bytes));

const keyIdOf = (secret: string): string => derive(secret, 'id', KEY_ID_BYTES).toString('hex');

/** SHA-3 of a key and a text is a sound MAC, and one call costs a fraction of what Node's HMAC does. */
const signatureOf = (text: string, key: string): string =>
  hash('sha3-256', key + text, 'base64url').slice(0, SIGNATURE_LENGTH);

/** The id of the key that opens a sealed value, or undefined if the text is not one. */
export const sealingKeyIdOf = (sealed: string): string | undefined => SEALED.exec(sealed)?.[1];

/**
 * Encrypts the values that must not lie in the log or on a disk in the clear.
 *
 * The text is `v1.<key id>.<salt>.<nonce, ciphertext and tag>`. The id names a cluster secret, and
 * the AES key is derived from that secret and the salt.
 */
export class Sealer {
  /** Of the secret that new values are sealed under. */
  readonly keyId: string;
  private readonly secrets: ReadonlyMap<string, string>;
  /** The first is that of the current secret. */
  private readonly signingKeys: readonly string[];
  private readonly keys = new Map<string, Buffer>();
  private salt = '';
  private sealsLeft = 0;

  constructor(
    private readonly secret: string,
    previousSecrets: readonly string[] = [],
    private readonly random: Random = systemRandom,
  ) {
    this.keyId = keyIdOf(secret);
    this.secrets = new Map([secret, ...previousSecrets].map((each) => [keyIdOf(each), each]));
    this.signingKeys = [...this.secrets.values()].map((each) =>
      derive(each, 'signing', KEY_BYTES).toString('hex'),
    );
  }

  get heldKeyIds(): string[] {
    return [...this.secrets.keys()];
  }

  /** @throws OperatorError unless this opens all that `holder` may have sealed under those keys. */
  requireKeys(keyIds: readonly string[], holder: string): void {
    const missing = keyIds.filter((keyId) => !this.secrets.has(keyId));
    if (missing.length === 0) return;
    throw new OperatorError(
      `${holder} has values sealed under a cluster secret that this process was not given ` +
        `(key id ${missing.join(', ')}; it has ${this.heldKeyIds.join(', ')}). Set ` +
        'TOCSIN_CLUSTER_SECRET to that secret, or add it to TOCSIN_PREVIOUS_CLUSTER_SECRETS.',
    );
  }

  seal(purpose: Purpose, caller: string, value: string): string {
    if (this.sealsLeft-- === 0) {
      this.salt = this.random.bytes(SALT_BYTES).toString('base64url');
      this.sealsLeft = MAX_SEALS_PER_SALT - 1;
    }
    const nonce = this.random.bytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.keyOf(this.keyId, this.secret, this.salt), nonce);
    cipher.setAAD(Buffer.from(`${purpose}:${caller}`));
    const box = Buffer.concat([nonce, cipher.update(value), cipher.final(), cipher.getAuthTag()]);
    return `v1.${this.keyId}.${this.salt}.${box.toString('base64url')}`;
  }

  /** Undefined if the key is not held, or the text is not what `seal` made of these arguments. */
  open(purpose: Purpose, caller: string, sealed: string): string | undefined {
    const [, keyId = '', salt = '', encoded = ''] = SEALED.exec(sealed) ?? [];
    const secret = this.secrets.get(keyId);
    if (secret === undefined) return undefined;
    const box = Buffer.from(encoded, 'base64url');
    const key = this.keyOf(keyId, secret, salt);
    const decipher = createDecipheriv(CIPHER, key, box.subarray(0, NONCE_BYTES));
    decipher.setAAD(Buffer.from(`${purpose}:${caller}`)).setAuthTag(box.subarray(-TAG_BYTES));
    const value = decipher.update(box.subarray(NONCE_BYTES, -TAG_BYTES));
    try {
      decipher.final();
    } catch {
      return undefined;
    }
    return value.toString();
  }

  /** Vouches for text that leaves the cluster and comes back. */
  sign(text: string): string {
    return signatureOf(text, this.signingKeys[0] ?? '');
  }

  /** Whether `sign` gave this signature, under any secret that is held. */
  hasSigned(text: string, signature: string): boolean {
    const given = Buffer.from(signature);
    if (given.length !== SIGNATURE_LENGTH) return false;
    return this.signingKeys.some((key) =>
      timingSafeEqual(given, Buffer.from(signatureOf(text, key))),
    );
  }

  private keyOf(keyId: string, secret: string, salt: string): Buffer {
    let key = this.keys.get(keyId + salt);
    if (key === undefined) {
      if (this.keys.size >= MAX_CACHED_KEYS) this.keys.clear();
      key = derive(secret, `key ${salt}`, KEY_BYTES);
      this.keys.set(keyId + salt, key);
    }
    return key;
  }
}
