import { brotliDecompressSync, constants, unzipSync } from 'node:zlib';

/** A few bytes can inflate to gigabytes, and the dispatcher does nothing else meanwhile. */
export const MAX_INFLATED_BYTES = 256 * 1024;

// With these flushes, the start of a body gives the start of its text.
const unzip = (body: Buffer): Buffer =>
  unzipSync(body, { finishFlush: constants.Z_SYNC_FLUSH, maxOutputLength: MAX_INFLATED_BYTES });
const unbrotli = (body: Buffer): Buffer =>
  brotliDecompressSync(body, {
    finishFlush: constants.BROTLI_OPERATION_FLUSH,
    maxOutputLength: MAX_INFLATED_BYTES,
  });

const DECODERS = new Map([
  ['gzip', unzip],
  ['x-gzip', unzip],
  ['deflate', unzip],
  ['br', unbrotli],
]);

/**
 * A body, or the start of one, with its `Content-Encoding` undone. It stays as it came if the
 * encoding is not known, if it is not what it claims, or if it inflates past the limit.
 */
export function decoded(body: Buffer, contentEncoding: string | undefined): Buffer {
  const decode = DECODERS.get(contentEncoding?.toLowerCase() ?? '');
  try {
    return decode?.(body) ?? body;
  } catch {
    return body;
  }
}
