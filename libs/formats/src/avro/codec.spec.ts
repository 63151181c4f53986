import { Type } from 'avsc';
import fc from 'fast-check';
import { FORMAT_VERSIONS, NEWEST_FORMAT } from '../versions';
import { BinaryDecoder, BinaryEncoder } from './binary';
import { codecOf, FormatTooOldError } from './codec';
import { decodeRest } from './record-format';
import { recordType } from './schemas';

const LONGEST = 2 ** 52 - 2;
const PRIMITIVES = {
  int: fc.integer(),
  long: fc.oneof(fc.integer(), fc.integer({ min: -LONGEST, max: LONGEST })),
  boolean: fc.boolean(),
  double: fc.double({ noNaN: true }),
  string: fc.oneof(fc.string({ maxLength: 70, size: 'max' }), fc.string({ unit: 'binary' })),
  bytes: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
};

/** Any value of a type, as `[ours, as avsc has it]`. */
function pairsOf(type) {
  const same = (value) => [value, value];
  const unzip = (pairs, wrap) => [0, 1].map((side) => wrap(pairs.map((pair) => pair[side])));
  if (PRIMITIVES[type.typeName]) return PRIMITIVES[type.typeName].map(same);
  if (type.symbols) return fc.constantFrom(...type.symbols).map(same);
  if (type.itemsType) {
    return fc
      .array(pairsOf(type.itemsType), { maxLength: 4 })
      .map((pairs) => unzip(pairs, (all) => all));
  }
  if (type.fields) {
    const named = (values) =>
      Object.fromEntries(type.fields.map(({ name }, at) => [name, values[at]]));
    return fc
      .tuple(...type.fields.map((field) => pairsOf(field.type)))
      .map((pairs) => unzip(pairs, named));
  }
  if (type.typeName === 'null') return fc.constant([null, null]);
  if (type.types[0].typeName === 'null') return fc.oneof(...type.types.map(pairsOf));
  const tagged =
    ({ name }) =>
    ([ours, theirs]) => [{ type: name.split('.')[1], ...ours }, { [name]: theirs }];
  return fc.oneof(...type.types.map((branch) => pairsOf(branch).map(tagged(branch))));
}

function encoded(codec, value) {
  const binary = new BinaryEncoder(1);
  codec.write(binary, value);
  return binary.bytes.subarray(0, binary.end);
}

const RECORDS = ['EventFrame', 'InboxFrame', 'SnapshotPage', 'ControlRecord', 'HistoryRecord'];
const inEachFormat = RECORDS.flatMap((name) => FORMAT_VERSIONS.map((version) => [name, version]));

describe.each(inEachFormat)('%s of format %d', (name, version) => {
  const type = recordType(name, version);
  const codec = codecOf(type);

  it('is written as avsc writes it, and read back', () => {
    fc.assert(
      fc.property(pairsOf(type), ([ours, theirs]) => {
        const bytes = encoded(codec, ours);
        expect(bytes.toString('hex')).toBe(type.toBuffer(theirs).toString('hex'));
        expect(JSON.stringify(decodeRest(codec, bytes, 0))).toBe(JSON.stringify(ours));
      }),
      { seed: 8, numRuns: 150 },
    );
  });

  it('is skipped exactly to its end', () => {
    fc.assert(
      fc.property(pairsOf(type), ([ours]) => {
        const bytes = encoded(codec, ours);
        const binary = new BinaryDecoder(Buffer.concat([bytes, bytes]));
        codec.skip(binary);
        expect(binary.position).toBe(bytes.length);
      }),
      { seed: 8, numRuns: 60 },
    );
  });

  it('is read in the newest shape, which gives the same bytes again', () => {
    const newest = recordType(name, NEWEST_FORMAT);
    const upcasting = codecOf(type, newest);
    const ofNewest = codecOf(newest);
    fc.assert(
      fc.property(pairsOf(type), ([ours]) => {
        const bytes = encoded(codec, ours);
        const read = decodeRest(upcasting, bytes, 0);
        expect(read).toMatchObject(ours);
        expect(decodeRest(ofNewest, encoded(ofNewest, read), 0)).toEqual(read);
        expect(encoded(upcasting, read).toString('hex')).toBe(bytes.toString('hex'));
      }),
      { seed: 8, numRuns: 60 },
    );
  });

  it('holds a value of the newest format whole, but for its tracestate, or refuses it', () => {
    const newest = recordType(name, NEWEST_FORMAT);
    const upcasting = codecOf(type, newest);
    const textOf = (value) =>
      JSON.stringify(value, (key, each) => (key === 'tracestate' ? null : each));
    const readBack = (value) => {
      try {
        return decodeRest(upcasting, encoded(upcasting, value), 0);
      } catch (error) {
        if (error instanceof FormatTooOldError && version < NEWEST_FORMAT) return value;
        throw error;
      }
    };
    fc.assert(
      fc.property(pairsOf(newest), ([ours]) => {
        expect(textOf(readBack(ours))).toBe(textOf(ours));
      }),
      { seed: 8, numRuns: 60 },
    );
  });

  it('is refused when it is cut short, and never hangs when it is damaged', () => {
    fc.assert(
      fc.property(pairsOf(type), fc.nat(), fc.nat(255), ([ours], place, byte) => {
        const bytes = encoded(codec, ours);
        const at = place % bytes.length;
        expect(() => decodeRest(codec, bytes.subarray(0, at), 0)).toThrow('cut short');
        bytes[at] = byte;
        expect(outcomeOf(() => decodeRest(codec, bytes, 0))).toMatch(/^read$|Avro|schema/);
      }),
      { seed: 8, numRuns: 150 },
    );
  });
});

it('shares a repeated field between records, and only while it is the same', () => {
  const tags = { name: 'tags', type: { type: 'array', items: 'string' } };
  const codec = codecOf(Type.forSchema({ type: 'record', name: 'Tagged', fields: [tags] }));
  const lists = [['a'], ['a'], ['a', 'b'], ['b'], [], ['x'.repeat(300)], ['a']];
  const read = lists.map((each) => decodeRest(codec, encoded(codec, { tags: each }), 0).tags);
  expect(read).toEqual(lists);
  expect(read[1]).toBe(read[0]);
});

function outcomeOf(read) {
  try {
    read();
    return 'read';
  } catch (error) {
    return error.message;
  }
}

it.each([
  ['long', 1.5],
  ['long', undefined],
  ['boolean', undefined],
  ['string', undefined],
  [['null', 'int'], undefined],
  [{ type: 'enum', name: 'E', symbols: ['A'] }, 'B'],
])('refuses to write a %j that is %j', (schema, value) => {
  expect(() => encoded(codecOf(Type.forSchema(schema)), value)).toThrow(
    /Expected|schema|undefined/,
  );
});
