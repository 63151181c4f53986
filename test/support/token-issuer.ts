import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { SignJWT } from 'jose';
import { Watched } from './watched';

const KEY_ID = 'key-1';

export interface Grant {
  readonly token: string;
  readonly form: URLSearchParams;
}

/** A small OAuth server on loopback: a token URL for one client, and the JWKS that checks its tokens. */
export class TokenIssuer {
  readonly clientId = 'tocsin';
  readonly audience = 'kafka';
  readonly grants = new Watched<Grant>();
  clientSecret = 'a secret: 100% +odd';
  lifetimeSeconds = 600;
  /** Answers in place of the token URL while it is set. */
  override: ((response: ServerResponse) => void) | undefined;
  private readonly keys = generateKeyPairSync('rsa', { modulusLength: 2048 });
  private readonly server = createServer((request, response) => {
    void this.serve(request, response);
  });

  static async start(): Promise<TokenIssuer> {
    const issuer = new TokenIssuer();
    await once(issuer.server.listen(0, '127.0.0.1'), 'listening');
    return issuer;
  }

  get issuer(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get jwksUrl(): string {
    return `${this.issuer}/jwks.json`;
  }

  get tokenUrl(): string {
    return `${this.issuer}/token`;
  }

  sign(audience = this.audience): Promise<string> {
    return new SignJWT({})
      .setProtectedHeader({ alg: 'RS256', kid: KEY_ID })
      .setIssuer(this.issuer)
      .setSubject(this.clientId)
      .setAudience(audience)
      .setIssuedAt()
      .setJti(randomUUID())
      .setExpirationTime(Math.ceil(Date.now() / 1000) + this.lifetimeSeconds)
      .sign(this.keys.privateKey);
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const answer = (status: number, body: object): void =>
      void response.writeHead(status).end(JSON.stringify(body));
    const form = new URLSearchParams(await text(request));
    if (request.method === 'GET') {
      const key = this.keys.publicKey.export({ format: 'jwk' });
      answer(200, { keys: [{ ...key, kid: KEY_ID }] });
    } else if (this.override) {
      this.override(response);
    } else if (!this.isFromClient(request) || form.get('grant_type') !== 'client_credentials') {
      answer(401, { error: 'invalid_client' });
    } else {
      const token = await this.sign();
      answer(200, { access_token: token, token_type: 'Bearer', expires_in: this.lifetimeSeconds });
      this.grants.push({ token, form });
    }
  }

  private isFromClient({ headers }: IncomingMessage): boolean {
    const basic = Buffer.from(headers.authorization?.replace('Basic ', '') ?? '', 'base64');
    const [id, secret] = basic.toString().split(':').map(decodeURIComponent);
    return id === this.clientId && secret === this.clientSecret;
  }
}
