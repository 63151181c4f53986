import { type Access, queryNamesOf, registers, type Route, ROUTES } from '@tocsin/contracts';
import type { FastifyRequest } from 'fastify';
import { patternOf } from '../http/serves';

export interface RouteRules {
  /** Left out for what is no part of the API. */
  readonly route?: Route;
  readonly access: Access;
  readonly queryNames: readonly string[];
  readonly registers: boolean;
}

/** For what the process serves beside the API, such as its health and its dashboard. */
const OPEN: RouteRules = { access: 'anyone', queryNames: [], registers: false };

/** By pattern and then by method, so that a look-up builds no key. */
const RULES = new Map<string, Record<string, RouteRules>>();
for (const route of Object.values<Route>(ROUTES)) {
  const pattern = patternOf(route);
  const rules = {
    route,
    access: route.access,
    queryNames: queryNamesOf(route),
    registers: registers(route),
  };
  RULES.set(pattern, { ...RULES.get(pattern), [route.method]: rules });
}

/** It throws for a route under `/v1` that the table lacks, which is therefore never served. */
export function rulesOf({ method, routeOptions }: FastifyRequest): RouteRules {
  // The route's pattern, since a URL can spell its path in many ways.
  const pattern = routeOptions.url ?? '';
  const rules = RULES.get(pattern)?.[method === 'HEAD' ? 'GET' : method];
  if (rules !== undefined) return rules;
  if (!pattern.startsWith('/v1/')) return OPEN;
  throw new Error(`Expected ${method} ${pattern} in the route table, found no such entry`);
}
