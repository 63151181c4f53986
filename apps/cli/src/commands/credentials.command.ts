import type { Credential, CredentialSettings } from '@tocsin/client';
import { Command } from 'commander';
import { RemoteCommand } from '../remote/remote-command';
import { headersOf } from '../remote/targets';
import { examples, repeated } from '../terminal/arguments';
import { UsageError } from '../terminal/exit-codes';
import type { Columns } from '../terminal/output';
import { readBytes } from '../terminal/read-bytes';

const MAX_FILE_BYTES = 64 * 1024;

const COLUMNS: Columns<Credential> = {
  NAME: ({ name }) => name,
  TYPE: ({ type }) => type,
  URLS: ({ urls }) => urls,
  UPDATED: ({ updatedAt }) => updatedAt,
};

interface PutOptions {
  readonly url: string[];
  readonly tokenUrl?: string;
  readonly clientId?: string;
  readonly clientSecretFile?: string;
  readonly scope?: string;
  readonly audience?: string;
  readonly secretInBody?: true;
  readonly headersFile?: string;
  readonly certFile?: string;
  readonly keyFile?: string;
}

export function credentialsCommand(): Command {
  const list = new RemoteCommand('list', 'List them, without their secrets').does(
    async ({ tocsin, output }) => output.table(await tocsin.credentials.list(), COLUMNS),
  );
  const remove = new RemoteCommand('delete <name>', 'Delete one. Attempts that name it fail').does(
    async ({ tocsin, output }, name) => {
      await tocsin.credentials.delete(name);
      output.line({ name, status: 'deleted' }, `Deleted ${name}.`);
    },
  );
  const group = new Command('credentials').description(
    'Keep the secrets that webhooks are sent with',
  );
  for (const command of [list, put(), remove]) group.addCommand(command);
  return group;
}

/** Secrets come from files, since any user can read a process's arguments. */
function put(): Command {
  return new RemoteCommand('put <name>', 'Create or rotate one. A file of - is standard input')
    .requiredOption('--url <url>', 'where it may be sent; may be repeated', repeated)
    .option('--token-url <url>', 'for OAuth 2')
    .option('--client-id <id>', 'for OAuth 2')
    .option('--client-secret-file <file>', 'for OAuth 2')
    .option('--scope <scope>', 'for OAuth 2')
    .option('--audience <audience>', 'for OAuth 2')
    .option('--secret-in-body', 'send the id and secret in the form, and not in Authorization')
    .option('--headers-file <file>', 'a "Name: value" on each line')
    .option('--cert-file <file>', 'a client certificate, in PEM')
    .option('--key-file <file>', 'its private key')
    .addHelpText(
      'after',
      examples('credentials put crm --url https://crm.example --headers-file -'),
    )
    .does<PutOptions>(async ({ tocsin, output, options }, name) => {
      await output.table([await tocsin.credentials.put(name, await settingsOf(options))], COLUMNS);
    });
}

/** The service says what is missing, and what does not go together. */
async function settingsOf(options: PutOptions): Promise<CredentialSettings> {
  const { tokenUrl, clientId, scope, audience } = options;
  const [clientSecret, lines, cert, key] = await Promise.all(
    [options.clientSecretFile, options.headersFile, options.certFile, options.keyFile].map(textIn),
  );
  const clientAuth = options.secretInBody && 'body';
  const ifAny = (fields: object) => (Object.values(fields).some(Boolean) ? fields : undefined);
  return {
    urls: options.url,
    oauth2: ifAny({ tokenUrl, clientId, clientSecret, scope, audience, clientAuth }),
    headers: headersOf(lines?.split('\n').filter((line) => line.trim() !== '')),
    certificate: ifAny({ cert, key }),
  } as CredentialSettings;
}

async function textIn(file: string | undefined): Promise<string | undefined> {
  if (file === undefined) return undefined;
  const bytes = await readBytes(file, MAX_FILE_BYTES);
  if (!bytes) throw new UsageError(`${file} has more than ${MAX_FILE_BYTES} bytes.`);
  return new TextDecoder().decode(bytes).trim();
}
