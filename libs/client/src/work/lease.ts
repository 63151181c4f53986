import type { Job } from '../types/pull';
import { JobAborted } from './job-errors';

/** A job that a worker has, from its pull until its report has been taken. */
export class Lease {
  isLost = false;
  private controller: AbortController | undefined;
  private reason: JobAborted | undefined;

  /** @param lastsUntil By `performance.now()`, since this host's clock may differ from Tocsin's. */
  constructor(
    readonly job: Job,
    public lastsUntil: number,
  ) {}

  /** It is made only if the handler asks, since it costs more than the rest of a short job. */
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.reason) this.controller.abort(this.reason);
    return this.controller.signal;
  }

  get abortedFor(): JobAborted['why'] | undefined {
    return this.reason?.why;
  }

  abort(why: JobAborted['why']): void {
    if (why === 'lease lost') this.isLost = true;
    this.reason ??= new JobAborted(why);
    this.controller?.abort(this.reason);
  }
}
