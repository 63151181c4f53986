import type { LaneName } from '@tocsin/domain';
import { Breaker } from './breaker';

/**
 * A process's breakers. Its partitions share them, so that they see enough attempts to judge by
 * and send one probe between them. A breaker lasts for as long as a lane uses it.
 */
export class Breakers {
  private readonly inUse = new Map<string, { readonly breaker: Breaker; users: number }>();

  get openCount(): number {
    let count = 0;
    for (const { breaker } of this.inUse.values()) if (breaker.openSince !== undefined) count++;
    return count;
  }

  acquire(name: LaneName): Breaker {
    const use = this.inUse.get(keyOf(name)) ?? { breaker: new Breaker(), users: 0 };
    this.inUse.set(keyOf(name), use);
    use.users++;
    return use.breaker;
  }

  release(name: LaneName): void {
    const use = this.inUse.get(keyOf(name));
    if (use && --use.users === 0) this.inUse.delete(keyOf(name));
  }
}

const keyOf = ({ caller, destination }: LaneName): string => `${caller} ${destination}`;
