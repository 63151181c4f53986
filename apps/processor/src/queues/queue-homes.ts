import type { Answer, Nudge } from '@tocsin/cluster';
import type { Firing } from '../firing';
import type { PartitionContext } from '../partition-context';
import { QueueHome } from './queue-home';
import type { Standing } from './standing';

/** The busy queues whose home is one partition. A nudge is what starts one. */
export class QueueHomes {
  private readonly homes = new Map<string, QueueHome>();

  constructor(
    private readonly context: PartitionContext,
    private readonly firing: Firing,
    private readonly standing: Standing,
  ) {}

  /** Silence is what makes a partition look for the queue's next home. */
  answer(nudge: Nudge): Answer | undefined {
    if (!this.standing.isLikely) return undefined;
    this.nudge(nudge);
    return { type: 'Noted' };
  }

  private nudge({ caller, queue, from }: Nudge): void {
    const key = `${caller} ${queue}`;
    const running = this.homes.get(key);
    if (running) {
      running.nudge(from);
      return;
    }

    const home = new QueueHome(this.context, this.firing, { caller, queue }, this.standing);
    this.homes.set(key, home);
    home
      .run()
      .finally(() => this.homes.delete(key))
      .catch(this.context.fail);
  }
}
