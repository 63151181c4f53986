import { MAX_ERROR_LENGTH } from '@tocsin/domain';
import type { SendOutcome } from './sender';

export const NO_RESPONSE = Buffer.alloc(0);

/** Why an attempt of any kind is handed back. */
export const TOO_LATE = 'too little of the lease was left';
export const SHUTTING_DOWN = 'the dispatcher is shutting down';
export const UNKNOWN_CALLER = 'the caller is not known here';
export const SETTINGS_UNREAD = "the caller's latest settings could not be read";
export const SETTINGS_CHANGED = "the caller's settings have changed";
export const SEALED_HEADER = 'a header is sealed with a key that is not known here';

export const notTried = (reason: string): SendOutcome => ({ type: 'NotTried', reason });

/** A spent attempt that got no response. */
export function failure(startedAt: number, words: string, durationMs = 0): SendOutcome {
  const error = words.slice(0, MAX_ERROR_LENGTH);
  return {
    type: 'Tried',
    result: { startedAt, durationMs, statusCode: null, error, response: NO_RESPONSE },
    retryAfterMs: null,
  };
}

/** A timer this late means that the process was not running, so the receiver is not to blame. */
export const PAUSE_MS = 1000;
export const PAUSED = 'this process was paused during the attempt';
