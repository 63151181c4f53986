import { setTimeout as delay } from 'node:timers/promises';
import type { Callers } from './callers';
import { Dice } from './dice';
import type { Story } from './history';
import type { Plan } from './plan';
import type { Recorder } from './recorder';

export const MAX_TRIGGERS = 3_000_000;

const TICK_MS = 100;
const MAX_BATCH = 1000;
/** What an outage refused is made up for afterwards, at up to this many times the rate. */
const CATCH_UP_FACTOR = 2;
const YEAR_MS = 365 * 24 * 60 * 60 * 1000;

const SHARES = { keyed: 0.01, cancelled: 0.02, flaky: 0.01, doomed: 0.002, distant: 0.001 };
const FLAKY_FAILURES = 7;
const DOOMED_ATTEMPTS = 3;
/** A cancel is sent this close to the due time, mostly before it. */
const CANCEL_OFFSET_MS = [-300, 50] as const;

/** Open-loop load: it goes by the clock, and does not slow down when the answers do. */
export class Load {
  private readonly dice: Dice;
  private readonly underWay = new Set<Promise<void>>();
  private ticker: NodeJS.Timeout | undefined;
  private refused = 0;

  constructor(
    private readonly plan: Plan,
    private readonly recorder: Recorder,
    private readonly callers: Callers,
    private readonly pulledShare = 0,
  ) {
    this.dice = new Dice(plan.seed, 'load');
  }

  start(): void {
    const startedAt = performance.now();
    const perMs = this.plan.ratePerSecond / 1000;
    const most = Math.min(MAX_BATCH, Math.ceil(perMs * TICK_MS * CATCH_UP_FACTOR));
    this.ticker = setInterval(() => {
      const begun = this.recorder.stories.length;
      const owed = Math.floor(perMs * (performance.now() - startedAt)) - begun + this.refused;
      this.offer(Math.min(owed, most, MAX_TRIGGERS - begun));
    }, TICK_MS);
  }

  /** Resolves once every call has been answered or given up. */
  async stop(): Promise<void> {
    clearInterval(this.ticker);
    while (this.underWay.size > 0) await Promise.all(this.underWay);
  }

  private offer(count: number): void {
    const batch: Story[] = [];
    for (let made = 0; made < count; made++) {
      const story = this.newStory();
      if (this.dice.chance(SHARES.keyed)) this.follow([story], this.callers.registerKeyed(story));
      else batch.push(story);
    }
    if (batch.length > 0) this.follow(batch, this.callers.registerBatch(batch));
  }

  /** No trigger has an attempt to spare, so one that Tocsin wastes shows as a dead letter. */
  private newStory(): Story {
    const { dice, plan, recorder } = this;
    const fireAt = Date.now() + dice.between(0, plan.timing.longestDelayMs);
    const isPulled = dice.chance(this.pulledShare);
    if (dice.chance(SHARES.flaky)) {
      return recorder.begin({
        isPulled,
        fireAt,
        failures: FLAKY_FAILURES,
        maxAttempts: FLAKY_FAILURES + 1,
      });
    }
    if (dice.chance(SHARES.doomed)) {
      return recorder.begin({
        isPulled,
        fireAt,
        failures: DOOMED_ATTEMPTS,
        maxAttempts: DOOMED_ATTEMPTS,
      });
    }
    const furtherMs = dice.chance(SHARES.distant) ? YEAR_MS : 0;
    return recorder.begin({ isPulled, fireAt: fireAt + furtherMs, failures: 0, maxAttempts: 1 });
  }

  private follow(stories: readonly Story[], registering: Promise<void>): void {
    const work = registering.then(async () => {
      this.refused += stories.filter(({ acknowledged }) => !acknowledged).length;
      const unwanted = stories.filter(() => this.dice.chance(SHARES.cancelled));
      await Promise.all(unwanted.map((story) => this.cancelNearItsTime(story)));
      this.underWay.delete(work);
    });
    this.underWay.add(work);
  }

  private async cancelNearItsTime(story: Story): Promise<void> {
    const [triggerId] = story.triggerIds;
    const dueInMs = story.fireAt - Date.now();
    if (triggerId === undefined || dueInMs > this.plan.timing.longestDelayMs) return;
    await delay(Math.max(0, dueInMs + this.dice.between(...CANCEL_OFFSET_MS)));
    await this.callers.cancel(story, triggerId);
  }
}
