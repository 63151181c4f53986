import { resolve } from 'node:path';
import { z } from 'zod';
import { ACCESS_SETTINGS } from './access-settings';
import type { JwtConfig } from './config';
import * as parse from './parsers';

const MAX_ISSUERS = 32;
const MAX_SUBJECTS = 10_000;

/* Each message completes the words "expected …". */

const text = z.string('some text').min(1, 'some text');

function parsedBy<Value>(
  { schema, expected }: parse.Parser<Value>,
  prepare = (given: string) => given,
): z.ZodType<Value> {
  return z.string(expected).transform((given, context) => {
    const parsed = schema.safeParse(prepare(given));
    if (parsed.success) return parsed.data;
    context.addIssue(expected);
    return z.NEVER;
  });
}

function only<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, `a mapping with only ${Object.keys(shape).join(', ')}`);
}

const callers = z
  .record(
    z.string().regex(/^(?:[^*]+|[^*]*\*)$/),
    parsedBy(ACCESS_SETTINGS.caller.parser),
    'a mapping from subjects to callers, with * only at the end of a subject',
  )
  .transform((record) => new Map(Object.entries(record)))
  .refine(({ size }) => size >= 1 && size <= MAX_SUBJECTS, `1 to ${MAX_SUBJECTS} subjects`);

function issuerSchemaIn(directory: string): z.ZodType<JwtConfig> {
  const file = <Value>(parser: parse.Parser<Value>) =>
    parsedBy(parser, (path) => resolve(directory, path)).optional();
  return only({
    issuer: text,
    audience: text,
    callerClaim: z.union([text, z.array(text).min(1)], 'a claim, or a list of them').default('sub'),
    callers: callers.optional(),
    anyCaller: parsedBy(parse.boolean).optional(),
    jwksUrl: parsedBy(parse.webUrl).optional(),
    caFile: file(parse.certificatePath),
    tokenFile: file(parse.tokenPath),
    keyFile: file(parse.publicKeyFile),
  }).transform(({ anyCaller = false, jwksUrl, caFile, tokenFile, keyFile, ...rest }, context) => {
    const expect = (expected: string): never => {
      context.addIssue(expected);
      return z.NEVER;
    };
    // A forgotten mapping must not let an issuer act as every caller.
    if (anyCaller === (rest.callers !== undefined)) {
      return expect('either callers or anyCaller: true');
    }
    if ((caFile ?? tokenFile) && !/^https:/i.test(jwksUrl ?? '')) {
      return expect('an https jwksUrl beside caFile and tokenFile');
    }
    if (keyFile && !jwksUrl) return { ...rest, keys: { publicKey: keyFile } };
    if (keyFile || !jwksUrl) return expect('either jwksUrl or keyFile');
    return { ...rest, keys: { jwksUrl, caFile: caFile?.file, tokenFile: tokenFile?.file } };
  });
}

/** The shape of `--jwt-issuers-file`. Relative paths in it start from the directory. */
export function issuersSchemaIn(directory: string): z.ZodType<{ issuers: JwtConfig[] }> {
  const expected = `a list of 1 to ${MAX_ISSUERS} issuers`;
  const issuers = z.array(issuerSchemaIn(directory), expected);
  return only({ issuers: issuers.min(1, expected).max(MAX_ISSUERS, expected) });
}
