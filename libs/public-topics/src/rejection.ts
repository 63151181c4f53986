import type { Problem } from '@tocsin/contracts';

/** A record of an intake topic that had no effect. Its value is left out: it may hold secrets. */
export interface RefusedRecord {
  readonly topic: string;
  readonly partition: number;
  readonly offset: number;
  /** The record's append time, or when an owner refused it. A repeat must state the same. */
  readonly at: number;
  readonly problem: Problem;
  /* As far as the record could be read. */
  readonly caller?: string | null | undefined;
  readonly triggerId?: string | null | undefined;
  readonly key?: string | null | undefined;
}
