import { hash } from 'node:crypto';

const BLOCK_BYTES = 64;
const DIGEST_BYTES = 32;

/** Not from Node's shared pool, since key material is written here. */
let scratch = Buffer.alloc(0);

/**
 * HMAC-SHA256 (RFC 2104) for one secret, as two one-shot hashes. `createHmac` makes a native object
 * for each message, and making and collecting those was 6% of a dispatcher's time.
 */
export class Signer {
  private readonly innerPad = Buffer.alloc(BLOCK_BYTES, 0x36);
  /** The outer pad, with room after it for the inner digest. */
  private readonly outer = Buffer.alloc(BLOCK_BYTES + DIGEST_BYTES, 0x5c);

  constructor(secret: Buffer) {
    const key = secret.length > BLOCK_BYTES ? hash('sha256', secret, 'buffer') : secret;
    key.forEach((byte, index) => {
      this.innerPad[index] = byte ^ 0x36;
      this.outer[index] = byte ^ 0x5c;
    });
  }

  /** The signature in base 64. The message has a character for each byte. */
  sign(message: string): string {
    const length = BLOCK_BYTES + message.length;
    if (length > scratch.length) scratch = Buffer.alloc(2 * length);
    scratch.set(this.innerPad);
    scratch.write(message, BLOCK_BYTES, 'latin1');
    this.outer.write(hash('sha256', scratch.subarray(0, length), 'binary'), BLOCK_BYTES, 'latin1');
    return hash('sha256', this.outer, 'base64');
  }
}
