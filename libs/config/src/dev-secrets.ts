import {
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { messageOf, OperatorError, type Random } from '@tocsin/system';
import { z } from 'zod';
import { bearerKey, signingSecret } from './parsers';

const FILE_NAME = 'dev-secrets.json';
const FORMAT_VERSION = 1;
const OWNER_ONLY = 0o600;
const SECRET_BYTES = 24;

const fileSchema = z.object({
  version: z.literal(FORMAT_VERSION),
  apiKey: bearerKey.schema,
  adminKey: bearerKey.schema,
  signingSecret: signingSecret.schema,
});
type DevSecrets = z.output<typeof fileSchema>;

/** The secrets that `dev` made for this data directory, so that a restart keeps them valid. */
export function keptDevSecrets(dataDir: string, random: Random): DevSecrets {
  const path = join(dataDir, FILE_NAME);
  let text: string;
  try {
    mkdirSync(dataDir, { recursive: true });
    if (!existsSync(path)) create(path, random);
    text = readFileSync(path, 'utf8');
  } catch (error) {
    throw new OperatorError(
      `Cannot keep the dev keys in ${dataDir} (${messageOf(error)}). ` +
        'Give --data-dir a directory that this user can write to.',
    );
  }
  return secretsIn(text, path);
}

/** For the commands that call a `dev` service. It makes none. */
export function devSecretsIn(dataDir: string): DevSecrets | undefined {
  const path = join(dataDir, FILE_NAME);
  return existsSync(path) ? secretsIn(readFileSync(path, 'utf8'), path) : undefined;
}

function secretsIn(text: string, path: string): DevSecrets {
  try {
    return fileSchema.parse(JSON.parse(text));
  } catch {
    // The parser's own message would quote the file.
    throw new OperatorError(
      `${path} is damaged, or is not in format ${FORMAT_VERSION}. Delete it to get new dev keys.`,
    );
  }
}

function create(path: string, random: Random): void {
  const secrets: DevSecrets = {
    version: FORMAT_VERSION,
    apiKey: `tk_${random.bytes(SECRET_BYTES).toString('hex')}`,
    adminKey: `ta_${random.bytes(SECRET_BYTES).toString('hex')}`,
    signingSecret: `whsec_${random.bytes(SECRET_BYTES).toString('base64')}`,
  };
  // The file appears whole or not at all, whenever the process dies.
  const draft = `${path}.${process.pid}`;
  writeFileSync(draft, `${JSON.stringify(secrets, null, 2)}\n`, { mode: OWNER_ONLY, flush: true });
  publish(draft, path);
}

/** Of two processes that start together the first wins, since a link never replaces a file. */
function publish(draft: string, path: string): void {
  try {
    linkSync(draft, path);
  } catch {
    // Some shared folders have no links.
    if (!existsSync(path)) renameSync(draft, path);
  }
  rmSync(draft, { force: true });
}
