import { compileFunction } from 'node:vm';
import { type Type, types } from 'avsc';
import type { BinaryDecoder, BinaryEncoder } from './binary';
import { LastValue } from './last-value';

export interface Codec<Value> {
  /** @throws FormatTooOldError if the stored schema cannot hold the value. */
  readonly write: (binary: BinaryEncoder, value: Value) => void;
  readonly read: (binary: BinaryDecoder) => Value;
  /** Moves past a value without making it. */
  readonly skip: (binary: BinaryDecoder) => void;
}

/** The value uses something that only a later stored format has. */
export class FormatTooOldError extends Error {
  override readonly name = 'FormatTooOldError';
}

/** The encoder's method for each primitive type. */
const PRIMITIVES: Partial<Record<string, string>> = {
  int: 'long',
  long: 'long',
  boolean: 'boolean',
  double: 'double',
  string: 'string',
  bytes: 'buffer',
};

const SKIPS: Partial<Record<string, string>> = {
  double: 'binary.pass(8)',
  string: 'binary.pass(binary.long())',
  buffer: 'binary.pass(binary.long())',
};

/** Fields that mostly have the same value as in the record before. */
const REPEATING_FIELDS = ['caller', 'queue', 'target', 'retry', 'tags', 'failures'];

/** Requests had these before any format could hold them, so an older format just leaves them out. */
const DROPPABLE_FIELDS = ['tracestate'];

/**
 * Compiles one of our own schemas into a function for each type in it. avsc has one function for
 * every array and another for every union, which V8 cannot specialise, and those took a fifth of
 * the time that a register costs. The bytes are the same as avsc's, which a test holds it to.
 *
 * The bytes follow the `stored` schema, and the values the `current` one, which may have more
 * fields, branches and symbols. For example, format 1's `Delivery` has no `payloadType`. Reading
 * one fills in that field's default, `json`. Writing one checks that the field is `json`, and
 * throws if it is not. So the domain knows one shape, and nothing is lost in silence.
 *
 * Where a union has several records, they are read and written as the domain has them: plain
 * objects with the record's name as their `type`.
 */
export function codecOf<Value>(stored: Type, current: Type = stored): Codec<Value> {
  const source = new Source();
  const { write, read, skip } = source.callsFor(stored, current, 'value');
  const code = `${source.declarations.join('\n')}
    return {
      write(binary, value) { ${write}; },
      read: (binary) => ${read},
      skip(binary) { ${skip}; },
    };`;
  const compiled = compileFunction(code, ['unknown', 'tooOld', 'LastValue']);
  return (compiled as (...helpers: unknown[]) => Codec<Value>)(unknown, tooOld, LastValue);
}

function unknown(what: unknown): never {
  throw new TypeError(`The schema has no ${String(what)} here`);
}

function tooOld(what: unknown): never {
  throw new FormatTooOldError(`This stored format has no ${String(what)}`);
}

/** A statement that writes a value, an expression that reads one, and a statement that skips one. */
interface Code {
  readonly write: string;
  readonly read: string;
  readonly skip: string;
}

const quoted = JSON.stringify;
export const branchesOf = (type: Type): readonly Type[] =>
  (type as { types?: Type[] }).types ?? [type];
const isUnion = (type: Type): boolean => branchesOf(type)[0] !== type;
const isRecord = (type: Type): type is types.RecordType => type instanceof types.RecordType;
export const nameOf = ({ name, typeName }: Type): string =>
  (name ?? typeName).split('.').at(-1) ?? '';

class Source {
  readonly declarations: string[] = [];
  private readonly numbers = new Map<Type, Map<Type, number>>();

  callsFor(stored: Type, current: Type, value: string): Code {
    if (stored.typeName === 'null') return { write: '', read: 'null', skip: '' };
    const primitive = isUnion(current) ? undefined : PRIMITIVES[stored.typeName];
    if (primitive) {
      const read = `binary.${primitive}()`;
      return { write: `binary.${primitive}(${value})`, read, skip: SKIPS[primitive] ?? read };
    }
    const number = this.define(stored, current);
    return {
      write: `write${number}(binary, ${value})`,
      read: `read${number}(binary)`,
      skip: `skip${number}(binary)`,
    };
  }

  private define(stored: Type, current: Type): number {
    const numbers = this.numbers.get(stored) ?? new Map<Type, number>();
    const known = numbers.get(current);
    if (known !== undefined) return known;
    const number = this.declarations.push('');
    this.numbers.set(stored, numbers.set(current, number));
    const { write, read, skip } = this.bodiesOf(stored, current);
    this.declarations[number - 1] = `function write${number}(binary, value) { ${write} }
      function read${number}(binary) { ${read} }
      function skip${number}(binary) { ${skip} }`;
    return number;
  }

  private bodiesOf(stored: Type, current: Type): Code {
    if (isUnion(current)) return this.unionOf(stored, current);
    if (isRecord(stored) && isRecord(current)) {
      const fields = this.fieldsOf(stored, current);
      return { ...fields, read: `return { ${fields.read} }` };
    }
    if (stored instanceof types.ArrayType && current instanceof types.ArrayType) {
      const item = this.callsFor(stored.itemsType, current.itemsType, 'item');
      const forEach =
        'for (let left = binary.blockLength(); left > 0; left = left - 1 || binary.blockLength())';
      return {
        write: `if (value.length > 0) binary.long(value.length);
          for (const item of value) ${item.write};
          binary.long(0)`,
        read: `const items = []; ${forEach} items.push(${item.read}); return items`,
        skip: `${forEach} ${item.skip};`,
      };
    }
    if (stored instanceof types.EnumType && current instanceof types.EnumType) {
      const branches = stored.symbols.map((label) => ({
        label,
        write: '',
        read: quoted(label),
        skip: '',
      }));
      return choice('value', branches, current.symbols);
    }
    return unknown(stored.typeName);
  }

