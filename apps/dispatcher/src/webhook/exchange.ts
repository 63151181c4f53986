import { MAX_ERROR_LENGTH, MAX_RESPONSE_BYTES } from '@tocsin/domain';
import type { Clock, Timer } from '@tocsin/system';
import { NO_RESPONSE, PAUSE_MS, PAUSED, TOO_LATE } from '../outcomes';
import type { Attempt, SendOutcome } from '../sender';
import type { Call, Connection } from './connection';
import { decoded } from './content-encoding';
import { AddressRefused } from './dialer';
import {
  describeFault,
  describeStatus,
  faultCodeOf,
  isReset,
  isSuccess,
  localFaultOf,
  NO_NAME_SERVER_REASON,
  NO_PROXY_REASON,
  PROXY_PASSWORD_REASON,
  PROXY_WANTS_PASSWORD,
} from './failures';
import { retryAfterMs } from './retry-after';

/** The reset of an idle socket comes within a round trip. A later one is about the request. */
const MAX_STALE_RESET_MS = 1000;

/** However late an attempt reaches us, a receiver that accepts this fast has done nothing wrong. */
const MIN_CONNECT_MS = 1000;

/** Enough of a compressed body to hold its code tables and the start of its text. */
const MAX_ENCODED_BYTES = 4096;

/** One attempt on a borrowed connection, from its start to its outcome. */
export class Exchange implements Call {
  /** Whether it failed because the caller may not reach the receiver's address. */
  isRefused = false;
  private readonly startedAt: number;
  /** This and `writtenTick` are on the monotonic clock. */
  private readonly startedTick: number;
  private writtenTick: number | undefined;
  private timeout: Timer | undefined;
  private connectTimeout: Timer | undefined;
  private statusCode: number | null = null;
  private retryAfterMs: number | null = null;
  /** The start of a failure's body, as it came. */
  private body = NO_RESPONSE;
  private contentEncoding: string | undefined;
  private isOver = false;

  constructor(
    private readonly attempt: Attempt,
    private readonly request: string,
    private readonly connection: Connection,
    private readonly clock: Clock,
    private readonly done: (outcome: SendOutcome) => void,
  ) {
    this.startedAt = clock.now();
    this.startedTick = clock.monotonic();
  }

  /**
   * @param windowMs How long there was until `startBy` before the attempt waited for a connection.
   *   A receiver gets all of it to accept in, so that our own queue never costs it an attempt.
   */
  begin(windowMs: number): void {
    const { timeoutMs } = this.attempt.delivery;
    this.timeout = this.clock.after(timeoutMs, () => {
      // Timers run before sockets are read, and an answer that is already here should count.
      this.timeout = this.clock.after(0, () => this.expire(timeoutMs));
    });
    const connectMs = Math.max(windowMs, MIN_CONNECT_MS);
    if (!this.connection.isOpen && connectMs < timeoutMs) {
      this.connectTimeout = this.clock.after(connectMs, () => this.expire(connectMs));
    }
    this.connection.dispatch(this);
  }

  /** Ends it now, for a reason of ours. A status that has come still stands. */
  abandon(reason: string): void {
    if (this.isOver) return;
    this.cutOff(
      this.statusCode === null ? { type: 'NotTried', reason } : this.answered(this.statusCode),
    );
  }

  requestToWrite(): string | undefined {
    const tick = this.clock.monotonic();
    const isOutOfTime = tick - this.startedTick >= this.attempt.delivery.timeoutMs;
    if (isOutOfTime || this.clock.now() > this.attempt.startBy) this.abandon(TOO_LATE);
    if (this.isOver) return undefined;
    this.writtenTick = tick;
    this.connectTimeout?.cancel();
    return this.request;
  }

  onStatus(statusCode: number): void {
    this.statusCode = statusCode;
  }

  onHeaders(retryAfter: string | undefined, contentEncoding: string | undefined): void {
    if (this.statusCode === null || isSuccess(this.statusCode)) return;
    this.contentEncoding = contentEncoding;
    // The owner adds the wait to the attempt's start and duration, so a date is measured from no
    // later than their sum.
    const now = this.startedAt + Math.floor(this.clock.monotonic() - this.startedTick);
    this.retryAfterMs = retryAfterMs(retryAfter, now);
  }

