import { type Dispatcher, Pool } from 'undici';
import { TEST_SECRETS } from './tocsin-process';

export interface Reply {
  readonly status: number;
  readonly headers: Record<string, string | string[] | undefined>;
  readonly text: string;
  readonly json: Record<string, unknown>;
}

type Headers = Readonly<Record<string, string>>;

/** Calls one process's API as a program would. A call rejects only if no response comes. */
export class ApiClient {
  private readonly pool: Pool;

  constructor(
    url: string,
    private readonly key = TEST_SECRETS.TOCSIN_API_KEY,
    timeoutMs = 15_000,
  ) {
    this.pool = new Pool(url, { headersTimeout: timeoutMs, bodyTimeout: timeoutMs });
  }

  /** A string or a Buffer is sent as it is, and any other body as JSON. */
  async call(
    method: Dispatcher.HttpMethod,
    path: string,
    body?: unknown,
    headers?: Headers,
  ): Promise<Reply> {
    const isRaw = body === undefined || typeof body === 'string' || Buffer.isBuffer(body);
    const response = await this.pool.request({
      method,
      path,
      headers: {
        authorization: `Bearer ${this.key}`,
        'content-type': 'application/json',
        ...headers,
      },
      body: isRaw ? body : JSON.stringify(body),
    });
    const text = await response.body.text();
    const isJson = String(response.headers['content-type']).includes('json');
    const json = (isJson ? JSON.parse(text) : {}) as Reply['json'];
    return { status: response.statusCode, headers: response.headers, text, json };
  }

  register(trigger: unknown, idempotencyKey?: string): Promise<Reply> {
    const headers =
      idempotencyKey === undefined ? undefined : { 'idempotency-key': idempotencyKey };
    return this.call('POST', '/v1/triggers', trigger, headers);
  }

  registerBatch(triggers: readonly unknown[]): Promise<Reply> {
    return this.call('POST', '/v1/triggers/batch', { triggers });
  }

  get(triggerId: string): Promise<Reply> {
    return this.call('GET', `/v1/triggers/${triggerId}`);
  }

  cancel(triggerId: string): Promise<Reply> {
    return this.call('DELETE', `/v1/triggers/${triggerId}`);
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }
}
