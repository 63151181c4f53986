import type { CallerSettings } from '@tocsin/domain';

/** What a dispatcher needs to know about callers, as far as this process has heard. */
export interface CallerBook {
  caller(caller: string): CallerSettings | undefined;
  /** Each signs a request: two of them during a rotation. */
  signingSecrets(caller: string): readonly string[];
  /** A header's value in the clear, or undefined if this process has no key that opens it. */
  openHeader(caller: string, sealed: string): string | undefined;
  /** Hears of every change made before the call. False if the log did not answer in time. */
  catchUp(): Promise<boolean>;
}
