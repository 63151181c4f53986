import type { ForSchemaOptions, Type } from 'avsc';

/** The schema that a producer wrote a request with. */
export interface WriterSchema {
  readonly type: Type;
  /** The names of its fields that a reader may not pass over. */
  readonly mustUnderstand: ReadonlySet<string>;
}

interface RawField {
  readonly name: string;
  readonly mustUnderstand?: unknown;
  default?: unknown;
}

/** How avsc compiles a producer's schema. It drops unknown attributes, so the marks go in the set. */
export function writerOptions(mustUnderstand: Set<string>): Partial<ForSchemaOptions> {
  return {
    wrapUnions: 'always',
    typeHook(schema) {
      for (const field of (schema as { fields?: RawField[] }).fields ?? []) {
        if (field.mustUnderstand === true) mustUnderstand.add(field.name);
        // A writer's defaults play no part in reading, and avsc expands nested ones without limit.
        delete field.default;
      }
      return undefined;
    },
  };
}
