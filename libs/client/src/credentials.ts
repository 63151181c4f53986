import { segment, type Transport } from './transport';
import type { Credential, CredentialSettings } from './types/admin';

const pathOf = (name: string): string => `credentials/${segment(name)}`;

/** Secrets that webhooks name in `credential`. No call gives one back. */
export class Credentials {
  constructor(private readonly transport: Transport) {}

  list(): Promise<Credential[]> {
    return this.transport.items('credentials');
  }

  get(name: string): Promise<Credential> {
    return this.transport.get(pathOf(name));
  }

  /** Creates or rotates it. Triggers that are waiting use it from their next attempt. */
  put(name: string, settings: CredentialSettings): Promise<Credential> {
    return this.transport.call({ method: 'PUT', path: pathOf(name), body: settings });
  }

  async delete(name: string): Promise<void> {
    await this.transport.call({ method: 'DELETE', path: pathOf(name), once: true });
  }
}
