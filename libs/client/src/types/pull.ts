import type { Problem } from '../errors';
import type { Given, Schemas, With } from './schemas';

export type PullOptions = Given<Schemas['PullRequest']> & { signal?: AbortSignal };
export type NackOptions = Omit<Given<Schemas['NackRequest']>, 'receipts'>;

/** A trigger that a worker has under a lease. */
export type Job<Payload = unknown> = With<Schemas['PulledTrigger'], { payload?: Payload }>;

/** With `error`, such as `stale_receipt`, the receipt has changed nothing. */
export type ReceiptResult =
  | (Schemas['ReceiptAccepted'] & { error?: never })
  | (Partial<Record<Exclude<keyof Schemas['ReceiptAccepted'], 'httpStatus'>, never>> & {
      httpStatus: number;
      error: Problem;
    });
