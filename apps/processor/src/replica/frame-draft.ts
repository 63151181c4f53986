import {
  type Change,
  type Command,
  decide,
  type Decision,
  type DecisionContext,
  type Event,
  evolve,
  indexEntriesOf,
  type IndexEntry,
  isPulled,
  type Origin,
  stateAfter,
  type TriggerFired,
} from '@tocsin/domain';
import { eventFormat, type FormatVersion, FULL_FRAME_BYTES, type ItemList } from '@tocsin/formats';
import type { RowCache } from './row-cache';

/** A run that fires has its payload in the frame twice: in the attempt, and in the next run. */
const MAX_EVENTS_BYTES = 2 * FULL_FRAME_BYTES;

/** What one event does to one row. */
export interface DraftedChange extends Pick<Change, 'key' | 'row'> {
  /** The row's index entries from now on. */
  readonly entries: readonly IndexEntry[];
  readonly event: Event;
  readonly eventBytes: number;
  /** What the event came of. */
  readonly command: Command | undefined;
}

export type ChangeListener = (change: DraftedChange) => void;
export type FailureListener = (command: Command, error: unknown, origin?: Origin | null) => void;

/** Deciding a command threw, or its events could not be encoded or applied. It has changed nothing. */
export class Failure {
  constructor(readonly error: unknown) {}
}

/**
 * The next frame, as it is decided. Its events change the rows at once, so that each command sees
 * those before it; if the frame then fails to count, the rows must be thrown away.
 *
 * A command is recorded whole or not at all. One that throws would do so in every owner in turn, so it
 * is reported and passed over.
 */
export class FrameDraft {
  readonly events: ItemList<Event>;
  readonly eventTypes = new Set<string>();
  /** The attempts among them that are for workers. */
  readonly leased: TriggerFired[] = [];
  /** Some command's events did not fit. It is decided again for the next frame. */
  hasRefused = false;
  /** The event that was evaluated last, and its changes, until any row changes. */
  private evaluated: { readonly event: Event; readonly changes: readonly Change[] } | undefined;

  constructor(
    readonly rows: RowCache,
    readonly when: DecisionContext,
    format: FormatVersion,
    private readonly onChange: ChangeListener,
    readonly onFailure: FailureListener,
  ) {
    this.events = eventFormat.newItems(format);
  }

  get isFull(): boolean {
    return this.hasRefused || this.events.bytes >= FULL_FRAME_BYTES;
  }

  /** Decides commands until the frame is full, and returns how many that was. */
  async run(commands: readonly Command[]): Promise<number> {
    if (this.isFull) return 0;
    const tried = await this.rows.each(
      commands,
      (command) => this.evaluate(command),
      (decision, command) => {
        const outcome =
          decision instanceof Failure ? decision : this.recordIfRoom(decision.events, 0, command);
        if (outcome instanceof Failure) this.onFailure(command, outcome.error);
        return !this.isFull;
      },
    );
    return this.hasRefused ? tried - 1 : tried;
  }

  /** Asks for every row that deciding the command, and recording its events, will need. */
  evaluate(command: Command): Decision | Failure {
    try {
      const decision = decide(this.rows, command, this.when);
      for (const event of decision.events) {
        this.evaluated = { event, changes: this.rows.evaluate(event, this.when.now) };
      }
      return decision;
    } catch (error) {
      return new Failure(error);
    }
  }

  /** For an event that `recordIfRoom` has kept room for. */
  record(event: Event): void {
    this.apply([event], this.stage([event]));
  }

  /** All of a command's events, or none if they would not leave `reservedBytes` free. */
  recordIfRoom(events: readonly Event[], reservedBytes = 0, command?: Command): boolean | Failure {
    const { count, bytes } = this.events;
    let changes;
    try {
      changes = this.stage(events, command);
    } catch (error) {
      this.events.truncate(count, bytes);
      return new Failure(error);
    }
    if (this.events.bytes + reservedBytes <= MAX_EVENTS_BYTES) {
      this.apply(events, changes);
      return true;
    }

    const size = this.events.bytes - bytes;
    this.events.truncate(count, bytes);
    if (count === 0 || size > MAX_EVENTS_BYTES) {
      const message = `Expected a command's events to fit in an empty frame, but they take ${size} bytes`;
      return new Failure(new RangeError(message));
    }
    this.hasRefused = true;
    return false;
  }

  /** Does all that can throw: it encodes the events, and works out their changes without making them. */
  private stage(events: readonly Event[], command?: Command): DraftedChange[] {
    const { evaluated, rows, when } = this;
    const [event] = events;
    if (event && events.length === 1) {
      const changes =
        evaluated?.event === event ? evaluated.changes : evolve(rows, event, when.now);
      return this.stageOne(event, changes, command);
    }
    const after = stateAfter(rows, [], when.now);
    return events.flatMap((each) => this.stageOne(each, after.apply(each), command));
  }

  private stageOne(event: Event, changes: readonly Change[], command?: Command): DraftedChange[] {
    const bytesBefore = this.events.bytes;
    this.events.add(event);
    const eventBytes = this.events.bytes - bytesBefore;
    return changes.map(({ key, row }) => {
      const entries = row ? indexEntriesOf(row, key) : [];
      return { key, row, entries, event, eventBytes, command };
    });
  }

  private apply(events: readonly Event[], changes: readonly DraftedChange[]): void {
    this.evaluated = undefined;
    for (const event of events) {
      this.eventTypes.add(event.type);
      if (event.type === 'TriggerFired' && isPulled(event)) this.leased.push(event);
    }
    for (const change of changes) {
      this.rows.set(change.key, change.row);
      this.onChange(change);
    }
  }
}
