import type { AttemptResult, CertificateSecret, Delivery, Header, Target } from '@tocsin/domain';

/** It is in the clear. */
export interface Proof {
  readonly headers: readonly Header[];
  /** The same object for as long as the credential is unchanged. */
  readonly certificate?: CertificateSecret;
  /** False once the credential has been changed or deleted. */
  readonly isCurrent: () => boolean;
}

export interface Attempt<To extends Target = Target> {
  readonly triggerId: string;
  readonly caller: string;
  /** The caller's own name for the trigger. */
  readonly key: string | null;
  /** Counts from 1. */
  readonly attempt: number;
  /** What the receiver is told: a run's slot, or any other trigger's `fireAt`. */
  readonly scheduledAt: number;
  readonly scheduleName: string | null;
  readonly traceparent: string | null;
  readonly tracestate: string | null;
  readonly delivery: Omit<Delivery, 'target'> & { readonly target: To };
  /** No request may start after this moment, since it could outlast its lease. */
  readonly startBy: number;
  /** What a webhook's credential came to. */
  readonly proof?: Proof;
}

export type SendOutcome =
  | { readonly type: 'Tried'; readonly result: AttemptResult; readonly retryAfterMs: number | null }
  /** The receiver had no fair chance, through a fault of ours. No attempt is spent. */
  | { readonly type: 'NotTried'; readonly reason: string };

export interface Sender<To extends Target = Target> {
  /** Calls `done` exactly once. No request for the attempt starts after that. */
  send(attempt: Attempt<To>, done: (outcome: SendOutcome) => void): void;
  /**
   * Gives up what has not started, lets what has started finish for up to `graceMs`, and then gives
   * that up too. Resolves once every `done` has been called.
   */
  close(graceMs: number): Promise<void>;
}
