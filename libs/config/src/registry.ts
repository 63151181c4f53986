import type { RegistrySettings } from '@tocsin/public-topics';
import { quote, type Reading } from './reading';

const BASIC = ['schemaRegistryUsername', 'schemaRegistryPassword'] as const;
const CLIENT_TLS = ['schemaRegistryCertFile', 'schemaRegistryKeyFile'] as const;
const TLS = ['schemaRegistryCaFile', ...CLIENT_TLS] as const;

/** Undefined means that the public topics are JSON. */
export function registrySettingsOf(reading: Reading): RegistrySettings | undefined {
  const { values } = reading;
  const url = values.schemaRegistry;
  if ([...BASIC, ...TLS, 'schemaRegistryToken' as const].some((name) => reading.isStated(name))) {
    // Or a process that lost this one setting would write JSON among the others' Avro.
    reading.require('schemaRegistry', "the registry's URL, since another setting for it is given");
  }
  if (CLIENT_TLS.some((name) => reading.isStated(name))) {
    for (const name of CLIENT_TLS) reading.require(name, 'both a client certificate and its key');
  }
  const credentials = credentialsOf(reading);
  if (url === undefined) return undefined;
  if (url.startsWith('http:') && TLS.some((name) => reading.isStated(name))) {
    reading.refuse('schemaRegistry', quote(url), 'an https URL, as a PEM file is given for it');
  }
  return {
    url,
    credentials,
    tls: {
      ca: values.schemaRegistryCaFile,
      cert: values.schemaRegistryCertFile,
      key: values.schemaRegistryKeyFile,
    },
    timeoutMs: values.schemaRegistryTimeout,
  };
}

function credentialsOf(reading: Reading): RegistrySettings['credentials'] {
  const {
    schemaRegistryUsername: username,
    schemaRegistryPassword: password,
    schemaRegistryToken: token,
  } = reading.values;
  if (!BASIC.some((name) => reading.isStated(name))) return token ? { token } : undefined;
  if (reading.isStated('schemaRegistryToken')) {
    reading.refuse('schemaRegistryToken', 'it together with a name or password', 'only one kind');
  }
  for (const name of BASIC) reading.require(name, 'both a user name and a password');
  return username && password ? { username, password } : undefined;
}
