import { OperatorError } from '@tocsin/system';
import { Type, types } from 'avsc';
import { FORMAT_VERSIONS, type FormatVersion, NEWEST_FORMAT, perFormat } from '../versions';
import { BinaryDecoder, BinaryEncoder } from './binary';
import { branchesOf, type Codec, codecOf, nameOf } from './codec';
import { schemaFingerprintOf } from './fingerprint';
import { ItemList } from './item-list';
import { recordType } from './schemas';
import { onSlab } from './slab';

/** Avro's single-object encoding: this marker, the schema's fingerprint, and then the value. */
const MARKER = Buffer.from([0xc3, 0x01]);
const HEADER_BYTES = MARKER.length + 8;
const USUAL_HEAD_BYTES = 512;

function startsWith(bytes: Buffer, header: Buffer): boolean {
  for (let index = 0; index < HEADER_BYTES; index++)
    if (bytes[index] !== header[index]) return false;
  return true;
}

/** One kind of record in single-object encoding, in every stored format. */
class SingleObjectFormat {
  readonly headerIn = perFormat((version) =>
    Buffer.concat([MARKER, schemaFingerprintOf(recordType(this.name, version))]),
  );

  /** @param name The name of its schema. */
  constructor(protected readonly name: string) {}

  /** The oldest format that has the schema which wrote the bytes, if they are such a record. */
  versionOf(bytes: Buffer): FormatVersion | undefined {
    if (bytes.length < HEADER_BYTES) return undefined;
    return FORMAT_VERSIONS.find((each) => startsWith(bytes, this.headerIn(each)));
  }

  /** The codecs of a part of the record, from each format to the newest. */
  protected codecsOf<Value>(
    partOf: (record: types.RecordType) => Type,
  ): (version: FormatVersion) => Codec<Value> {
    const partIn = (version: FormatVersion): Type => partOf(recordType(this.name, version));
    return perFormat((version) => codecOf<Value>(partIn(version), partIn(NEWEST_FORMAT)));
  }

  protected expectVersionOf(bytes: Buffer): FormatVersion {
    const version = this.versionOf(bytes);
    if (version !== undefined) return version;
    const found = bytes.toString('hex', 0, HEADER_BYTES);
    throw new TypeError(`Expected the header of a ${this.name}, found ${found}`);
  }
}

export class RecordFormat<Value> extends SingleObjectFormat {
  private readonly codecIn = this.codecsOf<Value>((record) => record);

  /** @throws FormatTooOldError */
  encode(value: Value, version: FormatVersion): Buffer {
    return onSlab((binary) => {
      binary.raw(this.headerIn(version));
      this.codecIn(version).write(binary, value);
    });
  }

  decode(bytes: Buffer): Value {
    return decodeRest(this.codecIn(this.expectVersionOf(bytes)), bytes, HEADER_BYTES);
  }
}

/** The one value that the bytes hold from a position on. */
export function decodeRest<Value>(codec: Codec<Value>, bytes: Buffer, position: number): Value {
  const binary = new BinaryDecoder(bytes, position);
  const value = codec.read(binary);
  binary.expectEnd();
  return value;
}

function headOf(frame: types.RecordType): Type {
  const fields = frame.fields.slice(0, -1).map((field) => ({
    name: field.name,
    type: field.type,
    default: field.defaultValue() as unknown,
  }));
  return Type.forSchema({ type: 'record', name: 'Head', fields } as never);
}

function itemsOf(frame: types.RecordType): types.ArrayType {
  const type = frame.fields.at(-1)?.type;
  if (type instanceof types.ArrayType) return type;
  throw new TypeError(`Expected the last field of ${frame.name ?? 'a frame'} to be an array`);
}

/** A record whose last field is a long array: a head that all readers need, and items that some do. */
export class FrameFormat<Head, Item> extends SingleObjectFormat {
  readonly itemCodecIn = this.codecsOf<Item>((frame) => itemsOf(frame).itemsType);
  private readonly headCodecIn = this.codecsOf<Head>(headOf);
  /** The names of the items' types, by their index in the union, if they are one. */
  private readonly itemTypesIn = perFormat((version) => {
    const { itemsType } = itemsOf(recordType(this.name, version));
    return branchesOf(itemsType).map(nameOf);
  });

  itemFingerprintIn(version: FormatVersion): Buffer {
    return schemaFingerprintOf(itemsOf(recordType(this.name, version)).itemsType);
  }

  newItems(version: FormatVersion): ItemList<Item> {
    return new ItemList(version, this.itemCodecIn(version));
  }

  /** In the format of the items. */
  encodeFrame(head: Head, items: ItemList<Item>): Buffer {
    const binary = new BinaryEncoder(items.bytes + USUAL_HEAD_BYTES);
    binary.raw(this.headerIn(items.version));
    this.headCodecIn(items.version).write(binary, head);
    items.writeTo(binary);
    return binary.bytes.subarray(0, binary.end);
  }

  /** `items` can be given the name of a type, and then skips the items of other types. */
  decodeFrame(bytes: Buffer): {
    format: FormatVersion;
    head: Head;
    items: (type?: string) => Item[];
  } {
    const format = this.expectVersionOf(bytes);
    const binary = new BinaryDecoder(bytes, HEADER_BYTES);
    const head = this.headCodecIn(format).read(binary);
    return {
      format,
      head,
      items: (type) => this.readItems(new BinaryDecoder(bytes, binary.position), format, type),
    };
  }

  private readItems(binary: BinaryDecoder, format: FormatVersion, type?: string): Item[] {
    const [codec, names] = [this.itemCodecIn(format), this.itemTypesIn(format)];
    const items: Item[] = [];
    for (let left = binary.blockLength(); left > 0; left = left - 1 || binary.blockLength()) {
      const { position } = binary;
      const isWanted = type === undefined || names[binary.long()] === type;
      binary.position = position;
      if (isWanted) items.push(codec.read(binary));
      else codec.skip(binary);
    }
    binary.expectEnd();
    return items;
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
