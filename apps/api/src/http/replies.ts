import { type Problem, PROBLEM_CONTENT_TYPE } from '@tocsin/contracts';
import type { FastifyReply } from 'fastify';

export const JSON_CONTENT_TYPE = 'application/json; charset=utf-8';

/** The call has already waited some seconds for the cluster, so the next may come soon. */
const RETRY_AFTER_SECONDS = 1;

export function sendJson(reply: FastifyReply, status: number, body: object): void {
  sendJsonText(reply, status, JSON.stringify(body));
}

/** An answer with an `outcome` is not final. */
export function sendDecision(reply: FastifyReply, answer: object, decidedStatus = 200): void {
  sendJson(reply, 'outcome' in answer ? 202 : decidedStatus, answer);
}

export function sendJsonText(reply: FastifyReply, status: number, text: string): void {
  void reply.code(status).type(JSON_CONTENT_TYPE).send(text);
}

export function sendProblem(reply: FastifyReply, problem: Problem): void {
  if (problem.status === 401) void reply.header('www-authenticate', 'Bearer realm="tocsin"');
  if (problem.status === 408) void reply.header('connection', 'close');
  if (problem.status === 503) void reply.header('retry-after', RETRY_AFTER_SECONDS);
  if (problem.status === 429) {
    void reply.header('retry-after', problem.retryAfterSeconds ?? RETRY_AFTER_SECONDS);
  }
  // As bytes, or Fastify would add a charset parameter, which this media type does not have.
  const body = Buffer.from(JSON.stringify(problem));
  void reply.code(problem.status).type(PROBLEM_CONTENT_TYPE).send(body);
}
