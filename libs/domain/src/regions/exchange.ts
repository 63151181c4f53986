import { scheduleKey, tombstoneKey } from '../row-keys';
import type { Row } from '../rows';
import type { ScheduleName } from '../schedules/commands';
import type { Schedule } from '../schedules/schedule';
import { rowAt, type State } from '../state';
import {
  type Copy,
  copyOf,
  type Gone,
  hasNews,
  isLater,
  type SyncSchedule,
  type Version,
} from './copy';
import type { Duty, Standing } from './duty';

/** A cluster's limit. Every region hears of each of them every second. */
export const MAX_GLOBAL_SCHEDULES = 10_000;
/** A report has at most this many definitions, and about this many bytes of payloads. The rest follow in the next. */
const MAX_DEFINITIONS = 500;
const MAX_PAYLOAD_BYTES = 1024 * 1024;

/** Asks another region for its side of one partition. */
export interface SyncRequest {
  readonly from: string;
  /** The asker's schedules that list the other region. */
  readonly known: readonly (ScheduleName & Version)[];
}

export interface SyncReport {
  readonly standing: Standing;
  /** The schedules that list the asker. */
  readonly copies: readonly Copy[];
  /** Those of them whose definition the asker lacks. */
  readonly found: readonly Schedule[];
  /** Those that the asker knows, and should no longer have. */
  readonly gone: readonly (ScheduleName & Gone)[];
}

export interface GlobalGroup {
  readonly regions: readonly string[];
  readonly schedules: number;
  /** Null while they pass from one region to another. */
  readonly active: string | null;
}

interface Entry {
  readonly copy: Copy;
  readonly regions: readonly string[];
  /** It is active, and has no run or time to wake. */
  readonly isIdle: boolean;
}

const keyOfName = ({ caller, name }: ScheduleName): string => scheduleKey(caller, name);

/**
 * One partition's side of the talk between regions. Each region keeps asking the others for the state
 * of their global schedules, and merges it into its own rows. So nothing is queued: whatever a region
 * has missed, the next report has it.
 */
export class Exchange {
  private readonly entries = new Map<string, Entry>();
  /** The runs that have been issued here, and have yet to end an attempt. The oldest comes first. */
  private readonly untried = new Map<string, { readonly key: string; readonly slotAt: number }>();

  constructor(
    private readonly name: string,
    private readonly duty: Duty,
  ) {}

  get oldestUntried(): string | undefined {
    const [triggerId] = this.untried.keys();
    return triggerId;
  }

  get names(): ScheduleName[] {
    return [...this.entries.values()].map(({ copy }) => copy);
  }

  get groups(): GlobalGroup[] {
    const groups = new Map<string, GlobalGroup>();
    for (const { regions } of this.entries.values()) {
      const group = groups.get(regions.join()) ?? {
        regions,
        schedules: 0,
        active: this.activeIn(regions),
      };
      groups.set(regions.join(), { ...group, schedules: group.schedules + 1 });
    }
    return [...groups.values()];
  }

  /** Takes each change of a row. */
  note(key: string, row: Row | undefined): void {
    if (row?.type === 'Schedule' && row.definition.regions) {
      const { status, upcoming, wakeAt } = row.progress;
      const isIdle = status === 'active' && upcoming === null && wakeAt === null;
      this.entries.set(key, { copy: copyOf(row), regions: row.definition.regions, isIdle });
    } else if (row?.type !== 'Trigger') {
      this.entries.delete(key);
      this.untried.delete(key);
    } else if (row.attempts > 0 || (row.status !== 'pending' && row.status !== 'in_flight')) {
      this.untried.delete(key);
    } else if (row.leases > 0 && row.registration.schedule?.cause === 'slot') {
      const { caller, schedule } = row.registration;
      const ofSchedule = scheduleKey(caller, schedule.name);
      if (this.entries.has(ofSchedule))
        this.untried.set(key, { key: ofSchedule, slotAt: schedule.slotAt });
    }
  }

  requestFor(peer: string): SyncRequest {
    const known = this.listing(peer).map(({ copy: { caller, name, updatedAt, fingerprint } }) => ({
      caller,
      name,
      updatedAt,
      fingerprint,
    }));
    return { from: this.name, known };
  }

