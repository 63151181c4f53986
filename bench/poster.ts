import { createHmac, randomBytes } from 'node:crypto';
import { Pool } from 'undici';

/** What Tocsin allows a caller by default. */
export const CONNECTIONS = 100;

/** Makes POSTs by undici's cheapest call, for the peers, the bare loop and the load alike. */
export class Poster {
  private readonly pool: Pool;
  private readonly path: string;
  private readonly secret = randomBytes(32);

  constructor(url: string, connections = CONNECTIONS) {
    const { origin, pathname } = new URL(url);
    this.pool = new Pool(origin, { connections });
    this.path = pathname;
  }

  /** Rejects unless the answer is a 2xx. */
  post(headers: string[], body: string): Promise<void> {
    return new Promise((resolve, reject) => {
      let status = 0;
      this.pool.dispatch(
        { method: 'POST', path: this.path, headers, body },
        {
          onRequestStart: () => undefined,
          onResponseStart: (_, statusCode) => void (status = statusCode),
          onResponseEnd: () => (status < 300 ? resolve() : reject(new Error(`Answered ${status}`))),
          onResponseError: (_, error) => reject(error),
        },
      );
    });
  }

  /** The request that Tocsin would make. */
  deliver(triggerId: string, dueAt: number, payload: unknown): Promise<void> {
    const body = JSON.stringify({ triggerId, payload });
    const timestamp = String(Math.floor(Date.now() / 1000));
    const hmac = createHmac('sha256', this.secret).update(`${triggerId}.${timestamp}.${body}`);
    const headers = [
      ...['Content-Type', 'application/json', 'User-Agent', 'Peer'],
      ...['X-Trigger-Id', triggerId, 'X-Trigger-Attempt', '1'],
      ...['X-Trigger-Scheduled-At', new Date(dueAt).toISOString(), 'webhook-id', triggerId],
      ...['webhook-timestamp', timestamp, 'webhook-signature', `v1,${hmac.digest('base64')}`],
    ];
    return this.post(headers, body);
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }
}
