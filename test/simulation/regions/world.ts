import { Duty, type DutySettings } from '@tocsin/domain';
import { NOW } from '@tocsin/domain/testing';
import { seededRandom } from '@tocsin/system/testing';
import { Dice } from '../dice';
import { type Delivery, Region, type Surroundings } from './region';

export const TIMEOUT_MS = 8000;
const STEP_MS = 250;
const SYNC_EVERY_MS = 1000;

export type DutyKind = new (settings: DutySettings, newTerm: () => string) => Duty;

/** Two or three regions in virtual time, and the links between them. */
export class RegionWorld implements Surroundings {
  now = NOW;
  readonly dice: Dice;
  readonly deliveries: Delivery[] = [];
  readonly names: readonly string[];
  readonly regions: readonly Region[];
  /** Each is `asker>answerer`. */
  readonly cuts = new Set<string>();
  private events: { readonly at: number; readonly happen: () => void }[] = [];
  private terms = 0;

  constructor(
    seed: number,
    private readonly Kind: DutyKind = Duty,
  ) {
    this.dice = new Dice(seededRandom(seed));
    this.names = ['eu', 'us', 'ap'].slice(0, this.dice.between(2, 3));
    this.regions = this.names.map((name) => new Region(name, this));
    for (const asker of this.regions) {
      for (const peer of this.regions)
        if (peer !== asker)
          this.after(this.dice.between(0, SYNC_EVERY_MS), () => this.ask(asker, peer));
    }
  }

  newDuty(name: string): Duty {
    const peers = this.names.filter((each) => each !== name);
    return new this.Kind({ name, peers, timeoutMs: TIMEOUT_MS }, () => String(++this.terms));
  }

  pass(ms: number): void {
    for (const end = this.now + ms; this.now < end; this.now += STEP_MS) {
      const due = this.events.filter(({ at }) => at <= this.now);
      this.events = this.events.filter(({ at }) => at > this.now);
      for (const { happen } of due) happen();
      for (const region of this.regions) if (region.wake()) region.work();
    }
  }

  private after(ms: number, happen: () => void): void {
    this.events.push({ at: this.now + ms, happen });
  }

  /** The question and the report each take a while, and a report may wait for a frozen process to thaw. */
  private ask(asker: Region, peer: Region): void {
    const [askedAt, { duty }, request] = [this.now, asker, asker.requestFor(peer.name)];
    const isSent = asker.wake() && !this.cuts.has(`${asker.name}>${peer.name}`);
    const again = (): void =>
      this.after(askedAt + SYNC_EVERY_MS - this.now, () => this.ask(asker, peer));
    this.after(this.dice.between(0, STEP_MS), () => {
      const report = isSent && peer.wake() ? peer.reportFor(request) : undefined;
      const arrive = (): void => {
        if (asker.state === 'frozen') {
          this.after(STEP_MS, arrive);
          return;
        }
        if (report && asker.duty === duty && asker.wake()) asker.takeIn(peer.name, report, askedAt);
        again();
      };
      this.after(this.dice.between(0, STEP_MS), arrive);
    });
  }
}
