import { setTimeout as sleep } from 'node:timers/promises';
import {
  ConnectionError,
  errorOf,
  type Problem,
  TocsinError,
  UnavailableError,
  UndecidedError,
} from './errors';
import { stringify } from './json';

export interface ClientOptions {
  /** Where the service is, such as `http://127.0.0.1:8080`. It may have a path. */
  url: string;
  /** An API key, the admin key or a JWT, or a function that gives the current one. */
  apiKey: string | (() => string | Promise<string>);
  /** With the admin key: the caller to act as. */
  caller?: string;
  /** The region that carries out each call. The default is the one at `url`. */
  region?: string;
  /** Tries after the first. The default is 4. */
  maxRetries?: number;
  /** For each try. The default is 60,000. */
  timeoutMs?: number;
  /** Stands in for the global `fetch`. */
  fetch?: typeof fetch;
  /** Stands in for `JSON.parse`, which rounds numbers of more than 15 digits. */
  parseJson?: (text: string) => unknown;
}

export interface Call {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Under `/v1/`, and percent-encoded. */
  readonly path: string;
  readonly query?: object;
  /** A string is JSON text. */
  readonly body?: object | string;
  readonly idempotencyKey?: string;
  /** In place of the client's own. */
  readonly region?: string | undefined;
  /** Carrying it out twice would differ from once, so it is repeated only if it surely failed. */
  readonly once?: boolean;
  /** The service may take this much longer than usual to answer. */
  readonly waitMs?: number;
  readonly signal?: AbortSignal | undefined;
}

export interface Reply {
  readonly status: number;
  readonly body: unknown;
}

interface Try {
  readonly outcome: Reply | TocsinError;
  readonly retry: 'no' | 'always' | 'if harmless';
  readonly retryAfterMs: number;
}

const FIRST_BACKOFF_MS = 200;
const MAX_BACKOFF_MS = 5000;
/** A caller that is told to wait for longer gets the error, and can decide for itself. */
const MAX_RETRY_AFTER_MS = 60_000;
const NEVER_SENT = ['ECONNREFUSED', 'EAI_AGAIN', 'UND_ERR_CONNECT_TIMEOUT'];

/** Makes calls, and repeats those that failed in a way that may pass. */
export class Transport {
  readonly maxRetries: number;
  private readonly base: URL;

