import {
  type Change,
  type Circumstances,
  type Command,
  decide,
  type Decision,
  type Event,
  evolve,
} from '@tocsin/domain';
import { eventFormat, FULL_FRAME_BYTES } from '@tocsin/journal';
import type { RowCache } from '../replica/row-cache';

/** Told of each change, with the event that made it and that event's encoded size. */
export type ChangeListener = (change: Change, event: Event, eventBytes: number) => void;

/**
 * The next frame, as it is decided. Its events change the rows at once, so that each command sees
 * those before it; if the frame then fails to count, the rows must be thrown away.
 */
export class FrameDraft {
  readonly events = eventFormat.newItems();
  readonly eventTypes = new Set<string>();

  constructor(
    readonly rows: RowCache,
    readonly when: Circumstances,
    private readonly onChange: ChangeListener,
  ) {}

  get isFull(): boolean {
    return this.events.bytes >= FULL_FRAME_BYTES;
  }

  /** Decides commands until the frame is full, and returns how many that was. */
  async run(commands: readonly Command[]): Promise<number> {
    if (this.isFull) return 0;
    return this.rows.each(
      commands,
      (command) => this.rehearse(command),
      ({ events }) => {
        for (const event of events) this.record(event);
        return !this.isFull;
      },
    );
  }

  /** Asks for every row that deciding the command, and recording its events, will need. */
  rehearse(command: Command): Decision {
    const decision = decide(this.rows, command, this.when);
    for (const event of decision.events) this.rows.rehearse(event, this.when.now);
    return decision;
  }

  record(event: Event): void {
    const bytesBefore = this.events.bytes;
    this.events.add(event);
    this.eventTypes.add(event.type);
    for (const change of evolve(this.rows, event, this.when.now)) {
      this.rows.set(change.key, change.row);
      this.onChange(change, event, this.events.bytes - bytesBefore);
    }
  }
}
