import type { OwnerClient } from '@tocsin/cluster';
import type { Policies, TriggerFired } from '@tocsin/domain';
import type { EventCounts } from '../event-counts';
import type { CallBudgets } from './call-budgets';
import type { Destinations } from './destinations';

/** What the owners in one process share in deciding which triggers may fire. */
export interface FiringContext {
  readonly policies: Policies;
  readonly destinations: Destinations;
  readonly budgets: CallBudgets;
  readonly owners: OwnerClient;
  /** For leases that came too late for their workers. */
  readonly handBack: (leased: readonly TriggerFired[]) => void;
  readonly failureCounts: FailureCounts;
  readonly eventCounts: EventCounts;
}

/** How often a decision has thrown since the process started, by the kind of command. */
export type FailureCounts = Record<'input' | 'timer' | 'job', number>;

export const noFailures = (): FailureCounts => ({ input: 0, timer: 0, job: 0 });
