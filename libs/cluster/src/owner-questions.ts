import type { Rejection, Trigger, Verdict } from '@tocsin/domain';

/** All that one API instance wants from one partition's owner just now. */
export interface Question {
  readonly partition: number;
  /** The inputs that verdicts are wanted for. They all lie before `inboxOffset`. */
  readonly writerId: string;
  readonly sequences: readonly number[];
  readonly inboxOffset: number;
  readonly lookUps: readonly { readonly caller: string; readonly triggerId: string }[];
}

export interface Answer {
  readonly epoch: number;
  /** Null where an earlier owner gave the verdict. */
  readonly verdicts: readonly (Verdict | null)[];
  readonly found: readonly (Trigger | Rejection | null)[];
}

/** Puts a question to the process at an address. Undefined if no owner answers there. Never rejects. */
export type AskOwner = (address: string, question: Question) => Promise<Answer | undefined>;

/** How long a caller waits for an owner before it gets a 202 or a 503. */
export const ANSWER_WITHIN_MS = 2000;
