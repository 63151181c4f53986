import type { OwnerLine } from '@tocsin/cluster';
import type { Policies } from '@tocsin/domain';
import type { Breakers } from './lanes/breakers';

/** What the owners in one process share in deciding whose turn it is to fire. */
export interface Firing {
  readonly policies: Policies;
  readonly breakers: Breakers;
  readonly owners: OwnerLine;
}
