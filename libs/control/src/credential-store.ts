import { isDeepStrictEqual } from 'node:util';
import type { CredentialInfo, CredentialSecret, SealedCredential } from '@tocsin/domain';
import type { Clock } from '@tocsin/system';
import type { ControlTopic } from './control-topic';
import type { Sealer } from './sealer';

/** It stays the same object until the credential is changed, so a cache can be keyed by it. */
export interface OpenCredential extends CredentialInfo {
  /** Undefined if this process has no key that opens it. */
  readonly secret: CredentialSecret | undefined;
}

interface Wanted {
  readonly urls: readonly string[];
  readonly secret: CredentialSecret;
}

/** Callers' named credentials. Reads are from memory, and writes fail as those of `CallerAdmin` do. */
export class CredentialStore {
  private readonly opened = new WeakMap<SealedCredential, OpenCredential>();

  constructor(
    private readonly topic: ControlTopic,
    private readonly sealer: Sealer,
    private readonly clock: Clock,
  ) {}

  /** By name. */
  list(caller: string): CredentialInfo[] {
    const all = this.topic.callers.get(caller)?.credentials.values() ?? [];
    return [...all].sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  find(caller: string, name: string): CredentialInfo | undefined {
    return this.sealedOf(caller, name);
  }

  open(caller: string, name: string): OpenCredential | undefined {
    const sealed = this.sealedOf(caller, name);
    if (!sealed) return undefined;
    let open = this.opened.get(sealed);
    if (!open) {
      const text = this.sealer.open('credential', caller, sealed.sealed);
      const secret = text === undefined ? undefined : (JSON.parse(text) as CredentialSecret);
      this.opened.set(sealed, (open = { ...sealed, secret }));
    }
    return open;
  }

  /** What a put would do, as far as this process has heard. */
  changeBy(caller: string, name: string, { urls, secret }: Wanted): 'created' | 'changed' | 'none' {
    const before = this.open(caller, name);
    if (!before) return 'created';
    return isDeepStrictEqual([before.urls, before.secret], [urls, secret]) ? 'none' : 'changed';
  }

  /** Catch up first. One that is already so is left alone, and keeps its tokens and connections. */
  async put(caller: string, name: string, wanted: Wanted): Promise<CredentialInfo> {
    const before = this.find(caller, name);
    if (before && this.changeBy(caller, name, wanted) === 'none') return before;
    const { urls, secret } = wanted;
    const sealed = this.sealer.seal('credential', caller, JSON.stringify(secret));
    const credential = { name, kind: secret.type, urls, updatedAt: this.clock.now(), sealed };
    await this.topic.submit({ type: 'CredentialPut', caller, credential });
    return credential;
  }

  /** False if the caller has no such credential. */
  async delete(caller: string, name: string): Promise<boolean> {
    await this.topic.requireCaughtUp();
    const effect = await this.topic.submit({ type: 'CredentialDeleted', caller, name });
    return effect.type === 'CallerChanged';
  }

  private sealedOf(caller: string, name: string): SealedCredential | undefined {
    return this.topic.callers.get(caller)?.credentials.get(name);
  }
}
