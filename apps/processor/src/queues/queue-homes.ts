import type { Nudge } from '@tocsin/cluster';
import type { Firing } from '../firing';
import type { PartitionContext } from '../partition-context';
import { QueueHome } from './queue-home';

/** The busy queues whose home is one partition. A nudge is what starts one. */
export class QueueHomes {
  private readonly homes = new Map<string, QueueHome>();

  /** `currentEpoch` is undefined while the owner cannot be sure that it still is one. */
  constructor(
    private readonly context: PartitionContext,
    private readonly firing: Firing,
    private readonly currentEpoch: () => number | undefined,
  ) {}

  nudge({ caller, queue, from }: Nudge): void {
    const key = `${caller} ${queue}`;
    const running = this.homes.get(key);
    if (running) return running.nudge(from);

    const home = new QueueHome(this.context, this.firing, { caller, queue }, this.currentEpoch);
    this.homes.set(key, home);
    home
      .run()
      .finally(() => this.homes.delete(key))
      .catch(this.context.fail);
  }
}
