import { codeOf, type Host, messageOf, OperatorError } from '@tocsin/system';

import { LogUnavailableError } from '../errors';
import { type Credentials, CredentialSource } from './auth/credentials';
import { Connection, type Surroundings } from './connection';
import type { KafkaSettings } from './kafka-settings';
import type { Address } from './protocol';
import { Reminders } from './reminders';

export { closedError, type Connection } from './connection';

const TLS_FAULT = /CERT|UNABLE_TO_VERIFY|^ERR_TLS_|^ERR_SSL_/;
const SASL_FAULT = /SASL/;
const MAX_PORT = 65_535;
const REMIND_EVERY_MS = 10_000;

export function parseAddress(text: string): Address {
  const [, bracketed, plain, digits] = /^(?:\[(.+)\]|([^\s:/]+)):(\d+)$/.exec(text) ?? [];
  const [host, port] = [bracketed ?? plain, Number(digits)];
  if (host === undefined || port < 1 || port > MAX_PORT) {
    throw new OperatorError(`Expected a Kafka broker as HOST:PORT, but found "${text}"`);
  }
  return { host, port };
}

export function formatAddress({ host, port }: Address): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** What all connections share: the credentials, and the knowledge of which brokers are in trouble. */
export class Network implements Surroundings {
  private readonly source: CredentialSource;
  private readonly reminders: Reminders;
  private readonly away = new Set<string>();
  private readonly backAt = new Map<string, number>();
  private everAnswered = false;

  constructor(
    settings: KafkaSettings,
    private readonly host: Host,
  ) {
    this.reminders = new Reminders(host, REMIND_EVERY_MS);
    this.source = new CredentialSource(settings, host.clock, (reason) =>
      this.reminders.warn({ reason }, 'Cannot renew the credentials for Kafka'),
    );
  }

  connection(address: Address): Connection {
    return new Connection(address, formatAddress(address), this, this.host.clock);
  }

  async credentials(): Promise<Credentials> {
    try {
      return await this.source.current();
    } catch (error) {
      // Settings that have worked are not at fault, so whatever is wrong may pass.
      if (error instanceof OperatorError && !this.everAnswered) throw error;
      throw new LogUnavailableError(messageOf(error));
    }
  }

  answered(broker: string): void {
    this.everAnswered = true;
    if (!this.away.delete(broker)) return;
    this.backAt.set(broker, this.host.clock.monotonic());
    this.host.logger.info({ broker }, 'A Kafka broker is back');
  }

  throttled(broker: string, api: string, throttleMs: number): void {
    const message = "A quota of Kafka's is holding requests back";
    this.reminders.warn({ broker, api, throttleMs }, message, `quota at ${broker}`);
  }

  failed(broker: string, fault: unknown, heardAt: number): Error {
    // A refused connection to a name with several addresses has a code and no message.
    const reason = messageOf(fault).trim() || (codeOf(fault) ?? 'unknown');
    const isRefusal = SASL_FAULT.test(reason);
    if (isRefusal) this.source.doubt();
    const remedy = isRefusal ? this.source.saslRemedy : tlsRemedyFor(fault);
    if (remedy) {
      const message = `Cannot use Kafka at ${broker}: ${reason}. ${remedy}`;
      // Credentials that have worked can be refused for a while by a broker that is restarting.
      if (!this.everAnswered) return new OperatorError(message);
      this.reminders.warn({ broker, reason, remedy }, 'Cannot authenticate with a Kafka broker');
      return new LogUnavailableError(message);
    }
    // A connection can time out from an outage after another has seen the broker return.
    const isOldNews = heardAt < (this.backAt.get(broker) ?? -Infinity);
    if (!isOldNews && !this.away.has(broker)) {
      this.away.add(broker);
      this.host.logger.warn({ broker, reason }, 'A Kafka broker is not answering');
    }
    const hint = this.everAnswered ? '' : '. Check the address, and whether it needs TLS or SASL.';
    return new LogUnavailableError(`Kafka at ${broker} is not answering: ${reason}${hint}`);
  }
}

function tlsRemedyFor(fault: unknown): string | undefined {
  if (!TLS_FAULT.test(codeOf(fault) ?? '')) return undefined;
  return "Check the TLS settings: the CA must have signed the broker's certificate, which must name this host, and the broker may want a client certificate.";
}
