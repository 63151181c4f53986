import type { CredentialStore, OpenCredential } from '@tocsin/control';
import { isCoveredBy } from '@tocsin/destinations';
import type { OAuthSecret, Webhook } from '@tocsin/domain';
import type { Token } from '@tocsin/oauth';
import type { Host } from '@tocsin/system';
import type { CallerDirectory } from '../caller-directory';
import { CatchUps } from '../catch-ups';
import { InHand } from '../in-hand';
import { failure, notTried, SETTINGS_UNREAD } from '../outcomes';
import type { Attempt, Proof, Sender, SendOutcome } from '../sender';
import type { TokenFailure, TokenOutcome } from '../webhook';
import { TokenSource } from './token-source';

const UNAUTHORIZED = 401;

type SendWith = (proof: Omit<Proof, 'isCurrent'>) => Promise<SendOutcome>;

export interface CredentialOptions {
  readonly callers: Pick<CallerDirectory, 'catchUp'>;
  readonly credentials: Pick<CredentialStore, 'open'>;
  readonly requestToken: (caller: string, client: OAuthSecret) => Promise<TokenOutcome>;
}

/**
 * Looks up a webhook's credential, and passes the attempt on with what that comes to. It stands before
 * the bulkheads, so an attempt that waits for a token holds none of its caller's calls.
 */
export class CredentialSender implements Sender<Webhook> {
  private readonly catchUps: CatchUps;
  private readonly inHand: InHand;
  /** A rotation makes a new credential, which so starts with no token. */
  private readonly tokens = new WeakMap<OAuthSecret, TokenSource>();

  constructor(
    private readonly inner: Sender<Webhook>,
    private readonly options: CredentialOptions,
    private readonly host: Host,
  ) {
    this.catchUps = new CatchUps(options.callers, host);
    this.inHand = new InHand(host);
  }

  send(attempt: Attempt<Webhook>, done: (outcome: SendOutcome) => void): void {
    const name = attempt.delivery.target.credential;
    if (name === null) this.inner.send(attempt, done);
    else this.inHand.run(() => this.carryOut(attempt, name), done);
  }

  async close(graceMs: number): Promise<void> {
    this.catchUps.giveUp();
    await this.inner.close(graceMs);
    await this.inHand.close(0);
  }

  private async carryOut(attempt: Attempt<Webhook>, name: string): Promise<SendOutcome> {
    let credential = this.find(attempt, name);
    if (typeof credential === 'string') {
      // It is not final yet: the API may have heard of a change that we have not.
      if (!(await this.catchUps.next())) return notTried(SETTINGS_UNREAD);
      credential = this.find(attempt, name);
    }
    if (typeof credential === 'string') return failure(this.host.clock.now(), credential);

    const { secret } = credential;
    const isCurrent = () => this.options.credentials.open(attempt.caller, name) === credential;
    const sendWith: SendWith = ({ headers, certificate }) =>
      new Promise((resolve) =>
        this.inner.send({ ...attempt, proof: { headers, certificate, isCurrent } }, resolve),
      );
    switch (secret?.type) {
      case 'headers':
        return sendWith(secret);
      case 'certificate':
        return sendWith({ headers: [], certificate: secret });
      case 'oauth2':
        return this.sendWithToken(attempt.caller, name, secret, sendWith);
      case undefined:
        return notTried(`the credential ${name} is sealed with a key that is not known here`);
    }
  }

  /** The credential, or why it cannot be used. */
  private find({ caller, delivery }: Attempt<Webhook>, name: string): OpenCredential | string {
    const credential = this.options.credentials.open(caller, name);
    if (!credential) return `the credential ${name} does not exist; it may have been deleted`;
    if (isCoveredBy(credential.urls, delivery.target.url)) return credential;
    return `the callback URL is not within the urls of the credential ${name}`;
  }

  /** After a 401 it gets a new token and sends once more, within the same attempt. */
  private async sendWithToken(
    caller: string,
    name: string,
    secret: OAuthSecret,
    sendWith: SendWith,
  ): Promise<SendOutcome> {
    const { clock } = this.host;
    const source =
      this.tokens.get(secret) ??
      new TokenSource(() => this.options.requestToken(caller, secret), clock);
    this.tokens.set(secret, source);
    const startedAt = clock.now();
    const withoutToken = ({ reason, isOurFault }: TokenFailure): SendOutcome => {
      const words = `no token for the credential ${name}: ${reason}`;
      return isOurFault
        ? notTried(words)
        : failure(startedAt, words, Math.max(0, clock.now() - startedAt));
    };

    const token = await source.get();
    if (!('value' in token)) return withoutToken(token);
    const first = await sendWith(bearing(token));
    if (first.type !== 'Tried' || first.result.statusCode !== UNAUTHORIZED) return first;

    const fresh = await source.get(token);
    if (!('value' in fresh)) return fresh.isOurFault ? first : withoutToken(fresh);
    const second = await sendWith(bearing(fresh));
    return second.type === 'Tried' ? second : first;
  }
}

const bearing = ({ value }: Token): Pick<Proof, 'headers'> => ({
  headers: [{ name: 'Authorization', value: `Bearer ${value}` }],
});
