import type { SecretMapper, TargetRules } from './target-rules';

export const HTTP_METHODS = ['POST', 'PUT', 'PATCH', 'DELETE', 'GET'] as const;
export type HttpMethod = (typeof HTTP_METHODS)[number];
export const DEFAULT_METHOD = 'POST';

export const BODY_FORMATS = ['envelope', 'raw'] as const;
export type BodyFormat = (typeof BODY_FORMATS)[number];
export const DEFAULT_BODY_FORMAT = 'envelope';

export interface Header {
  readonly name: string;
  /** Sealed by the API and opened by the sender. Nothing in between can read it. */
  readonly value: string;
}

export interface Webhook {
  readonly type: 'Webhook';
  readonly url: string;
  readonly method: HttpMethod;
  readonly headers: readonly Header[];
  readonly bodyFormat: BodyFormat;
  /** The name of one of its caller's credentials, which is looked up at each attempt. */
  readonly credential: string | null;
}

/** A webhook can be changed field by field. Null leaves a field as it is. */
export interface WebhookPatch {
  readonly type: 'WebhookPatch';
  readonly url: string | null;
  readonly method: HttpMethod | null;
  readonly headers: readonly Header[] | null;
  readonly bodyFormat: BodyFormat | null;
  /** An empty name takes the credential away. */
  readonly credential: string | null;
}

export const SAME_TARGET: WebhookPatch = {
  type: 'WebhookPatch',
  url: null,
  method: null,
  headers: null,
  bodyFormat: null,
  credential: null,
};

/** The patch's fields over an earlier webhook's, or over the defaults. Undefined with no URL. */
export function webhookFrom(patch: WebhookPatch, before?: Webhook): Webhook | undefined {
  const url = patch.url ?? before?.url;
  if (url === undefined) return undefined;
  const credential = patch.credential ?? before?.credential ?? null;
  return {
    type: 'Webhook',
    url,
    method: patch.method ?? before?.method ?? DEFAULT_METHOD,
    headers: patch.headers ?? before?.headers ?? [],
    bodyFormat: patch.bodyFormat ?? before?.bodyFormat ?? DEFAULT_BODY_FORMAT,
    credential: credential === '' ? null : credential,
  };
}

export function mapHeaders(headers: readonly Header[], map: SecretMapper): Header[] {
  return headers.map(({ name, value }) => ({ name, value: map(value, name) }));
}

const ORIGIN = /^[^/]*\/\/[^/?#]*/;

/** A URL up to its path, as it is spelled. It costs far less than parsing the URL. */
export function originIn(url: string): string {
  return ORIGIN.exec(url)?.[0] ?? url;
}

export const isWebhookDestination = (destination: string): boolean => /^https?:/.test(destination);

export const webhookRules: TargetRules<Webhook> = {
  addressOf: ({ url }) => url,
  // A credential that fails must not hold up the host's other triggers.
  destinationOf: ({ url, credential }) =>
    originIn(url).toLowerCase() + (credential === null ? '' : `#${credential}`),
  takesPayload: ({ method }) => method !== 'GET',
  withoutEnvelope: (target) => ({ ...target, bodyFormat: 'raw' }),
  mapSecrets: (target, map) =>
    target.headers.length === 0 ? target : { ...target, headers: mapHeaders(target.headers, map) },
};
