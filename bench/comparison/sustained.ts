import { setTimeout as sleep } from 'node:timers/promises';
import { percentile } from '../figures';
import { latenessOf, type RemoteReceiver } from '../remote-receiver';
import type { Contender } from './contenders';
import type { Work } from './works';

/** Registers a second. Each is about 15% above the last. */
const RATES = [
  500, 700, 1000, 1300, 1500, 1700, 2000, 2300, 2600, 3000, 3500, 4000, 4600, 5300, 6000, 7000,
  8000, 9200, 10_600, 12_000, 14_000,
];
const FIRST_RATE = 9200;
const BATCH_EVERY_MS = 100;
/** A trigger is due between 3 and 10 s after its register. */
const LEAD_MS = 3000;
const SPREAD_MS = 7000;
const CANCEL_EVERY = 10;
const MAX_P99_MS = 1000;
const LOOK_EVERY_MS = 500;

/** One try at one rate. It stops registering as soon as the rate is certain to be too high. */
class Trial {
  private readonly awaited = new Set<string>();
  private readonly latenessMs: number[] = [];
  private lateCount = 0;
  /** A register or a cancel failed, or took until its trigger could be due. */
  private hasLagged = false;
  private isLoading = true;

  constructor(
    private readonly contender: Contender,
    private readonly receiver: RemoteReceiver,
    private readonly rate: number,
    private readonly seconds: number,
  ) {}

  /** The p99 lateness, or Infinity if the rate was not kept. Nothing is left to arrive afterwards. */
  async run(): Promise<number> {
    await Promise.all([this.load(), this.watch()]);
    return this.hasFailed ? Infinity : percentile(this.latenessMs, 0.99);
  }

  private get hasFailed(): boolean {
    const fires = this.rate * this.seconds * (1 - 1 / CANCEL_EVERY);
    return this.hasLagged || this.lateCount > fires / 100;
  }

  private async load(): Promise<void> {
    const startAt = Date.now();
    const batches: Promise<void>[] = [];
    let at = startAt;
    for (; at < startAt + 1000 * this.seconds && !this.hasFailed; at += BATCH_EVERY_MS) {
      await sleep(Math.max(0, at - Date.now()));
      batches.push(this.send(at + LEAD_MS).catch(() => void (this.hasLagged = true)));
    }
    await Promise.all(batches);
    await sleep(Math.max(0, at + LEAD_MS + SPREAD_MS - Date.now()));
    this.isLoading = false;
  }

  private async send(startAt: number): Promise<void> {
    const count = (this.rate * BATCH_EVERY_MS) / 1000;
    const series = { count, startAt, everyMs: 0, spreadMs: SPREAD_MS, hasKeys: true };
    const ids = await this.contender.add(series);
    const cancelled: string[] = [];
    ids.forEach((id, index) => {
      if (index % CANCEL_EVERY === 0) cancelled.push(id);
      else this.awaited.add(id);
    });
    await this.contender.cancel(cancelled);
    this.hasLagged ||= Date.now() > startAt;
  }

  private async watch(): Promise<void> {
    const arrived = new Set<string>();
    for (let isOver = false; !isOver;) {
      await sleep(LOOK_EVERY_MS);
      const isLoaded = !this.isLoading;
      const arrivals = await this.receiver.collect(isLoaded && this.awaited.size > 0 ? 1 : 0);
      for (const lateMs of latenessOf(arrivals)) {
        this.latenessMs.push(lateMs);
        if (lateMs >= MAX_P99_MS) this.lateCount++;
      }
      // A register can be answered after its trigger has arrived.
      for (const id of arrivals.triggerIds) arrived.add(id);
      for (const id of arrived) if (this.awaited.delete(id)) arrived.delete(id);
      isOver = isLoaded && this.awaited.size === 0;
    }
    if (arrived.size > 0 && !this.hasLagged) {
      throw new Error(`${arrived.size} triggers came twice, or after they were cancelled`);
    }
  }
}

/** Each contender's next run starts at the rate that its last one found. */
const lastRates = new Map<string, number>();

/** The highest rate at which it registers and fires, with a p99 lateness under a second. */
export const sustained: Work = async (contender, { receiver }, { sustainedSeconds }) => {
  let best = { registersPerSecond: 0, p99Ms: NaN, catchUpSeconds: NaN };
  const tried = new Set<number>();
  let step = RATES.indexOf(lastRates.get(contender.name) ?? FIRST_RATE);
  for (let rate = RATES[step]; rate !== undefined && !tried.has(rate); rate = RATES[step]) {
    tried.add(rate);
    const p99Ms = Math.round(await new Trial(contender, receiver, rate, sustainedSeconds).run());
    const endedAt = Date.now();
    await contender.settled();
    const catchUpSeconds = Math.round((Date.now() - endedAt) / 1000);
    if (p99Ms < MAX_P99_MS) {
      best = { registersPerSecond: rate, p99Ms, catchUpSeconds };
      lastRates.set(contender.name, rate);
    }
    step += p99Ms < MAX_P99_MS ? 1 : -1;
  }
  return best;
};
