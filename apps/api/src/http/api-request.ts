import { notFound, ProblemError, refusal } from '@tocsin/contracts';
import { isTriggerId } from '@tocsin/domain';
import type { FastifyRequest } from 'fastify';

export type Query = Record<string, string | string[] | undefined>;

export interface ApiParts<Params = unknown> {
  Params: Params;
  Querystring: Query;
  Body: Buffer | undefined;
}

export type ApiRequest<Params = unknown> = FastifyRequest<ApiParts<Params>>;

/** The content type is not looked at: tools send JSON under many, and nothing else is taken. */
export function jsonBodyOf({ headers, body }: ApiRequest): Buffer | undefined {
  if (/^(identity|utf-?8|)$/i.test(headers['content-encoding'] ?? '')) return body;
  const detail = 'Compressed bodies are not taken. Send plain JSON, without Content-Encoding.';
  throw refusal('unsupported_encoding', detail, 'Content-Encoding');
}

export function idempotencyKeyOf({ headers }: ApiRequest): string | undefined {
  return headers['idempotency-key']?.toString();
}

export function triggerIdOf({ id }: { id: string }): string {
  if (isTriggerId(id)) return id;
  throw new ProblemError(notFound({ type: 'ById' }));
}
