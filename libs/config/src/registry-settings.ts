import * as parse from './parsers';
import type { Setting } from './setting';

export const REGISTRY_SETTINGS = {
  schemaRegistry: {
    flag: '--schema-registry <url>',
    variable: 'TOCSIN_SCHEMA_REGISTRY',
    help: 'a Confluent-compatible registry; with it the public topics are Avro',
    parser: parse.registryUrl,
  },
  schemaRegistryUsername: {
    flag: '--schema-registry-username <name>',
    variable: 'TOCSIN_SCHEMA_REGISTRY_USERNAME',
    help: 'user name or API key for the registry',
    parser: parse.text,
  },
  schemaRegistryPassword: {
    variable: 'TOCSIN_SCHEMA_REGISTRY_PASSWORD',
    help: 'password or API secret for the registry',
    parser: parse.text,
  },
  schemaRegistryToken: {
    variable: 'TOCSIN_SCHEMA_REGISTRY_TOKEN',
    help: 'bearer token for the registry, in place of a name and password',
    parser: parse.bearerKey,
  },
  schemaRegistryCaFile: {
    flag: '--schema-registry-ca-file <path>',
    variable: 'TOCSIN_SCHEMA_REGISTRY_CA_FILE',
    help: "PEM file of the authorities that sign the registry's certificate",
    parser: parse.certificateFile,
  },
  schemaRegistryCertFile: {
    flag: '--schema-registry-cert-file <path>',
    variable: 'TOCSIN_SCHEMA_REGISTRY_CERT_FILE',
    help: 'PEM file of the client certificate for the registry',
    parser: parse.certificateFile,
  },
  schemaRegistryKeyFile: {
    flag: '--schema-registry-key-file <path>',
    variable: 'TOCSIN_SCHEMA_REGISTRY_KEY_FILE',
    help: "PEM file of that certificate's key",
    parser: parse.pemFile,
  },
  schemaRegistryTimeout: {
    flag: '--schema-registry-timeout <duration>',
    variable: 'TOCSIN_SCHEMA_REGISTRY_TIMEOUT',
    help: 'time allowed for one request to the registry',
    parser: parse.duration('100ms', '5m'),
    default: '5s',
  },
} as const satisfies Record<string, Setting>;
