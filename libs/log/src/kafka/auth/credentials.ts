import { X509Certificate } from 'node:crypto';
import { createSecureContext, type SecureContext } from 'node:tls';

import type { Token } from '@tocsin/oauth';
import { type Clock, messageOf, OperatorError } from '@tocsin/system';

import type { KafkaSasl, KafkaSettings, KafkaTls } from '../kafka-settings';
import { signAwsToken } from './aws-token';
import { bearerSasl } from './bearer-sasl';
import { requestToken } from './oauth-token';
import { readSecret, rereading } from './secrets';
import { TokenCache } from './token-cache';

/** What one socket is opened with. */
export interface Credentials {
  readonly secureContext: SecureContext | undefined;
  /** As kafkajs takes it. */
  readonly sasl: object | undefined;
}

interface SaslSource {
  readonly current: () => object | Promise<object>;
  readonly doubt?: () => void;
  readonly remedy: string;
}

type OnFailure = (error: unknown) => void;

/** Gives each new socket the newest certificates, password or token. */
export class CredentialSource {
  private readonly tls: (() => SecureContext) | undefined;
  private readonly sasl: SaslSource | undefined;

  /** @param onFailure Hears why newer credentials could not be had. */
  constructor(
    { tls, sasl }: Pick<KafkaSettings, 'tls' | 'sasl'>,
    clock: Clock,
    onFailure: (reason: string) => void,
  ) {
    const report: OnFailure = (error) => onFailure(messageOf(error));
    this.tls = tls && rereading(secureContextReader(tls), report);
    this.sasl = sasl && saslSourceOf(sasl, clock, report);
  }

  /** What to check when a broker refuses the SASL exchange. */
  get saslRemedy(): string | undefined {
    return this.sasl?.remedy;
  }

  async current(): Promise<Credentials> {
    return { secureContext: this.tls?.(), sasl: await this.sasl?.current() };
  }

  /** Call it when a broker has refused the SASL exchange. */
  doubt(): void {
    this.sasl?.doubt?.();
  }
}

function saslSourceOf(sasl: KafkaSasl, clock: Clock, onFailure: OnFailure): SaslSource {
  const cached = (obtain: () => Promise<Token>, remedy: string, extensions = {}): SaslSource => {
    const cache = new TokenCache(obtain, clock, onFailure);
    const current = async (): Promise<object> => bearerSasl(await cache.current(), extensions);
    return { current, doubt: () => cache.doubt(), remedy };
  };
  if (sasl.mechanism === 'aws-msk-iam') {
    const remedy = 'Check the region, and that the IAM policy allows kafka-cluster:Connect.';
    return cached(() => signAwsToken(sasl.region, clock), remedy);
  }
  if (sasl.mechanism === 'oauthbearer') {
    const { token, extensions = {} } = sasl;
    const remedy = "Check the token's issuer, audience, scope and expiry, and the SASL extensions.";
    if ('tokenUrl' in token) return cached(() => requestToken(token, clock), remedy, extensions);
    const read = (): object => bearerSasl(readSecret(token, "Kafka's OAuth token"), extensions);
    return { current: rereading(read, onFailure), remedy };
  }
  const read = (): object => ({
    ...sasl,
    password: readSecret(sasl.password, "Kafka's SASL password"),
  });
  const remedy = 'Check the SASL mechanism, user name and password.';
  return { current: rereading(read, onFailure), remedy };
}

/** A context costs more than the handshake that uses it, so one is made only for new texts. */
function secureContextReader(tls: KafkaTls): () => SecureContext {
  let last: { texts: string; context: SecureContext } | undefined;
  return () => {
    const [ca, cert, key] = [tls.ca, tls.cert, tls.key].map(
      (secret) => secret && readSecret(secret, "Kafka's TLS certificate or key"),
    );
    const texts = [ca, cert, key].join();
    try {
      if (last?.texts === texts) return last.context;
      // Node passes over authorities that it cannot read, and would then trust no broker.
      if (ca) new X509Certificate(ca);
      last = { texts, context: createSecureContext({ ca, cert, key }) };
      return last.context;
    } catch (error) {
      throw new OperatorError(
        `Expected Kafka's TLS certificates and key as matching PEM texts: ${messageOf(error)}`,
      );
    }
  };
}
