import { createHash } from 'node:crypto';
import {
  type Command,
  decide,
  type Decision,
  type DecisionContext,
  type Duty,
  evolve,
  Exchange,
  type Row,
  type SyncReport,
  type SyncRequest,
} from '@tocsin/domain';
import { aResult, DECISION_CONTEXT } from '@tocsin/domain/testing';
import type { Dice } from '../dice';

export interface Delivery {
  readonly region: string;
  readonly name: string;
  readonly slotAt: number;
  readonly triggerId: string;
  readonly at: number;
}

export interface Surroundings {
  readonly now: number;
  readonly dice: Dice;
  readonly deliveries: Delivery[];
  newDuty(name: string): Duty;
}

/** One partition of a region: the production rules and protocol, over rows in memory that stand for its journal. */
export class Region {
  readonly rows = new Map<string, Row>();
  /** A frozen process does nothing and keeps its memory. One whose Kafka is away runs, and can change nothing. */
  state: 'up' | 'dead' | 'frozen' | 'without Kafka' = 'up';
  isStandingDown = false;
  duty: Duty;
  private exchange: Exchange;

  constructor(
    readonly name: string,
    private readonly world: Surroundings,
  ) {
    this.duty = world.newDuty(name);
    this.exchange = new Exchange(name, this.duty);
  }

  /** A new owner takes over, with nothing but the rows. */
  restart(): void {
    this.duty = this.world.newDuty(this.name);
    this.exchange = new Exchange(this.name, this.duty);
    for (const [key, row] of this.rows) this.exchange.note(key, row);
  }

  /** Returns whether it can act. */
  wake(): boolean {
    if (this.state === 'dead' || this.state === 'frozen') return false;
    this.duty.tick(this.world.now, this.state === 'up', this.isStandingDown);
    return this.state === 'up';
  }

  /** Ends some attempts, and fires what is due. */
  work(): void {
    const { deliveries, dice, now } = this.world;
    for (const command of this.exchange.starts) this.do(command);
    for (const [key, row] of this.rows) {
      if (row.type === 'Schedule' && (row.progress.wakeAt ?? Infinity) <= now)
        this.do({ type: 'WakeSchedule', key });
      if (row.type !== 'Trigger') continue;
      const { schedule } = row.registration;
      if (row.status === 'pending' && row.statusAt <= now) this.do({ type: 'FireTrigger', key });
      if (row.status !== 'in_flight' || !schedule || dice.chance(0.3)) continue;
      deliveries.push({
        region: this.name,
        name: schedule.name,
        slotAt: schedule.slotAt,
        triggerId: key,
        at: now,
      });
      this.do({
        type: 'RecordAttempt',
        triggerId: key,
        lease: row.leases,
        result: aResult(200),
        retryAfterMs: null,
      });
      this.rows.delete(key);
    }
  }

  requestFor(peer: string): SyncRequest {
    return this.exchange.requestFor(peer);
  }

  /** It is given only the rows that it has asked for, as in an owner. */
  reportFor(request: SyncRequest): SyncReport | undefined {
    const asked = new Map(this.exchange.keysFor(request).map((key) => [key, this.rows.get(key)]));
    return this.exchange.reportFor(request, asked);
  }

  takeIn(peer: string, report: SyncReport, askedAt: number): void {
    for (const command of this.exchange.commandsFor(report)) this.do(command);
    this.duty.hear(peer, report.standing, askedAt);
  }

  do(command: Command): Decision {
    const { dice, now } = this.world;
    const when: DecisionContext = {
      ...DECISION_CONTEXT,
      now,
      randomBytes: (count) => dice.bytes(count),
      regions: {
        isOnDuty: (regions) => this.duty.isOnDuty(regions),
        otherActive: (regions) => this.duty.otherActive(regions),
        longestSilenceMs: (regions) => this.duty.longestSilenceMs(regions),
        hashOf: (text) => createHash('sha256').update(text).digest(),
      },
    };
    const decision = decide(this.rows, command, when);
    for (const event of decision.events) {
      if (event.type === 'TriggerRegistered' && this.rows.has(event.triggerId))
        throw new Error(`${event.triggerId} was registered over a row`);
      for (const { key, row } of evolve(this.rows, event, now)) {
        if (row) this.rows.set(key, row);
        else this.rows.delete(key);
        this.exchange.note(key, row);
      }
    }
    return decision;
  }
}
