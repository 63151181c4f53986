import { DEFAULT_TIMEOUT_MS } from '@tocsin/domain';
import { z } from 'zod';
import type { Payload } from './payload';
import { isProblem, type Problem } from './problem';
import type { InheritedFields, PatchFields } from './request.schemas';
import { isGiven } from './validation';

/** What a valid write states. A change or a schedule has only some of a trigger's fields. */
type Write = Payload & { readonly fields: PatchFields & Pick<InheritedFields, 'timeoutSeconds'> };

interface WarningRule {
  /** Callers branch on these codes, so one may be added but never renamed. */
  readonly code: string;
  /** It never quotes a value, since any could be a secret. */
  readonly detail: string;
  appliesTo(write: Write): boolean;
}

const QUOTE = '"'.charCodeAt(0);
const FORM_OR_XML =
  /^\s*(?:application\/x-www-form-urlencoded|multipart\/form-data|[\w.-]+\/(?:[\w.-]+\+)?xml)\s*(?:;|$)/i;
const TEXT = /^\s*text\/(?!json\b)/i;
const DOT_SEGMENT = /^[^?#]*\/(?:\.|%2e){1,2}(?:[/?#]|$)/i;
const YEAR_TWO = Date.parse('0002-01-01T00:00:00Z');

const RULES: readonly WarningRule[] = [
  {
    code: 'payload_sent_as_json',
    detail:
      'payload is sent as JSON, so this string keeps its quotes and escapes, though Content-Type names a form, XML or text. To send the text itself, give it as payloadText.',
    appliesTo: ({ fields, payload, payloadType }) =>
      payloadType === 'json' &&
      payload?.[0] === QUOTE &&
      Object.entries(fields.headers ?? {}).some(
        ([name, value]) =>
          name.toLowerCase() === 'content-type' &&
          (FORM_OR_XML.test(value ?? '') ||
            (fields.bodyFormat === 'raw' && TEXT.test(value ?? ''))),
      ),
  },
  {
    code: 'url_fragment_not_sent',
    detail:
      'callbackUrl has a #, and HTTP sends nothing from there on. If it is part of the path or the query, write it as %23.',
    appliesTo: ({ fields }) => fields.callbackUrl?.includes('#') ?? false,
  },
  {
    code: 'url_path_rewritten',
    detail:
      'The path of callbackUrl has a segment . or .., which is resolved before it is sent. Write the path that the receiver should get.',
    appliesTo: ({ fields }) => DOT_SEGMENT.test(fields.callbackUrl ?? ''),
  },
  {
    code: 'fire_at_unset',
    detail:
      'fireAt is in the year 1, which is how Go and .NET write a time that was never set. The trigger is due at once.',
    appliesTo: ({ fields }) => isGiven(fields.fireAt) && fields.fireAt < YEAR_TWO,
  },
  {
    code: 'timeout_not_used',
    detail:
      'timeoutSeconds does not limit a trigger that is pulled. Its worker has it for as long as it keeps its lease.',
    // A read shows the default, and can be sent back.
    appliesTo: ({ fields: { pull, timeoutSeconds } }) =>
      pull === true && isGiven(timeoutSeconds) && timeoutSeconds * 1000 !== DEFAULT_TIMEOUT_MS,
  },
];

export const warningSchema = z
  .object({
    code: z.string().describe('A stable name for the kind of warning.'),
    detail: z.string().describe('What looks like a mistake, and how to put it right.'),
  })
  .describe('Something in an accepted request that is probably a mistake.');

export type Warning = z.infer<typeof warningSchema>;

/** The field that the answer to every write has. */
export const warningsShape = {
  warnings: z.array(warningSchema).optional().describe('Left out if there are none.'),
};

/** A request that was accepted, or the answer to it. */
export interface Warned {
  readonly warnings?: Warning[] | undefined;
}

/** An item of a batch that was refused has none. */
export function warnedOf(item: Warned | Problem | undefined): Warned {
  return item === undefined || isProblem(item) ? {} : item;
}

/** Undefined if there are none, so that an answer leaves the field out. */
export function warningsOf(
  fields: Write['fields'],
  { payload, payloadType }: Payload,
): Warning[] | undefined {
  const write = { fields, payload, payloadType };
  const broken = RULES.filter((rule) => rule.appliesTo(write));
  return broken.length === 0 ? undefined : broken.map(({ code, detail }) => ({ code, detail }));
}

export function allOf(...lists: Warned['warnings'][]): Warned['warnings'] {
  const all = lists.flatMap((list) => list ?? []);
  return all.length === 0 ? undefined : all;
}
