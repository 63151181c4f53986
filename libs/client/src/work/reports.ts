import { ApiError, ConnectionError, errorOf, RateLimitedError, UnavailableError } from '../errors';
import { backOff } from '../transport';
import type { ReceiptResult } from '../types/pull';
import type { Lease } from './lease';

export const MAX_RECEIPTS = 1000;
const BETWEEN_ACKS_MS = 20;

type Send = (receipts: string[]) => Promise<ReceiptResult[]>;

export const mayPass = (error: unknown): boolean =>
  [ConnectionError, RateLimitedError, UnavailableError].some((kind) => error instanceof kind);

/** Repeats a report for as long as its leases last. It never rejects. */
export async function report(
  leases: readonly Lease[],
  send: Send,
  onError: (error: unknown) => void,
): Promise<void> {
  for (let left = leases, retries = 0; left.length > 0; retries++) {
    if (retries > 0) await backOff(retries - 1);
    try {
      const results = await send(left.map(({ job }) => job.receipt));
      left = left.filter((_, index) => {
        const problem = results[index]?.error;
        if (problem && problem.status !== 503) onError(errorOf(problem));
        return problem?.status === 503;
      });
    } catch (error) {
      onError(error);
      if (error instanceof ApiError && !mayPass(error)) return;
    }
    left = left.filter(({ isLost }) => !isLost);
  }
}

/** Sends acks in batches, since a call costs Tocsin as much as tens of receipts. */
export class Acks {
  private leases: Lease[] = [];
  private reported: (() => void)[] = [];
  private timer: NodeJS.Timeout | undefined;
  private sentAt = -Infinity;

  /** @param batchSize This many are sent without a wait. */
  constructor(
    private readonly send: Send,
    private readonly batchSize: number,
    private readonly onError: (error: unknown) => void,
  ) {}

  add(lease: Lease): Promise<void> {
    const count = this.leases.push(lease);
    const done = new Promise<void>((resolve) => this.reported.push(resolve));
    if (count === MAX_RECEIPTS) this.flush();
    else if (count === this.batchSize) setImmediate(this.flush);
    else
      this.timer ??= setTimeout(
        this.flush,
        Math.max(0, this.sentAt + BETWEEN_ACKS_MS - performance.now()),
      );
    return done;
  }

  private readonly flush = (): void => {
    const { leases, reported } = this;
    clearTimeout(this.timer);
    [this.leases, this.reported, this.timer, this.sentAt] = [[], [], undefined, performance.now()];
    void report(leases, this.send, this.onError).then(() =>
      reported.forEach((resolve) => resolve()),
    );
  };
}
