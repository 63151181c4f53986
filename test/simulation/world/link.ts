import { LogUnavailableError } from '@tocsin/log';
import type { ProcessClock } from './process-clock';
import type { World } from './world';

const LONGEST_TRY_MS = 2000;
const FLAKY_LOSS = 0.2;
const SLOWEST_MS = 400;

/** How many faults of each kind are acting on a machine's network. They may overlap. */
export class Network {
  cutFromLog = 0;
  cutFromPeers = 0;
  flaky = 0;
  slow = 0;
  inboxLag = 0;
}

/** One process's way to the log. */
export class Link {
  /** Counts the calls that failed, and whatever else may excuse a refused write. */
  hindrances = 0;

  constructor(
    readonly world: World,
    readonly name: string,
    readonly clock: ProcessClock,
    private readonly network: Network,
  ) {}

  get isUp(): boolean {
    return this.network.cutFromLog === 0;
  }

  /** Reads of an inbox stall, while every other call goes through. */
  get isInboxLagging(): boolean {
    return this.network.inboxLag > 0;
  }

  latencyMs(): number {
    const { world } = this;
    if (this.network.slow === 0) return world.latencyMs();
    this.hindrances++;
    return world.dice.between(0, SLOWEST_MS);
  }

  /**
   * One bounded try. A request that has left takes effect even if its process dies.
   *
   * @param onStray Told when the request went astray, and is yet to arrive.
   */
  call<Result>(effect: () => Result, onStray?: () => void): Promise<Result> {
    const { clock, world } = this;
    const { dice } = world;
    return new Promise((resolve, reject: (error: Error) => void) => {
      const giveUp = (): void => {
        clock.after(dice.between(1, dice.pick([50, LONGEST_TRY_MS])), () => {
          this.hindrances++;
          reject(new LogUnavailableError('The log did not answer'));
        });
      };
      const wasUp = this.isUp;
      world.clock.after(this.latencyMs(), () => {
        if (!wasUp || this.drops()) {
          if (dice.chance(wasUp ? 0.6 : 0.2)) onStray?.();
          giveUp();
          return;
        }
        let reply: () => void;
        try {
          const result = effect();
          reply = () => resolve(result);
        } catch (error) {
          reply = () => reject(error as Error);
        }
        if (this.drops()) {
          world.count('lost acknowledgement');
          giveUp();
          return;
        }
        clock.after(this.latencyMs(), reply);
      });
    });
  }

  private drops(): boolean {
    const isFlaky = this.network.flaky > 0;
    return (
      (isFlaky && this.world.dice.chance(FLAKY_LOSS)) || (!this.isUp && this.world.dice.chance(0.5))
    );
  }
}
