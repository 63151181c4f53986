import type { Gateway, ProcessDirectory, RegionCalls } from '@tocsin/cluster';
import type { CallerAdmin } from '@tocsin/control';
import type { History } from '@tocsin/history';
import type { Tracer } from '@tocsin/telemetry';
import type { QuestionRouter } from '../service/question-router';
import type { RolloutGate } from '../service/rollout-gate';
import type { WorkerHealth } from '../workers/worker-health';

export const ROLES = Symbol('Roles');

/** What the HTTP server needs from the roles that run beside it. */
export interface Roles {
  readonly control: CallerAdmin;
  readonly gateway: Gateway | undefined;
  readonly history: History;
  readonly processes: ProcessDirectory;
  readonly questionRouter: Pick<QuestionRouter, 'serve'>;
  readonly rolloutGate: Pick<RolloutGate, 'whyClosed'>;
  readonly tracer: Tracer | undefined;
  readonly regionCalls: RegionCalls | undefined;
  readonly workerHealth: WorkerHealth;
  /** Undefined if it is ready. */
  whyNotReady(): Promise<string | undefined>;
  metrics(): Promise<string>;
}
