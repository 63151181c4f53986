import {
  attributesSchema,
  faultOfHeaderList,
  isOwnHeader,
  listedHeaderOf,
  listedHeaderSchema,
  recordHeadersSchema,
  webhookHeadersSchema,
} from '@tocsin/contracts';
import type { RecordHeader, TargetOf, Targets, TargetType } from '@tocsin/domain';

/** Its message is worded to follow the name of the field that its path leads to. */
interface Fault {
  readonly path: readonly PropertyKey[];
  readonly message: string;
}

/** How the secrets of one kind of target are held to the API's rules. */
interface SecretsCheck<Kind> {
  /** The field of an export that has them. */
  fieldOf(target: Kind): string;
  /** It is given the target with its values in the clear. */
  faultOf(opened: Kind): Fault | undefined;
}

const byName = (headers: readonly Pick<RecordHeader, 'name' | 'value'>[]): object =>
  Object.fromEntries(headers.map(({ name, value }) => [name, value]));

const asListed = ({ name, value, isBinary }: RecordHeader): object =>
  isBinary ? { name, valueBase64: value } : { name, value };

function faultOfList(headers: readonly RecordHeader[]): Fault | undefined {
  const parsed = listedHeaderSchema.array().safeParse(headers.map(asListed));
  if (!parsed.success) return parsed.error.issues[0];
  const message = faultOfHeaderList(parsed.data.map(listedHeaderOf));
  return message === undefined ? undefined : { path: [], message };
}

const CHECKS: { readonly [Type in TargetType]: SecretsCheck<Targets[Type]> } = {
  Webhook: {
    fieldOf: () => 'headers',
    faultOf: ({ headers }) => webhookHeadersSchema.safeParse(byName(headers)).error?.issues[0],
  },
  TopicTarget: {
    fieldOf: ({ hasHeaderList }) => (hasHeaderList ? 'headerList' : 'headers'),
    faultOf({ headers, hasHeaderList }) {
      const own = headers.find(({ name }) => isOwnHeader(name));
      if (own) return { path: [own.name], message: 'is set by Tocsin. Leave it out.' };
      if (hasHeaderList) return faultOfList(headers);
      return recordHeadersSchema.safeParse(byName(headers)).error?.issues[0];
    },
  },
  Pull: { fieldOf: () => 'type', faultOf: () => undefined },
  SqsTarget: {
    fieldOf: () => 'attributes',
    faultOf: ({ attributes }) => attributesSchema.safeParse(byName(attributes)).error?.issues[0],
  },
};

export function secretsFieldOf<Type extends TargetType>(target: TargetOf<Type>): string {
  return CHECKS[target.type].fieldOf(target);
}

/** The API's limits are on what is sent, and so on the values in the clear. */
export function faultOfSecrets<Type extends TargetType>(opened: TargetOf<Type>): Fault | undefined {
  return CHECKS[opened.type].faultOf(opened);
}
