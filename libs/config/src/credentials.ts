import { createHash } from 'node:crypto';
import type { Random } from '@tocsin/system';
import { callerSettingsOf, DEV_CALLER_SETTINGS } from './caller-settings';
import type { Config } from './config';
import { keptDevSecrets } from './dev-secrets';
import type { Reading } from './reading';

type Credentials = Pick<Config, 'adminKey' | 'clusterSecret' | 'caller'>;

/** Public, so that nothing a developer deletes or changes makes stored triggers unreadable. */
export const DEV_SEALING_SECRET = 'tocsin-dev-sealing-secret';

const MIN_SECRET_LENGTH = 16;
/** The least that the Standard Webhooks specification allows. */
const MIN_SIGNING_BYTES = 24;
const RANDOM_SECRET_BYTES = 32;
const STRONG = `at least ${MIN_SECRET_LENGTH} characters, such as the output of \`openssl rand -hex 32\``;

/** `serve` has no default for any secret, and accepts no short one. */
export function checkServeCredentials(reading: Reading): void {
  const { adminKey, apiKey, signingSecret, roles } = reading.values;
  const refuseIfShort = (name: 'adminKey' | 'clusterSecret' | 'apiKey'): void => {
    if ((reading.values[name]?.length ?? Infinity) < MIN_SECRET_LENGTH) {
      reading.refuse(name, 'a shorter value', STRONG);
    }
  };
  for (const name of ['adminKey', 'clusterSecret'] as const) {
    reading.require(name, STRONG);
    refuseIfShort(name);
  }
  if (reading.values.clusterSecret === DEV_SEALING_SECRET) {
    reading.refuse('clusterSecret', 'the public secret of `tocsin dev`', STRONG);
  }
  if (!reading.isStated('caller')) return;

  if (roles.has('api')) reading.require('apiKey', `the caller's key, for the api role: ${STRONG}`);
  refuseIfShort('apiKey');
  if (apiKey !== undefined && apiKey === adminKey) {
    reading.refuse('apiKey', 'the admin key', 'a key of its own');
  }
  if (roles.has('dispatcher')) {
    reading.require('signingSecret', "the caller's whsec_<base64>, for the dispatcher role");
  }
  if (signingSecret !== undefined && decodedLength(signingSecret) < MIN_SIGNING_BYTES) {
    reading.refuse(
      'signingSecret',
      'a shorter value',
      `base64 of ${MIN_SIGNING_BYTES} bytes or more`,
    );
  }
}

const decodedLength = (secret: string): number =>
  Buffer.from(secret.replace(/^whsec_/, ''), 'base64').length;

export function sealingSecretsOf(reading: Reading): Config['sealingSecrets'] {
  const { clusterSecret, previousClusterSecrets = [] } = reading.values;
  if (reading.isStated('previousClusterSecrets')) {
    // Or else what a real secret protected would be sealed under the public one.
    reading.require('clusterSecret', 'the current secret, since previous ones are given');
  }
  const implied = reading.mode === 'serve' ? [] : [DEV_SEALING_SECRET];
  return {
    current: clusterSecret ?? DEV_SEALING_SECRET,
    previous: [...previousClusterSecrets, ...implied],
  };
}

export function credentialsOf(reading: Reading, dataDir: string, random: Random): Credentials {
  if (reading.mode === 'dev') return devCredentials(reading, dataDir, random);
  const { adminKey, clusterSecret, caller, apiKey, signingSecret } = reading.values;
  const settings = callerSettingsOf(reading);
  return {
    adminKey,
    // A tool talks to no other process, so it can do with a secret that nobody shares.
    clusterSecret: clusterSecret ?? random.bytes(RANDOM_SECRET_BYTES).toString('hex'),
    caller: caller === undefined ? undefined : { id: caller, apiKey, signingSecret, settings },
  };
}

function devCredentials({ values }: Reading, dataDir: string, random: Random): Credentials {
  const [apiKey, signingSecret, adminKey] = (['apiKey', 'signingSecret', 'adminKey'] as const).map(
    (name) => values[name] ?? keptDevSecrets(dataDir, random)[name],
  );
  // Derived, so that processes which share these three form a cluster without a fourth.
  const derived = createHash('sha256')
    .update(JSON.stringify(['tocsin dev cluster', apiKey, signingSecret, adminKey]))
    .digest('hex');
  return {
    adminKey,
    clusterSecret: values.clusterSecret ?? derived,
    caller: { id: 'dev', apiKey, signingSecret, settings: DEV_CALLER_SETTINGS },
  };
}
