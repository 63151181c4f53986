import { OperatorError } from '@tocsin/system';
import { Type, types } from 'avsc';
import { fingerprintOf } from './fingerprint';
import { ItemList } from './item-list';
import { compile, readSchema } from './schemas';

/** Avro's single-object encoding: this marker, the schema's fingerprint, and then the value. */
const MARKER = Buffer.from([0xc3, 0x01]);
const HEADER_BYTES = MARKER.length + 8;

/** One schema in single-object encoding. Its fingerprint is the stored format's version. */
export class RecordFormat<Value> {
  readonly header: Buffer;
  protected readonly type: types.RecordType;

  constructor(file: string) {
    const type = compile(readSchema(file));
    if (!(type instanceof types.RecordType)) throw new Error(`Expected a record schema in ${file}`);
    this.type = type;
    this.header = Buffer.concat([MARKER, fingerprintOf(this.type)]);
  }

  wrote(bytes: Buffer): boolean {
    return bytes.length >= HEADER_BYTES && this.header.compare(bytes, 0, HEADER_BYTES) === 0;
  }

  encode(value: Value): Buffer {
    return Buffer.concat([this.header, this.type.toBuffer(value)]);
  }

  decode(bytes: Buffer): Value {
    return this.type.fromBuffer(bytes.subarray(HEADER_BYTES)) as Value;
  }
}

/** A record whose last field is a long array: a head that all readers need, and items that some do. */
export class FrameFormat<Head, Item> extends RecordFormat<never> {
  private readonly headType: Type;
  private readonly itemsType: types.ArrayType;

  constructor(file: string) {
    super(file);
    const fields = this.type.fields.map(({ name, type }) => ({ name, type }));
    this.itemsType = fields.pop()?.type as types.ArrayType;
    this.headType = Type.forSchema({ type: 'record', name: 'Head', fields } as never);
  }

  get itemType(): Type {
    return this.itemsType.itemsType;
  }

  newItems(): ItemList<Item> {
    return new ItemList(this.itemType);
  }

  encodeFrame(head: Head, items: ItemList<Item>): Buffer {
    return Buffer.concat([this.header, this.headType.toBuffer(head), ...items.pieces()]);
  }

  decodeFrame(bytes: Buffer): { head: Head; items: () => Item[] } {
    const decoded = this.headType.decode(bytes, HEADER_BYTES);
    const { offset } = decoded;
    if (offset < 0)
      throw new Error(`Expected a whole ${this.type.name ?? ''}, but it is cut short`);
    return {
      head: decoded.value as Head,
      items: () => this.itemsType.fromBuffer(bytes.subarray(offset)) as Item[],
    };
  }
}

/**
 * For bytes that no known format wrote. Another program's stray record can be passed over, but
 * passing over a later release's would lose triggers.
 */
export function refuseIfFromLaterRelease(bytes: Buffer): void {
  if (bytes.length < HEADER_BYTES || MARKER.compare(bytes, 0, MARKER.length) !== 0) return;
  throw new OperatorError(
    `The log holds a record with the schema fingerprint ${bytes.toString('hex', 2, HEADER_BYTES)}, ` +
      'which this release does not know. Run the release that wrote it, or a later one.',
  );
}
