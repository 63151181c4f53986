import type { PartitionContext } from '../partition-context';
import type { Replica } from '../replica/replica';
import { readerOffset } from './reader-offset';

/** Tells when runs are being issued and no dispatcher takes them. Such a region must not claim that it can fire. */
export class DispatcherCheck {
  areStalled = false;
  private watched:
    { readonly triggerId: string; readonly since: number; readonly offset: number } | undefined;

  constructor(
    private readonly context: PartitionContext,
    private readonly replica: Replica,
    private readonly patienceMs: number,
  ) {}

  /** @param triggerId The oldest run that has been issued and not tried. */
  async look(triggerId: string | undefined): Promise<void> {
    const { clock, journal, topics } = this.context;
    if (triggerId !== this.watched?.triggerId) {
      this.areStalled = false;
      this.watched =
        triggerId === undefined
          ? undefined
          : { triggerId, since: clock.monotonic(), offset: this.replica.checkpoint.offset };
    }
    const { watched } = this;
    if (!watched || clock.monotonic() - watched.since < this.patienceMs) return;
    // A slow receiver keeps a run open too, but its dispatcher has then read past it.
    const taken = await readerOffset(this.context, topics.dispatchers, journal.partition);
    if (taken !== undefined) this.areStalled = (taken ?? 0) < watched.offset;
  }
}
