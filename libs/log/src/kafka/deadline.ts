import type { Clock } from '@tocsin/system';

import { LogUnavailableError } from '../errors';

/** The longest that a call on the log may take, with all its queueing and look-ups. */
export const CALL_LIMIT_MS = 5000;

/** The longest that one request may take, with connecting. Then its connection is given up. */
export const REQUEST_LIMIT_MS = 4000;

/** Lets queues drop a request whose caller has already been told that it failed. */
export interface Deadline {
  readonly passed: boolean;
}

/** @param action What is asked, to follow "Kafka did not". */
export function withDeadline<Result>(
  clock: Clock,
  action: string,
  work: (deadline: Deadline) => Promise<Result>,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const deadline = { passed: false };
    const timer = clock.after(CALL_LIMIT_MS, () => {
      deadline.passed = true;
      reject(new LogUnavailableError(`Kafka did not ${action} within ${CALL_LIMIT_MS} ms`));
    });
    work(deadline)
      .finally(() => timer.cancel())
      .then(resolve, reject);
  });
}
