import { maxHeaderSize } from 'node:http';
import type { DynamicModule, Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { REQUEST_TIMEOUT_MS } from '@tocsin/contracts';
import type { Host } from '@tocsin/system';
import type { FastifyInstance } from 'fastify';
import { drainOnClose } from './draining';
import { nestLogger } from './nest-logger';
import { ProblemFilter } from './problem.filter';
import { answerBadUrl, answerClientError, answerExpectation } from './protocol-errors';
import { useRawBodies } from './raw-body';

const TIMEOUT_CHECK_INTERVAL_MS = 1000;

/**
 * The HTTP server of a process with any mix of roles: ready for `listen` or `inject`. Controllers
 * get bodies as raw Buffers, and may throw a `ProblemError`.
 */
export async function createHttpApp(
  rootModule: Type | DynamicModule,
  host: Host,
): Promise<NestFastifyApplication> {
  const adapter = new FastifyAdapter({
    // Nest middleware is not used, and its engine would run for every request.
    skipMiddie: true,
    http: {
      headersTimeout: REQUEST_TIMEOUT_MS,
      connectionsCheckingInterval: TIMEOUT_CHECK_INTERVAL_MS,
      // No route depends on the host, and Node's own refusal is not problem+json.
      requireHostHeader: false,
    },
    // Headers and body each have their own limit. This ends a refused body that never stops.
    requestTimeout: 2 * REQUEST_TIMEOUT_MS + TIMEOUT_CHECK_INTERVAL_MS,
    return503OnClosing: false,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: maxHeaderSize },
    frameworkErrors: answerBadUrl,
    clientErrorHandler: answerClientError,
  });
  const fastify = adapter.getInstance<FastifyInstance>();
  fastify.server.on('checkExpectation', answerExpectation);
  useRawBodies(fastify, host.clock);
  drainOnClose(fastify, host.clock);

  // eslint-disable-next-line @typescript-eslint/no-unsafe-class-instance-assignment -- Nest declares its plain options as a class.
  const app = await NestFactory.create<NestFastifyApplication>(rootModule, adapter, {
    logger: nestLogger(host.logger),
    bodyParser: false,
    abortOnError: false,
  });
  app.useGlobalFilters(new ProblemFilter(host.logger));
  await app.init();
  await fastify.ready();
  return app;
}
