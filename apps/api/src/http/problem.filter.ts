import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import { type Problem, type ProblemCode, ProblemError, problemOf } from '@tocsin/contracts';
import { ControlLimitError, IntakeTopicError, UnknownCallerError } from '@tocsin/control';
import { FormatTooOldError } from '@tocsin/formats';
import { LogUnavailableError } from '@tocsin/log';
import type { Logger } from '@tocsin/system';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { CHANGE_UNAVAILABLE, UPGRADE_NEEDED } from '../triggers/trigger-problems';
import { sendProblem } from './replies';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'] as const;

/** For controllers that throw Nest's own exceptions. */
const CODES_BY_STATUS: Partial<Record<number, ProblemCode>> = {
  401: 'unauthorized',
  403: 'forbidden',
  404: 'route_not_found',
  413: 'body_too_large',
  503: 'unavailable',
};

const INTERNAL_ERROR = problemOf(
  'internal_error',
  "The request failed through a fault of the service. The cause is in the service's log.",
);

const CALLER_NOT_FOUND = problemOf(
  'caller_not_found',
  'No caller has this id. Check it, or create the caller.',
  'id',
);

/** Turns whatever is thrown into problem+json. It runs only on failure, so it costs nothing else. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, context: ArgumentsHost): void {
    const request = context.switchToHttp().getRequest<FastifyRequest>();
    const reply = context.switchToHttp().getResponse<FastifyReply>();
    const problem = request.is404 ? missingRoute(request, reply) : expectedProblem(error);
    if (problem === undefined) {
      // The route's pattern, not the URL, which could hold a secret.
      const fields = { error, method: request.method, route: request.routeOptions.url };
      this.logger.error(fields, 'A request failed unexpectedly');
    }
    if (!reply.sent) sendProblem(reply, problem ?? INTERNAL_ERROR);
  }
}

function expectedProblem(error: unknown): Problem | undefined {
  if (error instanceof ProblemError) return error.problem;
  if (error instanceof LogUnavailableError) return CHANGE_UNAVAILABLE;
  if (error instanceof FormatTooOldError) return UPGRADE_NEEDED;
  if (error instanceof UnknownCallerError) return CALLER_NOT_FOUND;
  if (error instanceof ControlLimitError) return problemOf('limit_reached', error.message);
  if (error instanceof IntakeTopicError) {
    const code = error.holder === null ? 'invalid_field' : 'topic_in_use';
    return problemOf(code, error.message, 'intakeTopics');
  }
  if (!(error instanceof HttpException)) return undefined;
  const status = error.getStatus();
  const code = CODES_BY_STATUS[status] ?? (status < 500 ? 'bad_request' : undefined);
  return code === undefined ? undefined : { ...problemOf(code, error.message), status };
}

function missingRoute({ server, url, method }: FastifyRequest, reply: FastifyReply): Problem {
  // Fastify's types leave out the null that stands for no match.
  const allowed = METHODS.filter(
    (other) => (server.findRoute({ method: other, url }) as object | null) !== null,
  ).join(', ');
  if (allowed === '') {
    const detail =
      'Nothing is served at this path. A process with the api role lists its routes at /docs.';
    return problemOf('route_not_found', detail);
  }
  void reply.header('allow', allowed);
  return problemOf('method_not_allowed', `This path does not take ${method}. It takes ${allowed}.`);
}
