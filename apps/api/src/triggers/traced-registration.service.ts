import { Inject, Injectable, type Provider } from '@nestjs/common';
import {
  isProblem,
  type Problem,
  ProblemError,
  type RegisterResult,
  type TriggerRequest,
} from '@tocsin/contracts';
import type { Host } from '@tocsin/system';
import type { SpanAttributes, Tracer } from '@tocsin/telemetry';
import { HOST, TRACER } from '../tokens';
import { AcceptanceService } from './acceptance.service';
import { HttpIngress, type Ingress } from './ingress';
import { type RegisterAnswer, RegistrationService } from './registration.service';

interface Started {
  /** It names the span as its parent, and so the trigger's attempts do. */
  readonly request: TriggerRequest;
  readonly end: (attributes: SpanAttributes) => void;
}

/** Makes a span of each trigger that is registered. */
@Injectable()
class TracedRegistrationService extends RegistrationService {
  constructor(
    @Inject(AcceptanceService) acceptances: AcceptanceService,
    @Inject(HOST) host: Host,
    @Inject(TRACER) private readonly tracer: Tracer,
  ) {
    super(acceptances, host);
  }

  override async registerOne(
    ...[type, caller, request, ingress]: Parameters<RegistrationService['registerOne']>
  ): Promise<RegisterAnswer> {
    const span = this.start(caller, request, ingress);
    try {
      const answer = await super.registerOne(type, caller, span.request, ingress);
      span.end(ofResult(answer.result));
      return answer;
    } catch (error) {
      span.end(ofError(error));
      throw error;
    }
  }

  override async registerAll(
    caller: string,
    items: readonly (TriggerRequest | Problem)[],
    ingress: Ingress,
  ): Promise<RegisterResult[]> {
    const spans = items.map((item) => (isProblem(item) ? null : this.start(caller, item, ingress)));
    const requests = items.map((item, index) => spans[index]?.request ?? item);
    try {
      const results = await super.registerAll(caller, requests, ingress);
      for (const [index, result] of results.entries()) spans[index]?.end(ofResult(result));
      return results;
    } catch (error) {
      for (const span of spans) span?.end(ofError(error));
      throw error;
    }
  }

  private start(caller: string, request: TriggerRequest, ingress: Ingress): Started {
    const kind = ingress instanceof HttpIngress ? 'server' : 'consumer';
    const span = this.tracer.start('tocsin register', kind, request);
    return {
      request: span ? { ...request, traceparent: span.traceparent } : request,
      end: (attributes) =>
        span?.end({ 'tocsin.caller': caller, 'tocsin.queue': request.queue, ...attributes }),
    };
  }
}

/** A problem's detail is left out, since it can quote the request. */
function ofResult(result: RegisterResult): SpanAttributes {
  if ('error' in result) return { 'error.type': result.error.code };
  return { 'tocsin.trigger.id': result.triggerId, 'tocsin.fire_at': result.fireAt };
}

function ofError(error: unknown): SpanAttributes {
  return { 'error.type': error instanceof ProblemError ? error.problem.code : '_OTHER' };
}

/** Without a tracer, a register runs no tracing code at all. */
export function registrationProviders(tracer: Tracer | undefined): Provider[] {
  if (!tracer) return [RegistrationService];
  return [
    { provide: TRACER, useValue: tracer },
    { provide: RegistrationService, useClass: TracedRegistrationService },
  ];
}
