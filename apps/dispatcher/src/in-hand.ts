import { deferred, type Host, sleep, within } from '@tocsin/system';
import { notTried, SHUTTING_DOWN } from './outcomes';
import type { SendOutcome } from './sender';

/** A sender's attempts that are under way. Each is reported exactly once, even if the sender closes first. */
export class InHand {
  isClosing = false;
  private readonly reports = new Set<(outcome: SendOutcome) => void>();
  private readonly drained = deferred();

  constructor(private readonly host: Host) {}

  run(carryOut: () => Promise<SendOutcome>, done: (outcome: SendOutcome) => void): void {
    if (this.isClosing) {
      done(notTried(SHUTTING_DOWN));
      return;
    }
    const report = (outcome: SendOutcome): void => {
      if (!this.reports.delete(report)) return;
      if (this.isClosing && this.reports.size === 0) this.drained.resolve();
      done(outcome);
    };
    this.reports.add(report);
    carryOut()
      .then(report)
      .catch((error: unknown) => {
        this.host.fail(error);
        report(notTried('the attempt could not be made'));
      });
  }

  /** @param stop Makes sure that nothing more is sent. It is called before the rest are given up. */
  async close(graceMs: number, stop?: () => void): Promise<void> {
    const { clock } = this.host;
    this.isClosing = true;
    if (this.reports.size > 0) await within(clock, graceMs, this.drained.promise);
    stop?.();
    // An outcome that is already known still has a few promises to pass through.
    if (this.reports.size > 0) await sleep(clock, 0);
    for (const report of this.reports) report(notTried(SHUTTING_DOWN));
  }
}
