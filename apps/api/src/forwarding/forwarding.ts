import {
  REGION_HEADER,
  regionOfBatch,
  regionOfTrigger,
  type Route,
  ROUTES,
} from '@tocsin/contracts';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Principal } from '../auth/authenticator';
import type { RouteRules } from '../auth/route-rules';
import type { ApiParts, ApiRequest } from '../http/api-request';
import { PASSED_ON_HEADER } from './call-signature';
import { type IncomingCall, type IncomingCalls, refusalOfBody } from './incoming-calls';
import type { OutgoingCalls } from './outgoing-calls';

type Next = (refused?: Error) => void;
type RegionReader = (body: Buffer | undefined) => string | undefined;

/** What is left to do about regions once a request's body has been read. */
type Pending =
  | ({ readonly type: 'CheckBody' } & IncomingCall)
  | {
      readonly type: 'ChooseRegion';
      readonly principal: Principal;
      readonly regionOf: RegionReader;
      readonly admitHere: (next: Next) => void;
    };

declare module 'fastify' {
  interface FastifyRequest {
    /** Only a region's requests have it. */
    forwarding?: Pending | null;
  }
}

const REGION_READERS = new Map<Route | undefined, RegionReader>([
  [ROUTES.registerTrigger, regionOfTrigger],
  [ROUTES.putTriggerByKey, regionOfTrigger],
  [ROUTES.registerBatch, regionOfBatch],
]);

/** Decides which region carries out a request. A cluster that is no region has none of this. */
export class Forwarding {
  constructor(
    private readonly name: string,
    private readonly incoming: IncomingCalls,
    private readonly outgoing: OutgoingCalls,
  ) {}

  addHooks(fastify: FastifyInstance): void {
    fastify.decorateRequest('forwarding', null);
    // After the body is read, and before the request waits for its turn in this cluster.
    fastify.addHook<ApiParts>('preValidation', (request, reply, next) => {
      this.onBody(request, reply, next);
    });
    fastify.addHook('onSend', (_request, reply, _payload, next) => {
      if (!reply.hasHeader(REGION_HEADER)) void reply.header(REGION_HEADER, this.name);
      next();
    });
    fastify.addHook('preClose', (done) => {
      this.outgoing.endPulls();
      done();
    });
    fastify.addHook('onClose', () => this.outgoing.close());
  }

  /** Whose the request is, if another region has passed it on. */
  authenticate(request: ApiRequest): Promise<Principal> | undefined {
    const header = request.headers[PASSED_ON_HEADER];
    if (header === undefined) return undefined;
    return this.incoming.accept(request, header.toString()).then((call) => {
      request.forwarding = { type: 'CheckBody', ...call };
      return call.principal;
    });
  }

  /**
   * Takes charge of a request that may be for another region, and says whether it did. One that
   * has been passed on already is never taken.
   *
   * @param asked The request's `?region=`, which counts for more than its body.
   * @param admitHere Called if the request turns out to be for this region.
   */
  takeCharge(
    request: ApiRequest,
    { route }: RouteRules,
    principal: Principal,
    asked: string | undefined,
    admitHere: (next: Next) => void,
  ): boolean {
    if (request.forwarding || asked === this.name) return false;
    const regionOf = asked === undefined ? REGION_READERS.get(route) : () => asked;
    if (regionOf === undefined) return false;
    request.forwarding = { type: 'ChooseRegion', principal, regionOf, admitHere };
    return true;
  }

  private onBody(request: ApiRequest, reply: FastifyReply, next: Next): void {
    const pending = request.forwarding;
    if (pending?.type !== 'ChooseRegion') {
      next(pending ? refusalOfBody(request, pending) : undefined);
      return;
    }
    const peer = this.outgoing.peer(pending.regionOf(request.body));
    if (peer) this.outgoing.passOn(peer, pending.principal, request, reply).catch(next);
    else pending.admitHere(next);
  }
}