  onBody(chunk: Buffer): void {
    const { body, statusCode } = this;
    if (statusCode === null || isSuccess(statusCode)) return;
    const limit = this.contentEncoding === undefined ? MAX_RESPONSE_BYTES : MAX_ENCODED_BYTES;
    if (body.length >= limit) return;
    this.body = Buffer.concat([body, chunk], Math.min(body.length + chunk.length, limit));
  }

  onEnd(): void {
    if (this.isOver || this.statusCode === null) return;
    const outcome = this.answered(this.statusCode);
    if (this.connection.isEncrypted) {
      // TLS takes a turn to report a write, and hands over one read's records one at a time. After
      // that turn it is known whether the request went whole, and whether more follows the answer.
      this.timeout?.cancel();
      this.timeout = this.clock.after(0, () => this.complete(outcome));
    } else {
      this.complete(outcome);
    }
  }

  onError(error: Error): void {
    if (this.isOver) return;
    const code = faultCodeOf(error);
    const localFault = localFaultOf(code);
    if (this.statusCode !== null) {
      this.cutOff(this.answered(this.statusCode));
    } else if (error instanceof AddressRefused) {
      this.isRefused = true;
      this.cutOff(this.tried(error.message));
    } else if (localFault !== undefined) {
      this.abandon(localFault);
    } else if (isReset(code) && this.wasSocketStale()) {
      // The new socket is not a reused one, so this happens once at most.
      this.connection.sever();
      this.writtenTick = undefined;
      this.connection.dispatch(this);
    } else {
      this.cutOff(this.tried(describeFault(code)));
    }
  }

  /** Whether the receiver had closed the socket as idle while the request was on its way. */
  private wasSocketStale(): boolean {
    if (!this.connection.isReused) return false;
    if (this.writtenTick === undefined) return true;
    const waitedMs = this.clock.monotonic() - this.writtenTick;
    return !this.connection.hasHeardBack && waitedMs < MAX_STALE_RESET_MS;
  }

  private expire(limitMs: number): void {
    const lateMs = this.clock.monotonic() - this.startedTick - limitMs;
    if (this.statusCode !== null) {
      this.cutOff(this.answered(this.statusCode));
    } else if (lateMs >= PAUSE_MS) {
      this.abandon(PAUSED);
    } else if (this.connection.isReachingProxy) {
      this.abandon(NO_PROXY_REASON);
    } else if (this.connection.isResolving && this.connection.dialer.areNameServersDown) {
      this.abandon(NO_NAME_SERVER_REASON);
    } else if (this.connection.isResolving) {
      this.cutOff(this.tried(`timed out: the host name was not resolved in ${limitMs / 1000} s`));
    } else {
      const missing = this.writtenTick === undefined ? 'accept the connection' : 'answer';
      this.cutOff(this.tried(`timed out: the receiver did not ${missing} in ${limitMs / 1000} s`));
    }
  }

  private answered(statusCode: number): SendOutcome {
    if (statusCode === PROXY_WANTS_PASSWORD && this.connection.mayBeAnsweredByProxy)
      return { type: 'NotTried', reason: PROXY_PASSWORD_REASON };
    return this.tried(isSuccess(statusCode) ? null : describeStatus(statusCode));
  }

  private tried(error: string | null): SendOutcome {
    return {
      type: 'Tried',
      result: {
        startedAt: this.startedAt,
        durationMs: Math.round(this.clock.monotonic() - this.startedTick),
        statusCode: this.statusCode,
        error: error?.slice(0, MAX_ERROR_LENGTH) ?? null,
        response: this.response(),
      },
      retryAfterMs: this.retryAfterMs,
    };
  }

  private response(): Buffer {
    const { body, contentEncoding } = this;
    if (contentEncoding === undefined) return body;
    // A copy, so that the rest of what was inflated can be freed.
    return Buffer.from(decoded(body, contentEncoding).subarray(0, MAX_RESPONSE_BYTES));
  }

  private complete(outcome: SendOutcome): void {
    this.stop();
    this.connection.markAnswered();
    this.done(outcome);
  }

  private cutOff(outcome: SendOutcome): void {
    this.stop();
    this.connection.sever();
    this.done(outcome);
  }

  private stop(): void {
    this.isOver = true;
    this.timeout?.cancel();
    this.connectTimeout?.cancel();
  }
}
