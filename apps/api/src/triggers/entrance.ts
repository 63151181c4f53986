import { Inject, Injectable } from '@nestjs/common';
import type { DeleteOutcome, Gateway, Outcome, ScheduleOutcome, TagOutcome } from '@tocsin/cluster';
import type { CallerAdmin } from '@tocsin/control';
import { type ScheduleRequest, SLOT_COUNT, type TriggerInput } from '@tocsin/domain';
import type { Host } from '@tocsin/system';
import { CONTROL, GATEWAY, HOST } from '../tokens';

/**
 * Lone triggers share a slot for this long, so that they share frames too. Spread at random, those
 * of one moment would cost a frame in every partition, and a frame costs as much as tens of them.
 */
const SAME_SLOT_FOR_MS = 20;

export type Arrival = 'alone' | 'in a batch';

/** All that differs between a command that came over HTTP and one that came through Kafka. */
export interface Entrance extends Pick<
  Gateway,
  'submit' | 'cancelTag' | 'submitSchedules' | 'deleteSchedule'
> {
  /** What a delay counts from. */
  acceptedAt(): number;
  /** The slot of a trigger that has no key of either kind. */
  freeSlot(came: Arrival): number;
  /** Hears, if it can, of every change to the callers that was made before the request. */
  catchUp(): Promise<unknown>;
}

@Injectable()
export class HttpEntrance implements Entrance {
  private shared = { slot: 0, until: -Infinity };

  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(HOST) private readonly host: Host,
  ) {}

  acceptedAt(): number {
    return this.host.clock.now();
  }

  freeSlot(came: Arrival): number {
    const slot = Math.floor(this.host.random.fraction() * SLOT_COUNT);
    if (came === 'in a batch') return slot;
    const now = this.host.clock.monotonic();
    if (now >= this.shared.until) this.shared = { slot, until: now + SAME_SLOT_FOR_MS };
    return this.shared.slot;
  }

  catchUp(): Promise<boolean> {
    return this.control.catchUp();
  }

  submit(inputs: readonly TriggerInput[]): Promise<Outcome[]> {
    return this.gateway.submit(inputs);
  }

  cancelTag(caller: string, tag: string): Promise<TagOutcome> {
    return this.gateway.cancelTag(caller, tag);
  }

  submitSchedules(inputs: readonly ScheduleRequest[]): Promise<ScheduleOutcome[]> {
    return this.gateway.submitSchedules(inputs);
  }

  deleteSchedule(caller: string, name: string): Promise<DeleteOutcome> {
    return this.gateway.deleteSchedule(caller, name);
  }
}
