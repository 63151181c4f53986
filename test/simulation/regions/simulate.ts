import { isDeepStrictEqual } from 'node:util';
import { rowAt, scheduleKey } from '@tocsin/domain';
import { aDefinition } from '@tocsin/domain/testing';
import type { Region } from './region';
import { type DutyKind, RegionWorld, TIMEOUT_MS } from './world';

const CALLER = 'shop';
const FAULTS = [
  'dead',
  'frozen',
  'without Kafka',
  'cut',
  'cut one way',
  'handover',
  'failover',
] as const;
const ROUNDS = 4;
const CALM_MS = 8000;
/** A region's last report may lack the slots of this long. */
const UNREPORTED_MS = 4000;
const TAKEOVER_MS = TIMEOUT_MS + 5000;
const CHANGED = ['a', 'b', 'c'];

/** What the last call on a schedule asked for. Undefined once it is deleted. */
type Wanted = { fingerprint: string; regions: readonly string[]; isPaused: boolean } | undefined;

/** Puts global schedules through faults and changes, and returns each promise that was broken. */
export function simulateRegions(seed: number, Kind?: DutyKind): string[] {
  return new Story(new RegionWorld(seed, Kind)).tell();
}

class Story {
  /** The periods whose slots may run twice. */
  private readonly excuses: [from: number, to: number][] = [];
  private readonly wanted = new Map<string, Wanted>();
  private readonly broken: string[] = [];

  constructor(private readonly world: RegionWorld) {}

  tell(): string[] {
    const { world } = this;
    const { dice, names, regions } = world;
    const startedAt = world.now;
    for (const name of names)
      this.put(dice.pick(regions), `steady-${name}`, [
        name,
        ...names.filter((each) => each !== name),
      ]);
    for (let round = 0; round < ROUNDS; round++) {
      world.pass(CALM_MS);
      this.expectAgreement();
      this.inflict(dice.pick(FAULTS), dice.pick(regions));
    }
    world.pass(CALM_MS);
    this.expectAgreement();
    // It never comes back, and what it had issued is lost with it.
    dice.pick(regions).state = 'dead';
    this.excuses.push([world.now - UNREPORTED_MS, world.now]);
    world.pass(2 * TAKEOVER_MS);
    for (const name of names)
      this.expectEverySlot(`steady-${name}`, startedAt, world.now - TAKEOVER_MS);
    return this.broken;
  }

  private inflict(fault: (typeof FAULTS)[number], victim: Region): void {
    const { world } = this;
    const { cuts, dice, names } = world;
    const from = world.now;
    if (fault === 'handover') victim.isStandingDown = true;
    else if (fault === 'failover') victim.restart();
    else if (fault === 'cut' || fault === 'cut one way') {
      for (const other of names) cuts.add(`${other}>${victim.name}`);
      if (fault === 'cut') for (const other of names) cuts.add(`${victim.name}>${other}`);
    } else victim.state = fault;

    // Each is changed in one region, and paused or resumed in any, so that the calls have one right outcome.
    for (const name of CHANGED) {
      world.pass(dice.between(250, dice.pick([1000, 10_000])));
      this.change(name);
    }
    world.pass(dice.between(0, 3000));

    if (fault === 'dead') victim.restart();
    if (cuts.size > 0) this.excuses.push([from - UNREPORTED_MS, world.now + UNREPORTED_MS]);
    if (victim.state !== 'up') this.excuses.push([from - UNREPORTED_MS, from]);
    cuts.clear();
    Object.assign(victim, { state: 'up', isStandingDown: false });
  }

  private change(name: string): void {
    const { dice, names, now, regions } = this.world;
    const before = this.wanted.get(name);
    const holders = regions.filter(
      (each) => each.state === 'up' && (before?.regions ?? names).includes(each.name),
    );
    if (holders.length === 0) return;
    const [one, other] = [dice.pick(holders), dice.pick(holders)];
    if (before && dice.chance(0.25)) {
      one.do({ type: 'DeleteSchedule', caller: CALLER, name, jobId: String(now) });
      this.wanted.set(name, undefined);
      return;
    }
    const kept = names.filter(
      (each) => each === one.name || each === other.name || dice.chance(0.8),
    );
    const isPaused = before ? dice.chance(0.5) : false;
    const fingerprint = this.put(one, name, kept);
    if (fingerprint === undefined) return;
    this.wanted.set(name, { fingerprint, regions: kept, isPaused });
    if (before)
      other.do({
        type: isPaused ? 'PauseSchedule' : 'ResumeSchedule',
        caller: CALLER,
        name,
        acceptedAt: now,
      });
  }

  /** Undefined if it is refused. */
  private put(region: Region, name: string, regions: readonly string[]): string | undefined {
    const { now } = this.world;
    const fingerprint = String(now);
    const definition = aDefinition({
      recurrence: { type: 'Interval', everyMs: 1000 },
      catchUp: 'all',
      regions,
      fingerprint,
    });
    const { verdict } = region.do({
      type: 'PutSchedule',
      caller: CALLER,
      name,
      acceptedAt: now,
      definition,
    });
    return verdict?.type === 'ScheduleRunsElsewhere' ? undefined : fingerprint;
  }

  private expectAgreement(): void {
    const { names, regions } = this.world;
    const onDuty = regions.filter(({ duty }) => duty.isOnDuty(names)).map(({ name }) => name);
    if (onDuty.join() !== names[0])
      this.broken.push(`on duty once healed: ${onDuty.join() || 'nobody'}`);
    for (const [name, wanted] of this.wanted) {
      for (const region of regions) {
        const row = rowAt(region.rows, 'Schedule', scheduleKey(CALLER, name));
        const found = row && {
          fingerprint: row.definition.fingerprint,
          regions: row.definition.regions,
          isPaused: row.progress.status === 'paused',
        };
        if (isDeepStrictEqual(found, wanted?.regions.includes(region.name) ? wanted : undefined))
          continue;
        this.broken.push(
          `${region.name} has ${name} as ${JSON.stringify(found)}, and not ${JSON.stringify(wanted)}`,
        );
      }
    }
  }

  private expectEverySlot(name: string, from: number, to: number): void {
    const all = this.world.deliveries.filter((each) => each.name === name);
    for (let slotAt = from + 1000; slotAt <= to; slotAt += 1000) {
      const runs = all.filter((each) => each.slotAt === slotAt);
      const what = `the slot at ${(slotAt - from) / 1000} s of ${name}`;
      const isExcused = this.excuses.some(([start, end]) => start <= slotAt && slotAt <= end);
      if (runs.length === 0) this.broken.push(`${what} is missing`);
      if (new Set(runs.map(({ triggerId }) => triggerId)).size > 1)
        this.broken.push(`${what} has two ids`);
      if (runs.length > 1 && !isExcused) this.broken.push(`${what} was repeated`);
      if (runs.some(({ at }) => at < slotAt)) this.broken.push(`${what} was early`);
      if ((runs[0]?.at ?? 0) > slotAt + TAKEOVER_MS + UNREPORTED_MS)
        this.broken.push(`${what} was late`);
    }
  }
}
