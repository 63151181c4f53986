import { setImmediate as nextTurn } from 'node:timers/promises';
import { ApiError, ConnectionError, errorOf, RateLimitedError, UnavailableError } from '../errors';
import { backOff } from '../transport';
import type { ReceiptResult } from '../types/pull';
import type { Lease } from './lease';

export const MAX_RECEIPTS = 1000;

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

/** Sends the acks of one turn of the event loop in one call. */
export class Acks {
  private open: { readonly leases: Lease[]; readonly sent: Promise<void> } | undefined;

  constructor(
    private readonly send: Send,
    private readonly onError: (error: unknown) => void,
  ) {}

  add(lease: Lease): Promise<void> {
    if (!this.open || this.open.leases.length === MAX_RECEIPTS) {
      const leases: Lease[] = [];
      const sent = nextTurn().then(() => {
        if (this.open?.leases === leases) this.open = undefined;
        return report(leases, this.send, this.onError);
      });
      this.open = { leases, sent };
    }
    this.open.leases.push(lease);
    return this.open.sent;
  }
}