  /** The rows that `reportFor` reads. */
  keysFor(request: SyncRequest): string[] {
    const unlisted = this.unlistedIn(request).flatMap(({ caller, name }) => [
      scheduleKey(caller, name),
      tombstoneKey(caller, name),
    ]);
    return [...this.lackedIn(request), ...unlisted];
  }

  reportFor(request: SyncRequest, state: State): SyncReport | undefined {
    const { standing } = this.duty;
    if (!standing) return undefined;
    const found: Schedule[] = [];
    let bytes = 0;
    for (const schedule of this.lackedIn(request).flatMap(
      (key) => rowAt(state, 'Schedule', key) ?? [],
    )) {
      if (bytes > MAX_PAYLOAD_BYTES) break;
      found.push(schedule);
      bytes += schedule.definition.template.delivery.payload?.length ?? 0;
    }
    const gone = this.unlistedIn(request).flatMap(({ caller, name }) => {
      const kept = rowAt(state, 'Schedule', scheduleKey(caller, name));
      const at = kept?.updatedAt ?? rowAt(state, 'Tombstone', tombstoneKey(caller, name))?.goneAt;
      return typeof at === 'number' ? { caller, name, at, isDeleted: !kept } : [];
    });
    return { standing, copies: this.copiesFor(request.from), found, gone };
  }

  /** What takes a report in. */
  commandsFor({ copies, found, gone }: SyncReport): SyncSchedule[] {
    const definitions = new Map(
      found.map((schedule) => [keyOfName(schedule), schedule.definition]),
    );
    const merges = copies.flatMap((copy): SyncSchedule | [] => {
      const key = keyOfName(copy);
      const [ours, definition] = [this.entries.get(key)?.copy, definitions.get(key)];
      return definition || (ours && hasNews(ours, copy))
        ? { type: 'SyncSchedule', key, copy, definition }
        : [];
    });
    return [
      ...merges,
      ...gone.map((each): SyncSchedule => ({
        type: 'SyncSchedule',
        key: keyOfName(each),
        gone: each,
      })),
    ];
  }

  /** What starts the schedules that this region has come on duty for. */
  get starts(): SyncSchedule[] {
    return [...this.entries]
      .filter(([, { isIdle, regions }]) => isIdle && this.duty.isOnDuty(regions))
      .map(([key]) => ({ type: 'SyncSchedule', key }));
  }

  /**
   * If this region dies, a run that it has issued and not tried dies with it. So it does not tell a region
   * that would stand in for it that the slot is done. It does tell one that it has given way to, since
   * it is alive, and will finish the run.
   */
  private copiesFor(peer: string): Copy[] {
    const copies = new Map(this.listing(peer).map(({ copy }) => [keyOfName(copy), copy]));
    for (const { key, slotAt } of this.untried.values()) {
      const [copy, entry] = [copies.get(key), this.entries.get(key)];
      if (!copy || !entry || !this.duty.goesBefore(peer, entry.regions)) continue;
      copies.set(key, {
        ...copy,
        doneThrough: Math.min(copy.doneThrough, slotAt - 1),
        runs: Math.max(0, copy.runs - 1),
      });
    }
    return [...copies.values()];
  }

  private listing(region: string): Entry[] {
    return [...this.entries.values()].filter(({ regions }) => regions.includes(region));
  }

  private lackedIn({ from, known }: SyncRequest): string[] {
    const versions = new Map(known.map((each) => [keyOfName(each), each]));
    const lacked = this.listing(from).flatMap(({ copy }) => {
      const theirs = versions.get(keyOfName(copy));
      return !theirs || isLater(copy, theirs) ? keyOfName(copy) : [];
    });
    return lacked.slice(0, MAX_DEFINITIONS);
  }

  private unlistedIn({ from, known }: SyncRequest): ScheduleName[] {
    return known.filter((each) => !this.entries.get(keyOfName(each))?.regions.includes(from));
  }

  private activeIn(regions: readonly string[]): string | null {
    const first = this.duty.firstOf(regions) ?? null;
    return first === this.name && !this.duty.isOnDuty(regions) ? null : first;
  }
}
