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
  const latestResponses = new Map<Socket, ServerResponse | undefined>();
  server.on('connection', (socket) => {
    latestResponses.set(socket, undefined);
    socket.once('close', () => latestResponses.delete(socket));
  });
  server.on('request', ({ socket }, response) => latestResponses.set(socket, response));

  fastify.addHook('preClose', (done) => {
    for (const [socket, response] of latestResponses) closeAfter(socket, response);
    if (server.listening) {
      const limit = clock.after(DRAIN_LIMIT_MS, () => server.closeAllConnections());
      server.once('close', () => limit.cancel());
    }
    done();
  });
}

function closeAfter(socket: Socket, response: ServerResponse | undefined): void {
  if (response === undefined || response.writableFinished) socket.destroy();
  else if (response.headersSent) response.once('finish', () => socket.destroySoon());
  else response.setHeader('connection', 'close');
}
