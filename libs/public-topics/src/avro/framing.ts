/** Confluent's wire format: this byte, a schema id in four bytes, and then the datum. */
const MAGIC_BYTE = 0;
export const FRAME_BYTES = 5;

/** No JSON text in UTF-8 starts with that byte. */
export const isFramed = (value: Buffer): boolean => value[0] === MAGIC_BYTE;

/** Undefined if the value cannot be holding one. */
export function schemaIdIn(value: Buffer): number | undefined {
  const id = value.length < FRAME_BYTES ? -1 : value.readInt32BE(1);
  return id < 0 ? undefined : id;
}

export function frame(schemaId: number, datum: Buffer): Buffer {
  const value = Buffer.allocUnsafe(FRAME_BYTES + datum.length);
  value[0] = MAGIC_BYTE;
  value.writeInt32BE(schemaId, 1);
  datum.copy(value, FRAME_BYTES);
  return value;
}
