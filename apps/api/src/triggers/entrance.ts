import { Inject, Injectable } from '@nestjs/common';
import type { DeleteOutcome, Gateway, Outcome, ScheduleOutcome, TagOutcome } from '@tocsin/cluster';
import type { CallerAdmin } from '@tocsin/control';
import { type ScheduleRequest, SLOT_COUNT, type TriggerInput } from '@tocsin/domain';
import type { Host } from '@tocsin/system';
import { CONTROL, GATEWAY, HOST } from '../tokens';

/** All that differs between a command that came over HTTP and one that came through Kafka. */
export interface Entrance extends Pick<
  Gateway,
  'submit' | 'cancelTag' | 'submitSchedules' | 'deleteSchedule'
> {
  /** What a delay counts from. */
  acceptedAt(): number;
  /** The slot of a trigger that has no key of either kind. */
  freeSlot(): number;
  /** Hears, if it can, of every change to the callers that was made before the request. */
  catchUp(): Promise<unknown>;
}

@Injectable()
export class HttpEntrance implements Entrance {
  constructor(
    @Inject(GATEWAY) private readonly gateway: Gateway,
    @Inject(CONTROL) private readonly control: CallerAdmin,
    @Inject(HOST) private readonly host: Host,
  ) {}

  acceptedAt(): number {
    return this.host.clock.now();
  }

  freeSlot(): number {
    return Math.floor(this.host.random.fraction() * SLOT_COUNT);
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
