import { notFound, ProblemError, refusal, unknownField } from '@tocsin/contracts';
import { isTriggerId } from '@tocsin/domain';
import type { FastifyRequest } from 'fastify';

export type ApiRequest<Params = unknown> = FastifyRequest<{
  Params: Params;
  Querystring: Record<string, string | string[] | undefined>;
  Body: Buffer | undefined;
}>;

/** A parameter that was ignored would look to the caller as if it had worked. */
export function expectOnlyParameters({ query }: ApiRequest, known: readonly string[]): void {
  for (const name in query) {
    if (!known.includes(name)) throw unknownField([name], known);
  }
}

/** The content type is not looked at: tools send JSON under many, and nothing else is taken. */
export function jsonBodyOf({ headers, body }: ApiRequest): Buffer | undefined {
  if (/^(identity|utf-?8|)$/i.test(headers['content-encoding'] ?? '')) return body;
  const detail = 'Compressed bodies are not taken. Send plain JSON, without Content-Encoding.';
  throw refusal('unsupported_encoding', detail, 'Content-Encoding');
}

/** The names that a route with this query takes. */
export const parametersOf = ({ shape }: { shape: object }): string[] => [
  'caller',
  ...Object.keys(shape),
];

export function triggerIdOf({ id }: { id: string }): string {
  if (isTriggerId(id)) return id;
  throw new ProblemError(notFound({ type: 'ById' }));
}
