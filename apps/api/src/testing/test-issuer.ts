import { generateKeyPairSync, type KeyObject } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';

/** A JWKS on loopback. */
export class TestIssuer {
  /** The published keys, by `kid`. */
  readonly keys = new Map<string, KeyObject>();
  readonly server = createServer((_, response) => {
    this.fetches++;
    this.respond(response);
  });
  fetches = 0;

  readonly publish = (response: ServerResponse): void => {
    const keys = [...this.keys].map(([kid, key]) => ({ ...key.export({ format: 'jwk' }), kid }));
    response.end(JSON.stringify({ keys }));
  };
  respond = this.publish;

  static async start(): Promise<TestIssuer> {
    const issuer = new TestIssuer();
    await once(issuer.server.listen(0, '127.0.0.1'), 'listening');
    return issuer;
  }

  get jwksUrl(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/jwks.json`;
  }

  /** Gives the private half. */
  addKey(kid: string): KeyObject {
    const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    this.keys.set(kid, publicKey);
    return privateKey;
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }
}
