import type { Row } from '@tocsin/domain';
import { fingerprintOf } from './avro/fingerprint';
import { pageFormat } from './journal-records';

const rowType = pageFormat.itemType;

/** Rows are encoded side by side, since a buffer of its own would cost a row more than its encoding. */
const SLAB_BYTES = 64 * 1024;
let slab = Buffer.allocUnsafe(0);
let used = 0;

function encode(row: Row): Buffer {
  const end = rowType.encode(row, slab, used);
  if (end >= 0) return slab.subarray(used, (used = end));
  [slab, used] = [Buffer.allocUnsafe(SLAB_BYTES + slab.length - used - end), 0];
  return encode(row);
}

/** A row on its own, encoded as in a snapshot page, so that a page is filled without decoding. */
export const rowCodec = {
  version: fingerprintOf(rowType).toString('hex'),
  encode,
  decode: (bytes: Buffer): Row => rowType.fromBuffer(bytes) as Row,
};
