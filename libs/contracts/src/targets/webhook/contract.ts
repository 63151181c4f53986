import { isCoveredBy, refusalOfUrl } from '@tocsin/destinations';
import type { CallerSettings, Header, Webhook, WebhookPatch } from '@tocsin/domain';
import { PAYLOAD_FIELDS } from '../../payload';
import { type Problem, problemOf, refusal } from '../../problem';
import { isGiven } from '../../validation';
import { listOf, maskedHeadersOf } from '../headers';
import {
  ASK_THE_ADMIN,
  ONE_TARGET,
  type Permissions,
  type TargetContract,
} from '../target-contract';

export const webhookContract: TargetContract<Webhook> = {
  field: 'callbackUrl',
  adviceOnConflict: {
    callbackUrl: ONE_TARGET,
    method: 'It is for webhooks only, so leave it out.',
    headers:
      "It is for webhooks only. Put a record's headers in kafka.headers, and a message's in sqs.attributes.",
    bodyFormat: 'It is for webhooks only: any other target gets the payload alone.',
    credential: 'It is for webhooks only, so leave it out.',
  },
  secretsPath: ['headers'],

  parse({ callbackUrl, method, headers, bodyFormat, credential }, { payload, payloadType }) {
    if (!isGiven(callbackUrl ?? method ?? headers ?? bodyFormat ?? credential)) return undefined;
    const field = PAYLOAD_FIELDS[payloadType];
    if (method === 'GET' && payload !== null) {
      const detail = `${field} cannot go with GET, which sends no body. Leave it out, or use POST.`;
      throw refusal('conflicting_fields', detail, field);
    }
    if (bodyFormat === 'envelope' && payloadType !== 'json') {
      const detail = `bodyFormat cannot be envelope with ${field}, whose bytes are the whole body. Leave bodyFormat out, or give JSON as payload.`;
      throw refusal('conflicting_fields', detail, 'bodyFormat');
    }
    return {
      type: 'WebhookPatch',
      url: callbackUrl ?? null,
      method: method ?? null,
      headers: isGiven(headers) ? listOf(headers).map(trimmed) : null,
      bodyFormat: bodyFormat ?? null,
      credential: credential ?? null,
    };
  },

  guard: problemOfWebhook,

  chosenPartition: () => undefined,

  view: ({ url, method, headers, bodyFormat, credential }) => ({
    callbackUrl: url,
    method,
    headers: maskedHeadersOf(headers),
    bodyFormat,
    ...(credential !== null && { credential }),
  }),
};

/** A change may give either field alone. Then the other is checked at the next attempt. */
export function problemOfWebhook(
  { url, credential: name }: Pick<WebhookPatch, 'url' | 'credential'>,
  permissions: Permissions,
): Problem | undefined {
  const refused = url === null ? undefined : problemOfUrl(url, 'callbackUrl', permissions.settings);
  if (refused || !name) return refused;
  const credential = permissions.credential(name);
  if (!credential) {
    const detail = `credential names ${name}, and this caller has no such credential. Put it first, with PUT /v1/credentials/${name}.`;
    return problemOf('unknown_credential', detail, 'credential');
  }
  if (url === null || isCoveredBy(credential.urls, url)) return undefined;
  const detail = `callbackUrl is not within the urls of the credential ${name}. Use another URL, or add this one to the credential.`;
  return problemOf('credential_not_allowed', detail, 'credential');
}

export function problemOfUrl(
  url: string,
  field: string,
  settings: CallerSettings,
): Problem | undefined {
  const refused = refusalOfUrl(url, settings);
  if (refused === undefined) return undefined;
  const detail = `${field} is refused: ${refused.detail}. Use another URL, ${ASK_THE_ADMIN}`;
  return { ...problemOf('url_not_allowed', detail, field), rule: refused.rule };
}

/** HTTP gives no meaning to the space around a value. */
export function trimmed({ name, value }: Header): Header {
  return { name, value: value.trim() };
}
