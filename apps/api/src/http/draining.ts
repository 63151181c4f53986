import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { REQUEST_TIMEOUT_MS } from '@tocsin/contracts';
import type { Clock } from '@tocsin/system';
import type { FastifyInstance } from 'fastify';

/** Time for the slowest upload and then its answer. Only a client that does not read needs more. */
export const DRAIN_LIMIT_MS = REQUEST_TIMEOUT_MS + 10_000;

/**
 * Makes `close()` wait for requests under way and for nothing else. Node alone would also wait for
 * a socket that has not sent a request yet, and for one that falls idle after closing has begun.
 */
export function drainOnClose(fastify: FastifyInstance, clock: Clock): void {
  const { server } = fastify;
  const openResponses = new Map<Socket, ServerResponse | undefined>();
  server.on('connection', (socket) => {
    openResponses.set(socket, undefined);
    socket.once('close', () => openResponses.delete(socket));
  });
  server.on('request', ({ socket }, response) => {
    openResponses.set(socket, response);
    // A response holds on to its request's body, which an idle socket must not keep in memory.
    response.on('finish', () => {
      if (openResponses.get(socket) === response) openResponses.set(socket, undefined);
    });
  });

  fastify.addHook('preClose', (done) => {
    for (const [socket, response] of openResponses) closeAfter(socket, response);
    if (server.listening) {
      const limit = clock.after(DRAIN_LIMIT_MS, () => server.closeAllConnections());
      server.once('close', () => limit.cancel());
    }
    done();
  });
}

function closeAfter(socket: Socket, response: ServerResponse | undefined): void {
  if (response === undefined) socket.destroy();
  else if (response.headersSent) response.once('finish', () => socket.destroySoon());
  else response.setHeader('connection', 'close');
}
