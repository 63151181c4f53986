import type { AnyAnswer, AnyQuestion, Gateway, InternalCalls } from '@tocsin/cluster';
import type { CallerAdmin } from '@tocsin/control';
import type { History } from '@tocsin/history';
import type { MetricSource } from '@tocsin/telemetry';

export const ROLES = Symbol('Roles');

/** What the HTTP server needs from the roles that run beside it. */
export interface Roles {
  readonly control: CallerAdmin;
  readonly gateway: Gateway | undefined;
  readonly history: History;
  readonly metricSources: readonly (MetricSource | undefined)[];
  readonly internalCalls: InternalCalls;
  isReady(): Promise<boolean>;
  answer(question: AnyQuestion): Promise<AnyAnswer | undefined>;
}
