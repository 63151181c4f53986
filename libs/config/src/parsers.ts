import { createPublicKey, type JsonWebKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { z } from 'zod';
import { ROLES } from './config';

/** Turns a setting's text, already trimmed, into its value. */
export interface Parser<Value> {
  readonly schema: z.ZodType<Value, string>;
  /** Completes "expected …" in an error. */
  readonly expected: string;
}

const MAX_PORT = 65_535;

export function matching(pattern: RegExp, expected: string): Parser<string> {
  return { schema: z.string().regex(pattern), expected };
}

export const text: Parser<string> = { schema: z.string(), expected: 'some text' };

export const boolean: Parser<boolean> = {
  schema: z.stringbool({
    truthy: ['true', 't', 'yes', 'y', 'on', '1', 'enabled'],
    falsy: ['false', 'f', 'no', 'n', 'off', '0', 'disabled'],
  }),
  expected: 'true or false',
};

export function integer(least: number, most: number): Parser<number> {
  return {
    schema: z.string().regex(/^\d+$/).transform(Number).pipe(z.number().min(least).max(most)),
    expected: `a whole number from ${least} to ${most}`,
  };
}

export const port = integer(0, MAX_PORT);

export function oneOf<const Choice extends string>(choices: readonly Choice[]): Parser<Choice> {
  return {
    schema: z.string().toLowerCase().pipe(z.enum(choices)),
    expected: `one of ${choices.join(', ')}`,
  };
}

type Units = Readonly<Record<string, number>>;

const DURATION_UNITS: Units = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const SIZE_UNITS: Units = {
  B: 1,
  KiB: 2 ** 10,
  MiB: 2 ** 20,
  GiB: 2 ** 30,
  kB: 1e3,
  MB: 1e6,
  GB: 1e9,
};

/** A bare number is refused: `30` is as likely to mean days as seconds. */
function quantity(noun: string, units: Units, least: string, most: string): Parser<number> {
  const factors = new Map(Object.entries(units).map(([unit, by]) => [unit.toLowerCase(), by]));
  const measure = (written: string): number => {
    // In `6M`, months or megabytes are more likely meant than minutes.
    if (written.endsWith('M')) return NaN;
    const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(written.toLowerCase()) ?? [];
    return Math.round(Number(amount) * (factors.get(unit) ?? NaN));
  };
  return {
    schema: z
      .string()
      .transform(measure)
      .pipe(z.number().min(measure(least)).max(measure(most))),
    expected: `${noun} from ${least} to ${most}, with a unit (${Object.keys(units).join(', ')})`,
  };
}

export const duration = (least: string, most: string): Parser<number> =>
  quantity('a duration', DURATION_UNITS, least, most);

export const size = (least: string, most: string): Parser<number> =>
  quantity('a size', SIZE_UNITS, least, most);

const list = z.string().transform((items) => items.split(/[\s,]+/).filter((item) => item !== ''));

export const urlRules: Parser<string[]> = {
  schema: list.pipe(z.array(z.string()).min(1)),
  expected: 'a URL such as https://shop.example/hooks, or several with commas between them',
};

/** A secret may itself hold a comma, so each line also counts as a whole. */
export const secrets: Parser<string[]> = {
  schema: z.string().transform((lines) => {
    const all = lines.split('\n').flatMap((line) => [...line.split(','), line]);
    return [...new Set(all.map((secret) => secret.trim()))].filter((secret) => secret !== '');
  }),
  expected: 'secrets with commas or line breaks between them',
};

export const roles = {
  schema: z
    .string()
    .transform((names) => (names.toLowerCase() === 'all' ? ROLES.join() : names.toLowerCase()))
    .pipe(list)
    .pipe(z.array(z.enum(ROLES)).min(1))
    .transform((names) => new Set(names)),
  expected: `all, or any of ${ROLES.join(', ')}, with commas between them`,
};

/** Kafka's own tools print a listener's protocol before its address. */
const PROTOCOL = /^(?:sasl_)?(?:plaintext|ssl):\/\//i;
const TLS_PROTOCOL = /^(?:sasl_)?ssl:/i;
const ADDRESS = /^(?:[\w.-]+|\[[\da-f:.]+\]):(\d+)$/i;

const withoutProtocol = (broker: string): string => broker.replace(PROTOCOL, '');

function isBroker(broker: string): boolean {
  const brokerPort = Number(ADDRESS.exec(withoutProtocol(broker))?.[1]);
  return brokerPort >= 1 && brokerPort <= MAX_PORT;
}

export const brokers = {
  schema: list.pipe(z.array(z.string().refine(isBroker)).min(1)).transform((items) => ({
    addresses: items.map(withoutProtocol),
    namesTls: items.some((item) => TLS_PROTOCOL.test(item)),
  })),
  expected: 'HOST:PORT, or several with commas between them',
};

export const host: Parser<string> = {
  schema: z
    .string()
    .transform((name) => name.toLowerCase().replace(/^\[(.*)\]$/, '$1'))
    .refine((name) => isIP(name) !== 0 || /^[\w.-]+$/.test(name)),
  expected: 'an IP address or a host name, without a port',
};

export const baseUrl: Parser<string> = {
  schema: z
    .string()
    .regex(/^https?:\/\/[^?#@\s]+$/i)
    .refine((url) => URL.canParse(url))
    .transform((url) => new URL(url).href.replace(/\/+$/, '')),
  expected: 'an http or https URL with no credentials or query, such as http://10.0.0.7:8080',
};

/** Confluent's clients take a list, which would pass for one URL with an odd path. */
export const registryUrl: Parser<string> = {
  schema: baseUrl.schema.refine((url) => !url.includes(',')),
  expected:
    'one http or https URL, such as http://registry:8081; credentials have settings of their own',
};

export const webUrl: Parser<string> = {
  schema: z
    .string()
    .regex(/^https?:\/\/[^/?#@\s]+(?:[/?]\S*)?$/i)
    .refine((url) => URL.canParse(url)),
  expected: 'an http or https URL with no credentials',
};

export const proxyUrl: Parser<string> = {
  schema: z
    .string()
    .regex(/^http:\/\/[^/?#\s]+\/?$/i)
    .refine((url) => URL.canParse(url)),
  expected:
    'an http URL with no path, such as http://proxy:3128 or http://user:password@proxy:3128',
};

function contentsOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

export const pemFile: Parser<string> = {
  schema: z.string().transform(contentsOf).pipe(z.string().includes('-----BEGIN ')),
  expected: 'the path of a readable PEM file',
};

/** A file that is checked now, and whose path is kept, so that it can be read again. */
function pathOf(contents: z.ZodType<string, string>, expected: string): Parser<{ file: string }> {
  const isGood = (file: string): boolean => contents.safeParse(file).success;
  return {
    schema: z
      .string()
      .refine(isGood)
      .transform((file) => ({ file })),
    expected,
  };
}

export const pemPath = pathOf(pemFile.schema, pemFile.expected);

export const tokenPath = pathOf(
  z
    .string()
    .transform(contentsOf)
    .pipe(
      z
        .string()
        .trim()
        .regex(/^[\x21-\x7e]+$/),
    ),
  'the path of a readable file that holds one token',
);

/** RFC 7628 allows only letters in a name, and keeps `auth` for the token. */
export const saslExtensions: Parser<Record<string, string>> = {
  schema: list
    .pipe(z.array(z.string().regex(/^(?!auth=)[A-Za-z]+=[\x21-\x7e]+$/)))
    .transform((pairs) =>
      Object.fromEntries(
        pairs.map((pair) => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)]),
      ),
    ),
  expected: 'NAME=VALUE with a name of letters, or several with commas between them',
};

function succeeds(read: () => unknown): boolean {
  try {
    read();
    return true;
  } catch {
    return false;
  }
}

/** Node passes over an authority that it cannot read, and every call would then fail on TLS. */
export const certificateFile: Parser<string> = {
  schema: pemFile.schema.refine((pem) => succeeds(() => new X509Certificate(pem))),
  expected: 'the path of a readable PEM file of certificates',
};

export const certificatePath = pathOf(certificateFile.schema, certificateFile.expected);

/** Node would also take a private key, which has no business on this host. */
function isPublicKey(key: string): boolean {
  if (/PRIVATE KEY-----|"d"\s*:/.test(key)) return false;
  return succeeds(() =>
    key.trimStart().startsWith('{')
      ? createPublicKey({ key: JSON.parse(key) as JsonWebKey, format: 'jwk' })
      : createPublicKey(key),
  );
}

export const publicKeyFile: Parser<string> = {
  schema: z.string().transform(contentsOf).refine(isPublicKey),
  expected: 'the path of a readable file with one public key, as PEM or a JWK',
};

/** It has to survive a trip in an Authorization header. */
export const bearerKey = matching(/^[\x21-\x7e]+$/, 'printable ASCII characters without spaces');

/** Receivers' libraries are strict about base64, and Node would skip what they refuse. */
function isSigningSecret(secret: string): boolean {
  const encoded = secret.replace(/^whsec_/, '');
  return encoded !== '' && Buffer.from(encoded, 'base64').toString('base64') === encoded;
}

export const signingSecret: Parser<string> = {
  schema: z.string().refine(isSigningSecret),
  expected: 'whsec_ followed by padded base64, such as the output of `openssl rand -base64 32`',
};
