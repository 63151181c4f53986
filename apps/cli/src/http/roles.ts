import type { Answer, Gateway, InternalCalls, Question } from '@tocsin/cluster';
import type { CallerAdmin } from '@tocsin/control';
import type { Readiness } from '@tocsin/log';

export const ROLES = Symbol('Roles');

/** What the HTTP server needs from the roles that run beside it. */
export interface Roles {
  readonly control: CallerAdmin;
  readonly gateway: Gateway | undefined;
  readonly processor: { readonly readiness: Readiness } | undefined;
  readonly internalCalls: InternalCalls;
  isReady(): Promise<boolean>;
  answer(question: Question): Promise<Answer | undefined>;
}
