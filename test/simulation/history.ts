import type {
  BackfillOutcome,
  DeleteOutcome,
  Lookup,
  Outcome,
  ScheduleOutcome,
  TagOutcome,
} from '@tocsin/cluster';
import type { Attempt } from '@tocsin/dispatcher';
import type { CallerInput, ScheduleDefinition, ScheduleName, TriggerRef } from '@tocsin/domain';

/** A call as its caller saw it. A call to a process that dies has no answer. Times are true. */
export interface Call<Input, Result> {
  readonly input: Input;
  readonly sentAt: number;
  readonly process: { readonly isDead: boolean };
  answer?: {
    readonly result: Result;
    readonly at: number;
    /** The process was paused or stopping, or the log failed it, at some time during the call. */
    readonly wasHindered: boolean;
  };
}

export type WriteOutcome = Outcome | TagOutcome | ScheduleOutcome | DeleteOutcome | BackfillOutcome;
export type Write = Call<CallerInput, WriteOutcome>;
export type Read = Call<{ type: 'LookUp'; caller: string; ref: TriggerRef }, Lookup>;

/** An attempt as its receiver saw it. */
export interface Arrival extends Attempt {
  readonly startedAt: number;
  /** The sender's clock when it was given the attempt, and when it started it. */
  readonly startedAtBySender: number;
  readonly clockAtStart: number;
  /** Null if the receiver never answered. A topic that takes a record counts as 200. */
  readonly statusCode: number | null;
}

/** A lease as its worker saw it. */
export interface Holding {
  readonly triggerId: string;
  readonly lease: number;
  readonly from: number;
  /** The lease's end as the worker last heard it, or when the worker let it go. */
  until: number;
}

/** All that was seen from outside the cluster. */
export class History {
  readonly writes: Write[] = [];
  /** The call behind each input that a gateway numbered, by `ticketOf`. */
  readonly tickets = new Map<string, Write>();
  readonly reads: Read[] = [];
  /** Each schedule that was put, by a call or through the intake. */
  readonly definitions: (ScheduleName & { readonly definition: ScheduleDefinition })[] = [];
  readonly arrivals: Arrival[] = [];
  readonly holdings: Holding[] = [];
  /** Each time that a process logged that it had begun to serve a partition. */
  readonly owners: {
    readonly partition: number;
    readonly epoch: number;
    readonly name: string;
    readonly at: number;
  }[] = [];
}

export const ticketOf = (writerId: string, sequence: number): string => `${writerId} ${sequence}`;

/** Whether the caller was told that the log has it. */
export function wasLogged({ answer }: Write): boolean {
  return answer !== undefined && answer.result.type !== 'Unavailable';
}
