export interface Job {
  readonly id: string;
  /** Unique among unfinished jobs, and enough to cancel one. */
  readonly key?: string;
  readonly dueAt: number;
  readonly payload: unknown;
  /** Its handler does nothing, where it would send a webhook. */
  readonly isEmpty?: boolean;
}

/** A peer, as its own library would be used by someone who has tuned it. */
export interface Queue {
  add(job: Job): Promise<unknown>;
  addAll(jobs: Job[]): Promise<unknown>;
  cancel(key: string): Promise<unknown>;
}

/** Starts its worker too. */
export type OpenQueue = (serverUrl: string, work: (job: Job) => Promise<void>) => Promise<Queue>;
