import type { JwtConfig } from './config';
import { readIssuersFile } from './jwt-issuers-file';
import { quote, type Reading } from './reading';
import { labelOf } from './setting';
import { SETTINGS } from './settings';

const KEY_SOURCES = ['jwtJwksUrl', 'jwtKeyFile', 'jwtSecret'] as const;
const PARTS = ['jwtIssuer', 'jwtAudience', 'jwtCallerClaim', ...KEY_SOURCES] as const;

/** The least that RFC 7518 allows for HS256. */
const MIN_SECRET_BYTES = 32;

/** The issuer that the flags give, and those in the file. */
export function jwtConfigOf(reading: Reading): JwtConfig[] {
  const ofFlags = issuerOfFlags(reading);
  const issuers = [...(ofFlags ? [ofFlags] : []), ...issuersOfFile(reading)];
  const repeated = issuers.find(
    ({ issuer }, index) => issuers.findIndex((other) => other.issuer === issuer) < index,
  );
  if (repeated) {
    const found = `the issuer ${quote(repeated.issuer)} twice`;
    reading.refuse('jwtIssuersFile', found, 'each once, here or in --jwt-issuer');
  }
  return issuers;
}

function issuersOfFile(reading: Reading): JwtConfig[] {
  const path = reading.values.jwtIssuersFile;
  const read = path === undefined ? [] : readIssuersFile(path);
  if (Array.isArray(read)) return read;
  reading.refuse('jwtIssuersFile', read.found, read.expected);
  return [];
}

function issuerOfFlags(reading: Reading): JwtConfig | undefined {
  if (!PARTS.some((part) => reading.isStated(part))) return undefined;
  // Without these, a token that the same keys signed for another service would do.
  reading.require('jwtIssuer', "the tokens' iss, since another JWT setting is given");
  reading.require('jwtAudience', "the tokens' aud, since another JWT setting is given");

  const { jwtIssuer: issuer, jwtAudience: audience, jwtCallerClaim: callerClaim } = reading.values;
  const keys = keysOf(reading);
  return issuer && audience && keys ? { issuer, audience, callerClaim, keys } : undefined;
}

function keysOf(reading: Reading): JwtConfig['keys'] | undefined {
  const [first, second] = KEY_SOURCES.filter((source) => reading.isStated(source));
  if (first === undefined) {
    reading.require('jwtJwksUrl', 'it, --jwt-key-file or TOCSIN_JWT_SECRET, to verify tokens with');
  } else if (second !== undefined) {
    reading.refuse(second, `it together with ${labelOf(SETTINGS[first])}`, 'only one of them');
  }

  const { jwtJwksUrl: jwksUrl, jwtKeyFile: publicKey, jwtSecret: secret } = reading.values;
  if (jwksUrl !== undefined) return { jwksUrl };
  if (publicKey !== undefined) return { publicKey };
  if (secret === undefined) return undefined;
  if (Buffer.byteLength(secret) < MIN_SECRET_BYTES) {
    reading.refuse('jwtSecret', 'a shorter value', `at least ${MIN_SECRET_BYTES} bytes`);
  }
  return { secret };
}