  constructor(private readonly options: ClientOptions) {
    const { url, apiKey, maxRetries = 4 } = options;
    if (!/^https?:\/\/[^@?#]+$/i.test(url) || !URL.canParse(url)) {
      throw new TocsinError('Expected a URL such as http://127.0.0.1:8080, with no credentials.');
    }
    if (!apiKey) throw new TocsinError('Expected an apiKey, found none.');
    this.base = new URL(url.replace(/\/*$/, '/v1/'));
    this.maxRetries = maxRetries;
  }

  async call<Result>(call: Call): Promise<Result> {
    const reply = await this.send(call);
    if (isUndecided(reply)) throw new UndecidedError();
    return reply.body as Result;
  }

  async *pages<Item>(path: string, filter: object): AsyncGenerator<Item, void> {
    let cursor: string | null = null;
    do {
      const query = { ...filter, cursor };
      const page: { items: Item[]; nextCursor: string | null } = await this.get(path, query);
      yield* page.items;
      cursor = page.nextCursor;
    } while (cursor !== null);
  }

  get<Result>(path: string, query?: object): Promise<Result> {
    return this.call({ method: 'GET', path, query });
  }

  async items<Item>(path: string): Promise<Item[]> {
    return (await this.get<{ items: Item[] }>(path)).items;
  }

  /** Resolves with any 2xx answer, an undecided one included. */
  async send(call: Call): Promise<Reply> {
    let undecided: Reply | undefined;
    for (let retries = 0; ; retries++) {
      const { outcome, retry, retryAfterMs } = await this.tryOnce(call);
      const mayRetry = retry === 'always' || (retry === 'if harmless' && !call.once);
      if (outcome instanceof TocsinError) call.signal?.throwIfAborted();
      if (mayRetry && retries < this.maxRetries && retryAfterMs <= MAX_RETRY_AFTER_MS) {
        if (!(outcome instanceof TocsinError)) undecided = outcome;
        await backOff(retries, retryAfterMs, call.signal);
        continue;
      }
      if (!(outcome instanceof TocsinError)) return outcome;
      // An earlier try is known to be in the log, which says more than this one's failure.
      if (undecided && retry !== 'no') return undecided;
      throw outcome;
    }
  }

  private async tryOnce(call: Call): Promise<Try> {
    const { fetch: send = fetch, timeoutMs = 60_000 } = this.options;
    const { method, body, signal, waitMs = 0 } = call;
    const timeout = AbortSignal.timeout(timeoutMs + waitMs);
    const either = new AbortController();
    const abort = (): void => either.abort(signal?.reason ?? timeout.reason);
    if (signal?.aborted) abort();
    for (const each of [timeout, signal]) each?.addEventListener('abort', abort);
    const request = {
      method,
      headers: await this.headersOf(call),
      body: typeof body === 'object' ? stringify(body) : body,
      redirect: 'manual' as const,
      signal: either.signal,
    };
    try {
      const response = await send(this.urlOf(call), request);
      return this.judge(response, await response.text());
    } catch (cause) {
      const reason = reasonOf(cause);
      const outcome = new ConnectionError(`No answer from ${this.base.origin} (${reason}).`, {
        cause,
      });
      const retry = NEVER_SENT.includes(reason) ? 'always' : 'if harmless';
      return { outcome, retry, retryAfterMs: 0 };
    } finally {
      for (const each of [timeout, signal]) each?.removeEventListener('abort', abort);
    }
  }

  private judge({ ok, status, headers }: Response, text: string): Try {
    const body = this.parse(text);
    const retryAfterMs = retryAfterMsOf(headers.get('retry-after'));
    if (ok && body) {
      const outcome = { status, body };
      return { outcome, retry: isUndecided(outcome) ? 'if harmless' : 'no', retryAfterMs };
    }
    const outcome = errorOf(body && 'detail' in body ? (body as Problem) : this.foreign(status));
    const mayPass = outcome instanceof UnavailableError || status === 408;
    const retry = status === 429 ? 'always' : mayPass ? 'if harmless' : 'no';
    return { outcome, retry, retryAfterMs };
  }

  private parse(text: string): object | undefined {
    try {
      const value: unknown = (this.options.parseJson ?? JSON.parse)(text);
      return typeof value === 'object' && value !== null ? value : undefined;
    } catch {
      return undefined;
    }
  }

  private foreign(status: number): Problem {
    const detail = `${this.base.origin} answered ${status}, but not as Tocsin does. Check the URL.`;
    return { type: 'about:blank', title: 'Not from Tocsin', status, code: 'not_tocsin', detail };
  }

  private urlOf({ path, query, region }: Call): URL {
    const url = new URL(path, this.base);
    const caller = path.startsWith('admin/') || path === 'apply' ? undefined : this.options.caller;
    const parameters = { ...query, caller, region: region ?? this.options.region };
    for (const [name, value] of Object.entries<unknown>(parameters)) {
      if (value === undefined || value === null) continue;
      url.searchParams.set(name, value instanceof Date ? value.toISOString() : (value as string));
    }
    return url;
  }

  private async headersOf({ body, idempotencyKey }: Call): Promise<Record<string, string>> {
    const { apiKey } = this.options;
    const key = (typeof apiKey === 'string' ? apiKey : await apiKey()).trim();
    // `fetch` would refuse it too, with an error that quotes it.
    if (!/^[!-~]+$/.test(key)) throw new TocsinError('Expected an API key of printable ASCII.');
    return {
      authorization: `Bearer ${key}`,
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...(idempotencyKey !== undefined && { 'idempotency-key': quotedBytes(idempotencyKey) }),
    };
  }
}

/** One step of a path. A URL would drop `.` and `..`, and the call would go to another route. */
export function segment(name: string): string {
  if (/^\.{0,2}$/.test(name)) throw new TocsinError(`Expected a name or an id, found "${name}".`);
  return encodeURIComponent(name);
}

export function backOff(retries: number, atLeastMs = 0, signal?: AbortSignal): Promise<void> {
  const backoffMs = Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** retries);
  return sleep(atLeastMs + backoffMs * (0.5 + Math.random() / 2), undefined, { signal });
}

export const isUndecided = ({ body }: Reply): boolean =>
  (body as { outcome?: string }).outcome === 'undecided';

/** A header carries bytes, and the service drops one pair of quotes. */
function quotedBytes(text: string): string {
  return `"${Buffer.from(text.replace(/["\\]/g, '\\$&')).toString('latin1')}"`;
}

function retryAfterMsOf(header: string | null): number {
  if (header === null) return 0;
  const waitMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return waitMs > 0 ? waitMs : 0;
}

function reasonOf(error: unknown): string {
  const { cause, message } = error as { cause?: { code?: string }; message?: string };
  return cause?.code ?? message ?? 'an unknown error';
}
