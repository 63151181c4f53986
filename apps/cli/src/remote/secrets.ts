import { readFileSync } from 'node:fs';
import { devSecretsIn } from '@tocsin/config';
import { codeOf, OperatorError } from '@tocsin/system';

const VARIABLES = {
  apiKey: 'TOCSIN_API_KEY',
  adminKey: 'TOCSIN_ADMIN_KEY',
  signingSecret: 'TOCSIN_SIGNING_SECRET',
} as const;

export type SecretName = keyof typeof VARIABLES;

/** As with the service's settings, a variable that is empty is not set. */
export function variable(name: string): string | undefined {
  const text = process.env[name]?.trim();
  return text === '' ? undefined : text;
}

/** From the environment, or else, if `mayBeDev`, what `tocsin dev` keeps in this directory. */
export function findSecret(name: SecretName, mayBeDev: boolean): string | undefined {
  const stated = variable(VARIABLES[name]) ?? inFile(`${VARIABLES[name]}_FILE`);
  if (stated !== undefined || !mayBeDev) return stated;
  return devSecretsIn(variable('TOCSIN_DATA_DIR') ?? '.tocsin')?.[name];
}

export function requireSecret(name: SecretName, mayBeDev: boolean): string {
  const secret = findSecret(name, mayBeDev);
  if (secret !== undefined) return secret;
  const orDev = mayBeDev ? ', or run this in the directory where `tocsin dev` runs' : '';
  throw new OperatorError(`Set ${VARIABLES[name]}${orDev}.`);
}

function inFile(name: string): string | undefined {
  const path = variable(name);
  try {
    return path === undefined ? undefined : readFileSync(path, 'utf8').trim();
  } catch (error) {
    throw new OperatorError(`Cannot read the file that ${name} names (${codeOf(error) ?? '?'}).`);
  }
}
