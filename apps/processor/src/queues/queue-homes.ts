import type { Answer, Nudge, PullRequest } from '@tocsin/cluster';
import { hasLimits } from '@tocsin/domain';
import type { FiringContext } from '../lanes/firing-context';
import type { PartitionContext } from '../partition-context';
import { QueueHome } from './queue-home';
import type { OwnershipCheck } from './ownership-check';

/** The busy queues whose home is one partition. A pull starts one, and so does a nudge if it has limits. */
export class QueueHomes {
  private readonly homes = new Map<string, QueueHome>();

  constructor(
    private readonly context: PartitionContext,
    private readonly firing: FiringContext,
    private readonly ownership: OwnershipCheck,
  ) {}

  /** An owner that may be deposed gives no answer, which makes the asker look for the next home. */
  async answer(question: Nudge | PullRequest): Promise<Answer | undefined> {
    if (!this.ownership.isLikely || this.context.signal.aborted) return undefined;
    const { caller, queue } = question;
    const key = `${caller} ${queue}`;
    const running = this.homes.get(key);
    if (question.type === 'PullRequest')
      return (running ?? this.start(key, question)).pull(question);

    if (running) running.nudge(question.from);
    else if (hasLimits(this.firing.policies.queue(caller, queue))) this.start(key, question);
    return { type: 'Noted' };
  }

  pulledQueuesOf(caller: string): string[] {
    return [...this.homes.values()]
      .filter(({ name, isPulled }) => name.caller === caller && isPulled)
      .map(({ name }) => name.queue);
  }

  private start(key: string, { caller, queue }: Nudge | PullRequest): QueueHome {
    const home = new QueueHome(this.context, this.firing, { caller, queue }, this.ownership);
    this.homes.set(key, home);
    home.run(() => this.homes.delete(key)).catch(this.context.fail);
    return home;
  }
}
