import { createSecureContext } from 'node:tls';
import {
  type CertificateSecret,
  type CredentialInfo,
  type CredentialSecret,
  mapHeaders,
} from '@tocsin/domain';
import type { z } from 'zod';
import { refusal } from '../problem';
import { expectSameName, parseSettings } from '../settings-reader';
import { refusingMask } from '../targets';
import { listOf } from '../targets/headers';
import { trimmed } from '../targets/webhook/contract';
import { formatInstant } from '../time';
import { expectAtMostOne, isGiven } from '../validation';
import { credentialRequestSchema, type CredentialView } from './credential.schemas';

export interface CredentialRequest {
  readonly urls: readonly string[];
  readonly secret: CredentialSecret;
}

export function parseCredential(name: string, body: Buffer | undefined): CredentialRequest {
  const fields = parseSettings(credentialRequestSchema, body);
  expectSameName(fields.name, name, 'name');
  return { urls: fields.urls, secret: secretOf(fields) };
}

export function credentialViewOf({ name, kind, urls, updatedAt }: CredentialInfo): CredentialView {
  return { name, type: kind, urls: [...urls], updatedAt: formatInstant(updatedAt) };
}

function secretOf(fields: z.output<typeof credentialRequestSchema>): CredentialSecret {
  const { oauth2, headers, certificate, urls } = fields;
  expectAtMostOne(['oauth2', oauth2], ['headers', headers]);
  expectAtMostOne([oauth2 ? 'oauth2' : 'headers', oauth2 ?? headers], ['certificate', certificate]);
  if (isGiven(oauth2)) {
    const { scope = null, audience = null, clientAuth } = oauth2;
    return { type: 'oauth2', ...oauth2, scope, audience, clientAuth: clientAuth ?? 'basic' };
  }
  if (isGiven(certificate)) return checked({ type: 'certificate', ...certificate }, urls);
  const list = listOf(headers ?? {}).map(trimmed);
  if (list.length > 0)
    return { type: 'headers', headers: mapHeaders(list, refusingMask(['headers'])) };
  const detail = 'The credential has no secret. Give one of oauth2, headers and certificate.';
  throw refusal('missing_field', detail, 'oauth2');
}

function checked(secret: CertificateSecret, urls: readonly string[]): CertificateSecret {
  const plain = urls.findIndex((url) => !/^https:/i.test(url));
  if (plain >= 0) {
    const detail = `urls[${plain}] is not https, and a certificate is shown only over TLS.`;
    throw refusal('conflicting_fields', detail, `urls[${plain}]`);
  }
  const { cert, key } = secret;
  expectUsable({ cert }, 'certificate.cert', 'is not a certificate in PEM that TLS can use.');
  expectUsable({ key }, 'certificate.key', 'is not a private key in PEM, or it is encrypted.');
  expectUsable({ cert, key }, 'certificate.key', 'is not the key of certificate.cert.');
  return secret;
}

function expectUsable(parts: Partial<CertificateSecret>, field: string, fault: string): void {
  try {
    // Node passes over a part that is empty.
    if (Object.values(parts).includes('')) throw new RangeError(field);
    createSecureContext(parts);
  } catch {
    throw refusal('invalid_field', `${field} ${fault}`, field);
  }
}
