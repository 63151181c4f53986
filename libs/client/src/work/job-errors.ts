import { TocsinError } from '../errors';

/** Why a job's signal has aborted. */
export class JobAborted extends TocsinError {
  override readonly name = 'JobAborted';

  constructor(readonly why: 'cancelled' | 'lease lost' | 'stopping') {
    super(`The job was aborted: ${why}.`);
  }
}

/** A handler throws it to say how its job is to be retried. Any other error follows the retry policy. */
export class JobFailed extends TocsinError {
  override readonly name = 'JobFailed';

  constructor(
    message: string,
    /** `final` dead-letters it at once. */
    readonly retry: { readonly final?: boolean; readonly delaySeconds?: number } = {},
  ) {
    super(message);
  }
}
