import type { Lookup, Outcome } from '@tocsin/cluster';
import type { Attempt } from '@tocsin/dispatcher';
import type { CancelTrigger, RegisterTrigger } from '@tocsin/domain';

/** A call as its caller saw it. A call to a process that dies has no answer. Times are true. */
export interface Call<Input, Result> {
  readonly input: Input;
  readonly sentAt: number;
  answer?: {
    readonly result: Result;
    readonly at: number;
    /** The process was paused or stopping, or the log failed it, at some time during the call. */
    readonly wasHindered: boolean;
  };
}

/** An attempt as its receiver saw it. */
export interface Arrival extends Attempt {
  readonly startedAt: number;
  /** The sender's clock when it was given the attempt, and when it started it. */
  readonly startedAtBySender: number;
  readonly clockAtStart: number;
  /** Null if the receiver never answered. */
  readonly statusCode: number | null;
}

/** All that was seen from outside the cluster. */
export class History {
  readonly registers: Call<RegisterTrigger, Outcome>[] = [];
  readonly cancels: Call<CancelTrigger, Outcome>[] = [];
  readonly lookUps: Call<{ caller: string; triggerId: string }, Lookup>[] = [];
  readonly arrivals: Arrival[] = [];
  /** Each time that a process logged that it had begun to serve a partition. */
  readonly owners: {
    readonly partition: number;
    readonly epoch: number;
    readonly name: string;
    readonly at: number;
  }[] = [];
}

/** Whether the caller was given an id to keep. */
export function wasAccepted({ answer }: Call<RegisterTrigger, Outcome>): boolean {
  const type = answer?.result.type;
  return type === 'Registered' || type === 'Repeated' || type === 'Undecided';
}
