import type { Clock, Timer } from '@tocsin/system';
import type { World } from './world';

/** A loop that never waits would hang the simulator, which has no thread to stop it from. */
const MAX_READINGS_PER_INSTANT = 200_000;

/**
 * One process's view of time. Whatever wakes a process, a reply included, comes through here, so
 * holding back the callbacks pauses the process, and dropping them kills it.
 */
export class ProcessClock implements Clock {
  private state: 'running' | 'paused' | 'dead' = 'running';
  private readonly held: (() => void)[] = [];
  private readonly startedAt: number;
  private lastReadAt = -1;
  private readings = 0;

  constructor(
    private readonly world: World,
    private readonly skewMs: () => number,
  ) {
    this.startedAt = world.clock.monotonic();
  }

  get isRunning(): boolean {
    return this.state === 'running';
  }

  get isDead(): boolean {
    return this.state === 'dead';
  }

  now(): number {
    return this.world.clock.now() + this.skewMs();
  }

  monotonic(): number {
    const at = this.world.clock.monotonic();
    this.readings = at === this.lastReadAt ? this.readings + 1 : 0;
    this.lastReadAt = at;
    if (this.readings > MAX_READINGS_PER_INSTANT) {
      this.readings = 0;
      throw new Error('Expected the process to wait for something, but it spins');
    }
    return at - this.startedAt;
  }

  after(delayMs: number, callback: () => void): Timer {
    let isCancelled = false;
    const run = (): void => {
      if (isCancelled) return;
      if (this.state === 'running') callback();
      else if (this.state === 'paused') this.held.push(run);
    };
    const timer = this.world.clock.after(delayMs, run);
    return {
      cancel() {
        isCancelled = true;
        timer.cancel();
      },
    };
  }

  pause(): void {
    if (this.state === 'running') this.state = 'paused';
  }

  /** Overdue timers and waiting replies come in no particular order. */
  resume(): void {
    if (this.state !== 'paused') return;
    this.state = 'running';
    const { clock, dice } = this.world;
    for (const run of this.held.splice(0)) clock.after(dice.between(0, 2), run);
  }

  kill(): void {
    this.state = 'dead';
  }
}
