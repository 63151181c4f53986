import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { refusal } from '@tocsin/contracts';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { Authenticator, type Principal } from './authenticator';

declare module 'fastify' {
  interface FastifyRequest {
    /** Null outside `/v1`. */
    principal: Principal | null;
  }
}

/**
 * Authenticates every request to `/v1`, and keeps `/v1/admin` for the admin, so that no route can
 * forget to. It runs before the body is read: a stranger cannot make the process hold one. As a
 * Nest guard it would run after, and cost more than validation does.
 */
@Injectable()
export class Gate implements OnModuleInit {
  constructor(
    @Inject(HttpAdapterHost) private readonly adapterHost: HttpAdapterHost,
    @Inject(Authenticator) private readonly authenticator: Authenticator,
  ) {}

  onModuleInit(): void {
    const fastify = this.adapterHost.httpAdapter.getInstance<FastifyInstance>();
    fastify.decorateRequest('principal', null);
    fastify.addHook('onRequest', (request, _reply, next) => this.check(request, next));
  }

  private check(request: FastifyRequest, next: (refused?: Error) => void): void {
    // The route's pattern, since a URL can spell its path in many ways.
    const route = request.routeOptions.url ?? '';
    if (!route.startsWith('/v1/')) {
      next();
      return;
    }
    const { authorization } = request.headers;
    const known = this.authenticator.recognize(authorization);
    if (known !== undefined) {
      next(admit(request, route, known));
      return;
    }
    this.authenticator
      .investigate(authorization)
      .then((principal) => next(admit(request, route, principal)), next);
  }
}

function admit(request: FastifyRequest, route: string, principal: Principal): Error | undefined {
  if (principal.type !== 'Admin' && route.startsWith('/v1/admin/')) {
    return refusal('forbidden', 'This route needs the admin key.', 'Authorization');
  }
  request.principal = principal;
  return undefined;
}

export function principalOf({ principal }: FastifyRequest): Principal {
  if (principal === null) throw new Error('Expected an authenticated request, found another');
  return principal;
}
