import { readFileSync } from 'node:fs';
import { type ForSchemaOptions, type Schema, Type, types } from 'avsc';

/** Lists of named types that the record schemas refer to, each after those that it uses. */
const SHARED_FILES = ['common', 'rows', 'inputs', 'events', 'control-events'];
const NAMESPACE = 'tocsin.';

interface Tagged {
  type: string;
}

/** Reads and writes a union of records as the domain has it: plain objects with a `type`. */
class TaggedUnion extends types.LogicalType {
  private readonly branchOfTag: Map<string, string>;

  constructor(branches: string[], options: ForSchemaOptions) {
    super(branches as Schema, options);
    this.branchOfTag = new Map(branches.map((tag) => [tag, NAMESPACE + tag]));
  }

  protected override _fromValue(branch: { unwrap(): Tagged }): Tagged {
    const record = branch.unwrap();
    record.type = record.constructor.name;
    return record;
  }

  protected override _toValue(record: Tagged): Record<string, Tagged> {
    return { [this.branchOfTag.get(record.type) ?? record.type]: record };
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
