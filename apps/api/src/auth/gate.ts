import { Inject, Injectable, type OnModuleInit, Optional } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { duplicateField, ProblemError, refusal, unknownField } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { LogFaults } from '@tocsin/log';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { callerExists } from '../catch-up';
import { Forwarding } from '../forwarding/forwarding';
import { RegionNames } from '../forwarding/region-names';
import type { ApiParts, ApiRequest, Query } from '../http/api-request';
import { expectEveryRouteServed } from '../http/serves';
import { CONTROL } from '../tokens';
import { Authenticator, type Principal } from './authenticator';
import { type RouteRules, rulesOf } from './route-rules';

declare module 'fastify' {
  interface FastifyRequest {
    /** The key's caller, or the one that the admin acts as. Null if there is neither. */
    caller: string | null;
  }
}

type Next = (refused?: Error) => void;

/**
 * Holds every request to the access and the query parameters that the route table gives its route,
 * so that no controller can forget to. It runs before the body is read: a stranger cannot make the
 * process hold one. As a Nest guard it would run after, and cost more than validation does.
 */
@Injectable()
export class Gate implements OnModuleInit {
  constructor(
    @Inject(HttpAdapterHost) private readonly adapterHost: HttpAdapterHost,
    @Inject(Authenticator) private readonly authenticator: Authenticator,
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(LogFaults) private readonly faults: LogFaults,
    @Inject(RegionNames) private readonly regions: RegionNames,
    @Optional() @Inject(Forwarding) private readonly forwarding?: Forwarding,
  ) {}

  onModuleInit(): void {
    const fastify = this.adapterHost.httpAdapter.getInstance<FastifyInstance>();
    expectEveryRouteServed(fastify);
    fastify.addHook<ApiParts>('onRequest', (request, _reply, next) => this.check(request, next));
    this.forwarding?.addHooks(fastify);
  }

  /** A caller's known key, which nearly every request has, passes without a promise. */
  private check(request: ApiRequest, next: Next): void {
    const rules = rulesOf(request);
    if (rules.access === 'anyone') {
      next();
      return;
    }
    const { authorization } = request.headers;
    const passedOn = this.forwarding?.authenticate(request);
    const known = passedOn ? undefined : this.authenticator.recognize(authorization);
    if (known !== undefined) {
      this.admit(request, rules, known, next);
      return;
    }
    (passedOn ?? this.authenticator.investigate(authorization)).then(
      (principal) => this.admit(request, rules, principal, next),
      next,
    );
  }

  private admit(request: ApiRequest, rules: RouteRules, principal: Principal, next: Next): void {
    const { query } = request;
    const refused = faultOf(query, rules, principal) ?? this.refusalOfRegion(query);
    if (refused !== undefined) {
      next(refused);
      return;
    }
    const region = query.region?.toString();
    // A route's own parser would refuse it as unknown.
    if (region !== undefined) delete query.region;
    if (principal.type === 'Caller') request.caller = principal.caller;
    const mayLeave = this.forwarding?.takeCharge(request, rules, principal, region, (later) =>
      this.admitHere(request, rules, principal, later),
    );
    if (mayLeave) next();
    else this.admitHere(request, rules, principal, next);
  }

  private refusalOfRegion({ region }: Query): Error | undefined {
    if (region === undefined) return undefined;
    if (Array.isArray(region)) return duplicateField(['region']);
    const problem = this.regions.problemIfUnknown(region);
    return problem && new ProblemError(problem);
  }

  /** The checks that rest on this cluster's log and callers, which another region does not share. */
  private admitHere(
    request: ApiRequest,
    rules: RouteRules,
    principal: Principal,
    next: Next,
  ): void {
    const refused = this.refusalOfWrite(request);
    if (refused !== undefined) {
      next(refused);
    } else if (principal.type === 'Admin' && rules.access === 'caller') {
      this.actAsNamedCaller(request).then(() => next(), next);
    } else {
      next();
    }
  }

  /** What is written to a log that needs an operator may be lost, so it is not acknowledged. */
  private refusalOfWrite({ method }: ApiRequest): Error | undefined {
    const { first } = this.faults;
    if (first === undefined || method === 'GET' || method === 'HEAD') return undefined;
    return refusal(
      'unavailable',
      `Nothing was stored, since the service needs its operator. ${first}`,
    );
  }

  private async actAsNamedCaller(request: ApiRequest): Promise<void> {
    const { caller } = request.query;
    if (typeof caller !== 'string') {
      const detail =
        'The admin key has no triggers, schedules or queues of its own. Add ?caller= with a caller id.';
      throw refusal('missing_field', detail, 'caller');
    }
    if (!(await callerExists(this.control, caller))) {
      throw refusal('caller_not_found', 'No caller has this id. Check ?caller=.', 'caller');
    }
    request.caller = caller;
  }
}

function faultOf(query: Query, rules: RouteRules, principal: Principal): Error | undefined {
  if (rules.access === 'admin' && principal.type !== 'Admin') {
    return refusal('forbidden', 'This route needs the admin key.', 'Authorization');
  }
  // A parameter that was ignored would look to the caller as if it had worked.
  for (const name in query) {
    if (!rules.queryNames.includes(name)) return unknownField([name], rules.queryNames);
  }
  const named = query.caller;
  if (Array.isArray(named)) return duplicateField(['caller']);
  if (named === undefined || principal.type === 'Admin' || named === principal.caller) {
    return undefined;
  }
  const detail = 'Only the admin key may act as another caller. Leave out ?caller=.';
  return refusal('forbidden', detail, 'caller');
}

/** The caller whose things the request may touch, on a route whose access is `caller`. */
export function callerOf({ caller }: FastifyRequest): string {
  if (caller === null) throw new Error('Expected a request that acts as a caller, found another');
  return caller;
}
