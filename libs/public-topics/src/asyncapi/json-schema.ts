interface Field {
  readonly name: string;
  readonly type: AvroType;
  readonly doc?: string;
}

type AvroType =
  | string
  | readonly ['null', AvroType]
  | { readonly type: 'array'; readonly items: AvroType }
  | { readonly type: 'map'; readonly values: AvroType }
  | { readonly type: 'record'; readonly name: string; doc?: string; readonly fields: Field[] };

interface JsonSchema extends Readonly<Record<string, unknown>> {
  readonly type?: string | string[];
}

const PRIMITIVES: Readonly<Record<string, JsonSchema>> = {
  string: { type: 'string' },
  boolean: { type: 'boolean' },
  int: { type: 'integer' },
  long: { type: 'integer' },
  double: { type: 'number' },
  // Only a payload is bytes, and in JSON it stands as the value that they spell.
  bytes: { description: 'Any JSON value.' },
};

/** Describes the JSON form of a public schema's records. It knows what those schemas use. */
export function jsonSchemaOf(schema: object): JsonSchema {
  const named = new Map(Object.entries(PRIMITIVES));

  const convert = (avro: AvroType): JsonSchema => {
    if (typeof avro === 'string') {
      const known = named.get(avro);
      if (!known) throw new Error(`Expected a type with a JSON form, found ${avro}`);
      return known;
    }
    if (!('type' in avro)) {
      const value = convert(avro[1]);
      return typeof value.type === 'string' ? { ...value, type: [value.type, 'null'] } : value;
    }
    if (avro.type === 'array') return { type: 'array', items: convert(avro.items) };
    if (avro.type === 'map') return { type: 'object', additionalProperties: convert(avro.values) };
    const record = {
      type: 'object',
      description: avro.doc,
      required: avro.fields.filter((field) => !('default' in field)).map(({ name }) => name),
      properties: Object.fromEntries(
        avro.fields.map(({ name, type, doc }) => {
          const value = convert(type);
          return [name, { ...value, description: value.description ?? doc }];
        }),
      ),
    };
    named.set(avro.name, record);
    return record;
  };
  return convert(schema as AvroType);
}
