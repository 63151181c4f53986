import { finished } from 'node:stream';
import { MAX_BODY_BYTES, type Problem, problemOf, REQUEST_TIMEOUT_MS } from '@tocsin/contracts';
import type { Clock } from '@tocsin/system';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { BodyBudget } from './body-budget';
import { sendProblem } from './replies';

const METHODS_WITH_BODIES = ['POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'];

/** Outside `/v1` a body is read before anyone knows whose it is, so it must be cheap to hold. */
export const MAX_OPEN_BODY_BYTES = 512 * 1024;

/** A body up to this size needs no room in the budget. Node reads that much of a socket anyway. */
const SMALL_BODY_BYTES = 64 * 1024;

/** For each large body that has room in the budget, what gives the room back. */
const rooms = new WeakMap<object, () => void>();

/** Done when a request is answered, or sooner by whoever counts its body against another limit. */
export function giveBackRoom({ raw }: Pick<FastifyRequest, 'raw'>): void {
  rooms.get(raw)?.();
  rooms.delete(raw);
}

const limitOf = ({ routeOptions }: FastifyRequest): number =>
  routeOptions.url?.startsWith('/v1/') ? MAX_BODY_BYTES : MAX_OPEN_BODY_BYTES;

const tooLarge = (limitBytes: number): Problem =>
  problemOf(
    'body_too_large',
    `The body is over the limit of ${limitBytes} bytes. Send smaller payloads, or fewer at once.`,
  );

export const TOO_SLOW = problemOf(
  'request_timeout',
  `The request did not arrive within ${REQUEST_TIMEOUT_MS / 1000} seconds. Send it again.`,
);

const NO_ROOM = problemOf(
  'rate_limited',
  `Too many large bodies are being read, and this one's turn did not come in ${REQUEST_TIMEOUT_MS / 1000} seconds. Nothing was stored. Try again, with fewer at once.`,
);

/**
 * Gives each request its body as a Buffer, or undefined if it has none. Fastify's own reader is
 * turned off: it refuses some content types, has no time limit while the server closes, and binds
 * an AsyncResource for every request, which is costly on Node 20.
 */
export function useRawBodies(fastify: FastifyInstance, clock: Clock): void {
  for (const method of METHODS_WITH_BODIES) {
    fastify.addHttpMethod(method, { hasBody: false, overrideExisting: true });
  }
  const budget = new BodyBudget();
  fastify.decorateRequest('caller', null);
  // After the `onRequest` hooks, which may refuse a request by its headers alone.
  fastify.addHook('preParsing', (request, reply, _stream, next) => {
    const { headers } = request;
    const declaredBytes = Number(headers['content-length'] ?? 0);
    if (request.is404 || (declaredBytes === 0 && headers['transfer-encoding'] === undefined)) {
      next();
      return;
    }
    const limitBytes = limitOf(request);
    if (declaredBytes > limitBytes) sendProblem(reply, tooLarge(limitBytes));
    else collect(request, reply, declaredBytes || limitBytes, { clock, budget }, next);
  });
}

function collect(
  request: FastifyRequest,
  reply: FastifyReply,
  limitBytes: number,
  { clock, budget }: { clock: Clock; budget: BodyBudget },
  next: () => void,
): void {
  const { raw } = request;
  const chunks: Buffer[] = [];
  let sizeBytes = 0;
  const timer = clock.after(REQUEST_TIMEOUT_MS, () => refuse(raw.isPaused() ? NO_ROOM : TOO_SLOW));

  function stop(): void {
    timer.cancel();
    raw.off('data', take).off('end', finish).resume();
  }

  /** The rest is read and dropped. Hanging up on a client that is still writing loses the answer. */
  function refuse(problem: Problem): void {
    stop();
    chunks.length = 0;
    sendProblem(reply, problem);
  }

  function take(chunk: Buffer): void {
    const wasSmall = sizeBytes <= SMALL_BODY_BYTES;
    sizeBytes += chunk.length;
    chunks.push(chunk);
    if (sizeBytes > limitBytes) refuse(tooLarge(limitBytes));
    else if (wasSmall && sizeBytes > SMALL_BODY_BYTES) awaitRoom();
  }

  /** The body stays in memory until it is answered, so the room is held until then. */
  function awaitRoom(): void {
    raw.pause();
    const giveBack = budget.claim(request.caller, limitBytes, () => raw.resume());
    rooms.set(raw, giveBack);
    finished(reply.raw, () => giveBackRoom(request));
  }

  function finish(): void {
    timer.cancel();
    request.body = chunks.length > 1 ? Buffer.concat(chunks, sizeBytes) : chunks[0];
    chunks.length = 0;
    next();
  }

  // An error here means that the client has gone, so there is no one to answer.
  raw.on('data', take).on('end', finish).on('error', stop);
}
