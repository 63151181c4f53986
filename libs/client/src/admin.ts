import { segment, type Transport } from './transport';
import type { ApiKey, Caller, CallerSettings, Cluster, Partition } from './types/admin';
import type { DeadLetterFilter } from './types/history';
import type { Schemas } from './types/schemas';

const pathOf = (callerId: string): string => `admin/callers/${segment(callerId)}`;

type Secret = Schemas['SigningSecret'];

/** These calls need the admin key. */
export class Admin {
  constructor(private readonly transport: Transport) {}

  callers(): Promise<Caller[]> {
    return this.transport.items('admin/callers');
  }

  caller(callerId: string): Promise<Caller> {
    return this.transport.get(pathOf(callerId));
  }

  /** Creates the caller, or replaces all of its settings. Its keys and secret stay. */
  putCaller(callerId: string, settings: CallerSettings): Promise<Caller> {
    return this.transport.call({ method: 'PUT', path: pathOf(callerId), body: settings });
  }

  /** It must have no schedule and no unfinished trigger. */
  async deleteCaller(callerId: string): Promise<void> {
    await this.transport.call({ method: 'DELETE', path: pathOf(callerId), once: true });
  }

  /** Of all callers, the latest failure first. */
  deadLetters(
    filter: DeadLetterFilter = {},
  ): AsyncGenerator<Schemas['AllDeadLetters']['items'][number], void> {
    return this.transport.pages('admin/dead-letters', filter);
  }

  keys(callerId: string): Promise<ApiKey[]> {
    return this.transport.items(`${pathOf(callerId)}/keys`);
  }

  /** The key itself is given only this once. */
  createKey(callerId: string, label?: string): Promise<Schemas['IssuedKey']> {
    const body = label === undefined ? undefined : { label };
    return this.transport.call({
      method: 'POST',
      path: `${pathOf(callerId)}/keys`,
      body,
      once: true,
    });
  }

  revokeKey(callerId: string, keyId: string): Promise<Schemas['RevokedKey']> {
    const path = `${pathOf(callerId)}/keys/${segment(keyId)}`;
    return this.transport.call({ method: 'DELETE', path, once: true });
  }

  async signingSecret(callerId: string): Promise<string> {
    return (await this.transport.get<Secret>(`${pathOf(callerId)}/signing-secret`)).signingSecret;
  }

  /** The old secret goes on signing beside the new one for the overlap: a day by default. */
  async rotateSigningSecret(callerId: string, overlapSeconds?: number): Promise<string> {
    const path = `${pathOf(callerId)}/signing-secret`;
    const call = { method: 'POST', path, body: { overlapSeconds }, once: true } as const;
    return (await this.transport.call<Secret>(call)).signingSecret;
  }

  cluster(): Promise<Cluster> {
    return this.transport.get('admin/cluster');
  }

  async partitions(): Promise<Partition[]> {
    return (await this.cluster()).partitions;
  }

  /** Raises the stored format to the newest, after which no older release can run. */
  /** With true, this region hands its global schedules over to the others. */
  async standDown(isStandingDown: boolean): Promise<void> {
    await this.transport.call({
      method: 'PUT',
      path: 'admin/cluster/duty',
      body: { isStandingDown },
    });
  }

  upgrade(): Promise<Schemas['Upgraded']> {
    return this.transport.call({ method: 'POST', path: 'admin/cluster/upgrade' });
  }
}
