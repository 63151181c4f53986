import { join } from 'node:path';

import type { MetadataStore } from './metadata-store';
import { LOOPBACK } from './ports';

/** How the listener for clients is protected. Brokers talk to each other in plain text. */
export interface KafkaSecurity {
  /** PEM text. With `clientCa`, clients must show a certificate that it signed. */
  readonly tls?: { readonly cert: string; readonly key: string; readonly clientCa?: string };
  /** Passwords by user name, for SASL PLAIN and both SCRAM mechanisms. */
  readonly users?: Readonly<Record<string, string>>;
  /** SASL OAUTHBEARER in place of passwords, with Kafka's own validator of signed tokens. */
  readonly oauth?: { readonly jwksUrl: string; readonly issuer: string; readonly audience: string };
  /** Turns ACLs on: only these users may do anything without one. */
  readonly superUsers?: readonly string[];
}

export interface BrokerNode {
  readonly id: number;
  readonly directory: string;
  /** As in a URL. */
  readonly clientHost: string;
  readonly clientPort: number;
  readonly advertisedPort: number;
  readonly replicationPort: number;
  readonly controllerPort: number;
}

export const SCRAM_MECHANISMS = ['SCRAM-SHA-256', 'SCRAM-SHA-512'];

export type Properties = Record<string, string | number | boolean>;

export function brokerProperties(
  node: BrokerNode,
  cluster: readonly BrokerNode[],
  security: KafkaSecurity,
  metadata: MetadataStore,
  overrides: Properties = {},
): string {
  const replicas = Math.min(3, cluster.length);
  const inSyncReplicas = Math.min(2, replicas);
  const replication = `REPLICATION://${LOOPBACK}:${node.replicationPort}`;
  const properties: Properties = {
    'log.dirs': join(node.directory, 'data'),
    listeners: `CLIENT://${node.clientHost}:${node.clientPort},${replication}`,
    'advertised.listeners': `CLIENT://${node.clientHost}:${node.advertisedPort},${replication}`,
    'listener.security.protocol.map': `CLIENT:${protocol(security)},REPLICATION:PLAINTEXT,CONTROLLER:PLAINTEXT`,
    'inter.broker.listener.name': 'REPLICATION',
    'auto.create.topics.enable': false,
    'default.replication.factor': replicas,
    'min.insync.replicas': inSyncReplicas,
    'offsets.topic.num.partitions': 1,
    'offsets.topic.replication.factor': replicas,
    'transaction.state.log.num.partitions': 1,
    'transaction.state.log.replication.factor': replicas,
    'transaction.state.log.min.isr': inSyncReplicas,
    'group.initial.rebalance.delay.ms': 0,
    'group.min.session.timeout.ms': 1000,
    // The default of 128 MiB is taken from the heap at start-up.
    'log.cleaner.dedupe.buffer.size': 4 * 1024 * 1024,
    'log.cleaner.backoff.ms': 1000,
    ...tlsProperties(security),
    ...saslProperties(security),
    ...oauthProperties(security),
    ...aclProperties(security, metadata.authorizer),
  };
  return Object.entries({
    ...properties,
    ...metadata.properties(node, cluster, properties),
    ...overrides,
  })
    .map(([name, value]) => `${name}=${String(value).replaceAll('\n', '\\n')}\n`)
    .join('');
}

function protocol({ tls, users, oauth }: KafkaSecurity): string {
  return ((users ?? oauth) ? 'SASL_' : '') + (tls ? 'SSL' : 'PLAINTEXT');
}

function tlsProperties({ tls }: KafkaSecurity): Properties {
  if (!tls) return {};
  return {
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.key': tls.key,
    'ssl.keystore.certificate.chain': tls.cert,
    ...(tls.clientCa !== undefined && {
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.certificates': tls.clientCa,
      'listener.name.client.ssl.client.auth': 'required',
    }),
  };
}

function saslProperties({ users }: KafkaSecurity): Properties {
  if (!users) return {};
  const passwords = Object.entries(users).map(([user, password]) => `user_${user}="${password}"`);
  const plain = `org.apache.kafka.common.security.plain.PlainLoginModule required ${passwords.join(' ')};`;
  const scram = 'org.apache.kafka.common.security.scram.ScramLoginModule required;';
  return {
    'sasl.enabled.mechanisms': ['PLAIN', ...SCRAM_MECHANISMS].join(','),
    'listener.name.client.plain.sasl.jaas.config': plain,
    'listener.name.client.scram-sha-256.sasl.jaas.config': scram,
    'listener.name.client.scram-sha-512.sasl.jaas.config': scram,
  };
}

/** Kafka 4 fetches a JWKS only from a URL that its JVM is told to allow. */
export function securityJvmOptions({ oauth }: KafkaSecurity): string[] {
  return oauth ? [`-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=${oauth.jwksUrl}`] : [];
}

function oauthProperties({ oauth }: KafkaSecurity): Properties {
  if (!oauth) return {};
  const classes = 'org.apache.kafka.common.security.oauthbearer';
  return {
    'sasl.enabled.mechanisms': 'OAUTHBEARER',
    'listener.name.client.oauthbearer.sasl.jaas.config': `${classes}.OAuthBearerLoginModule required;`,
    'listener.name.client.oauthbearer.sasl.server.callback.handler.class': `${classes}.OAuthBearerValidatorCallbackHandler`,
    'sasl.oauthbearer.jwks.endpoint.url': oauth.jwksUrl,
    'sasl.oauthbearer.expected.issuer': oauth.issuer,
    'sasl.oauthbearer.expected.audience': oauth.audience,
    'sasl.oauthbearer.clock.skew.seconds': 0,
    // With any limit here, a session also ends when its token expires.
    'connections.max.reauth.ms': 3_600_000,
  };
}

function aclProperties({ superUsers }: KafkaSecurity, authorizer: string): Properties {
  if (!superUsers) return {};
  return {
    'authorizer.class.name': authorizer,
    // Brokers are anonymous to each other.
    'super.users': ['ANONYMOUS', ...superUsers].map((user) => `User:${user}`).join(';'),
  };
}
