import { readFileSync } from 'node:fs';
import { type ForSchemaOptions, type Schema, Type, types } from 'avsc';

/** Lists of named types that the record schemas refer to, each after those that it uses. */
const SHARED_FILES = ['common', 'rows', 'inputs', 'events', 'control-events'];

interface Tagged {
  type: string;
}

/** The parts of avsc's reading and writing that its types leave out. */
interface Tap {
  readLong(): number;
  writeLong(value: number): void;
}

interface Branch {
  _read(tap: Tap): Tagged;
  _write(tap: Tap, record: Tagged): void;
}

/**
 * Reads and writes a union of records as the domain has it: plain objects with a `type`. It goes
 * straight to the branches, since wrapping each record for avsc costs a third of encoding it.
 */
class TaggedUnion extends types.LogicalType {
  private readonly branches: readonly Branch[];

  constructor(
    private readonly tags: string[],
    options: ForSchemaOptions,
  ) {
    super(tags, options);
    this.branches = (this.underlyingType as unknown as { types: Branch[] }).types;
  }

  _read(tap: Tap): Tagged {
    const index = tap.readLong();
    const record = this.branchAt(index)._read(tap);
    record.type = this.tags[index] ?? '';
    return record;
  }

  _write(tap: Tap, record: Tagged): void {
    const index = this.tags.indexOf(record.type);
    tap.writeLong(index);
    this.branchAt(index)._write(tap, record);
  }

  private branchAt(index: number): Branch {
    const branch = this.branches[index];
    if (!branch) throw new Error(`Expected one of ${this.tags.join(', ')}, found branch ${index}`);
    return branch;
  }
}

const wrapped = new WeakSet<object>();
const registry: Record<string, Type> = {};

function typeHook(schema: Schema, options: ForSchemaOptions): Type | undefined {
  if (!Array.isArray(schema) || schema[0] === 'null' || wrapped.has(schema)) return undefined;
  wrapped.add(schema);
  return new TaggedUnion(schema as string[], options);
}

export function compile(schema: unknown): Type {
  return Type.forSchema(schema as Schema, {
    registry,
    typeHook,
    wrapUnions: 'auto',
    namespace: 'tocsin',
  });
}

export function readSchema(file: string): unknown {
  return JSON.parse(readFileSync(require.resolve(`#schemas/v1/${file}.avsc`), 'utf8'));
}

for (const file of SHARED_FILES) (readSchema(file) as unknown[]).forEach(compile);