  /** A type that has become a union was stored with no index. */
  private unionOf(stored: Type, current: Type): Code {
    const { test, labelOf, isTagged } = waysToTell(branchesOf(current));
    const branches = branchesOf(stored).map((branch) => {
      const label = labelOf(branch);
      const now = branchesOf(current).find((each) => labelOf(each) === label) ?? unknown(label);
      const calls = { ...this.callsFor(branch, now, 'value'), label };
      if (!(isTagged && isRecord(branch) && isRecord(now))) return calls;
      return { ...calls, read: `{ type: ${quoted(label)}, ${this.fieldsOf(branch, now).read} }` };
    });
    return choice(test, branches, branchesOf(current).map(labelOf), isUnion(stored));
  }

  private fieldsOf(stored: types.RecordType, current: types.RecordType): Code {
    const kept = stored.fields.map(({ name, type }) => {
      const now = current.fields.find((field) => field.name === name) ?? unknown(name);
      const calls = this.callsFor(type, now.type, `value.${name}`);
      const code = REPEATING_FIELDS.includes(name) ? this.repeating(calls, `value.${name}`) : calls;
      return { ...code, read: `${name}: ${code.read}` };
    });
    const added = current.fields
      .filter(({ name }) => !stored.fields.some((field) => field.name === name))
      .map(addedField);
    const all = [...kept, ...added];
    return {
      write: all.map(({ write }) => write).join(';'),
      read: all.map(({ read }) => read).join(),
      skip: all.map(({ skip }) => skip).join(';'),
    };
  }

  private repeating({ write, read, skip }: Code, value: string): Code {
    const [written, seen] = ['written', 'seen'].map(
      (name) => name + String(this.declarations.length),
    ) as [string, string];
    this.declarations.push(`const ${written} = new LastValue(), ${seen} = new LastValue();`);
    return {
      write: `if (!${written}.writes(binary, ${value})) {
          const start = binary.end;
          ${write};
          ${written}.keep(start, ${value}, binary.end, binary.bytes);
        }`,
      read: `${seen}.isNextIn(binary)
        ? ${seen}.value
        : ${seen}.keep(binary.position, ${read}, binary.position, binary.bytes)`,
      skip,
    };
  }
}

/** A field that the stored record lacks. Its default is a primitive or an empty array. */
function addedField(field: types.RecordType['fields'][number]): Code {
  const { name } = field;
  const fallback: unknown = field.defaultValue();
  const isEmptyArray = Array.isArray(fallback) && fallback.length === 0;
  if (!isEmptyArray && (fallback === undefined || fallback === Object(fallback))) {
    throw new TypeError(`Expected the new field ${name} to have a primitive or [] as its default`);
  }
  const isUsed = `value.${name}${isEmptyArray ? '.length > 0' : ` !== ${quoted(fallback)}`}`;
  return {
    write: DROPPABLE_FIELDS.includes(name) ? '' : `if (${isUsed}) tooOld(${quoted(name)})`,
    read: `${name}: ${quoted(fallback)}`,
    skip: '',
  };
}

/** How a value shows its branch: `test` gives, for a value, what `labelOf` gives for its type. */
function waysToTell(branches: readonly Type[]): {
  test: string;
  labelOf: (branch: Type) => string;
  isTagged: boolean;
} {
  if (branches.filter(isRecord).length > 1) {
    return { test: `value === null ? 'null' : value.type`, labelOf: nameOf, isTagged: true };
  }
  return { test: `value === null ? 'null' : typeof value`, labelOf: typeOfValues, isTagged: false };
}

function typeOfValues({ typeName }: Type): string {
  if (typeName === 'null' || typeName === 'boolean' || typeName === 'string') return typeName;
  if (typeName === 'enum') return 'string';
  return ['int', 'long', 'double'].includes(typeName) ? 'number' : 'object';
}

/** An index, and then what goes with it. `test` gives one of `labels` for any valid value. */
function choice(
  test: string,
  branches: readonly (Code & { readonly label: string })[],
  labels: readonly string[],
  hasIndex = true,
): Code {
  if (new Set(labels).size < labels.length) unknown(`way to tell ${labels.join()} apart`);
  const writes = labels.map((label) => {
    const index = branches.findIndex((branch) => branch.label === label);
    const write = branches[index]?.write ?? `tooOld(${quoted(label)})`;
    const writeIndex = hasIndex && index >= 0 ? `binary.long(${index});` : '';
    return `case ${quoted(label)}: ${writeIndex} ${write}; return;`;
  });
  const byIndex = (statementOf: (branch: Code) => string): string => {
    const cases = branches.map((branch, index) => `case ${index}: ${statementOf(branch)};`);
    return `switch (${hasIndex ? 'binary.long()' : '0'}) { ${cases.join('\n')} } unknown('such index')`;
  };
  return {
    write: `switch (${test}) { ${writes.join('\n')} } unknown(${test})`,
    read: byIndex(({ read }) => `return ${read}`),
    skip: byIndex(({ skip }) => `${skip}; return`),
  };
}
