import type { Problem } from '@tocsin/contracts';

const READ_WITHIN_MS = 10_000;
const CHANGE_WITHIN_MS = 30_000;

export type Parameters = Readonly<Record<string, string | number | null | undefined>>;

export interface Call {
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly parameters?: Parameters;
  /** A string is JSON text, and is sent as it is. */
  readonly body?: object | string;
}

export interface Answer<Body> {
  readonly body: Body;
  /** A payload is read from here, since parsing rounds its numbers and reorders its keys. */
  readonly text: string;
}

export class ApiError extends Error {
  constructor(
    message: string,
    /** Null if no response came. */
    readonly status: number | null,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, status: number): boolean =>
  error instanceof ApiError && error.status === status;

/** Tocsin has said no. After any other failure it is away, and a change may still have been made. */
export const isRefusal = (error: unknown): boolean =>
  error instanceof ApiError && error.status !== null && error.status < 500;

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

/** With its question mark, or empty. An empty parameter is left out. */
export function queryOf(parameters: Parameters): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    if ((value ?? '') !== '') query.set(name, String(value));
  }
  return query.size === 0 ? '' : `?${query.toString()}`;
}

/** A tag for paths that encodes each value as one segment. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export async function send<Body>(key: string, call: Call): Promise<Answer<Body>> {
  const { status, text } = await exchange(key, call);
  const body = parse(text);
  if (status < 300 && body !== undefined) return { body: body as Body, text };
  const detail = (body as Partial<Problem> | null | undefined)?.detail;
  throw new ApiError(detail ?? `Something other than Tocsin answered, with ${status}.`, status);
}

async function exchange(key: string, call: Call): Promise<{ status: number; text: string }> {
  const { method = 'GET', parameters = {}, body } = call;
  try {
    const response = await fetch(`/v1${call.path}${queryOf(parameters)}`, {
      method,
      headers: {
        authorization: `Bearer ${key}`,
        ...(body !== undefined && { 'content-type': 'application/json' }),
      },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
      cache: 'no-store',
      signal: AbortSignal.timeout(method === 'GET' ? READ_WITHIN_MS : CHANGE_WITHIN_MS),
    });
    return { status: response.status, text: await response.text() };
  } catch {
    throw new ApiError('Tocsin did not answer.', null);
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
