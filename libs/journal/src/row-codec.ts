import type { Row } from '@tocsin/domain';
import { fingerprintOf } from './avro/fingerprint';
import { pageFormat } from './journal-records';

const rowType = pageFormat.itemType;

/** A row on its own, encoded as in a snapshot page, so that a page is filled without decoding. */
export const rowCodec = {
  version: fingerprintOf(rowType).toString('hex'),
  encode: (row: Row): Buffer => rowType.toBuffer(row),
  decode: (bytes: Buffer): Row => rowType.fromBuffer(bytes) as Row,
};
