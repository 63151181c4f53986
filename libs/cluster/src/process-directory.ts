import { OLDEST_FORMAT } from '@tocsin/formats';
import { type GroupMemberInfo, ifAvailable, type Peers, type ProcessInfo } from '@tocsin/log';
import type { Context } from '@tocsin/runtime';
import { backoffMs, sleep, within } from '@tocsin/system';
import { OwnerDirectory } from './owner-directory';

export interface ClusterProcess extends Omit<ProcessInfo, 'address' | 'startId' | 'hostname'> {
  /** Null for a process of release 0.1.0 whose address is nowhere in the log. */
  readonly address: string | null;
  /** The IP address that Kafka sees it connect from. Null until it has joined a group. */
  readonly host: string | null;
}

interface RoleGroup {
  readonly role: string;
  readonly group: string;
  /** The address that the log has for whoever does this role's work on a partition. */
  readonly addressAt?: (partition: number) => Promise<string | undefined>;
}

/** The one release whose processes do not say who they are. */
const FIRST_RELEASE = { version: '0.1.0', newestFormat: OLDEST_FORMAT, zone: null };

/** A process listens, and counts as started, a moment before it has joined its groups. */
const JOINS_WITHIN_MS = 2000;

/**
 * Lists a cluster's processes. Every role joins a consumer group, and a process says who it is as it
 * joins. So Kafka keeps the list, and drops a process once it is evicted or its session times out.
 */
export class ProcessDirectory {
  private self: ProcessInfo | undefined;

  constructor(
    private readonly context: Context,
    private readonly signal: AbortSignal,
  ) {}

  /** Call it before this process joins any group. */
  introduce(self: ProcessInfo, peers: Peers): void {
    this.self = self;
    this.context.log.roster?.introduce(self, peers);
  }

  /** Undefined if the log is away, or some group is rebalancing, for all of the time given. */
  async list(withinMs: number): Promise<ClusterProcess[] | undefined> {
    const { clock } = this.context;
    const giveUpAt = clock.monotonic() + withinMs;
    const leftMs = (): number => giveUpAt - clock.monotonic();
    for (let failures = 0; leftMs() > 0 && !this.signal.aborted; failures++) {
      const processes = await within(clock, leftMs(), ifAvailable(this.listOnce()));
      if (processes) return processes;
      await sleep(clock, Math.min(backoffMs(failures, 50, 500), leftMs()), this.signal);
    }
    return undefined;
  }

  /** As `list`, after giving a process that has only just started the time to show itself. */
  async listAll(withinMs: number): Promise<ClusterProcess[] | undefined> {
    const { clock, log } = this.context;
    if (log.roster) await sleep(clock, JOINS_WITHIN_MS, this.signal);
    return this.list(withinMs);
  }

  private async listOnce(): Promise<ClusterProcess[]> {
    const { roster } = this.context.log;
    const groups = await Promise.all(
      this.roleGroups().map(async (each) => ({
        ...each,
        members: (await roster?.members(each.group)) ?? [],
      })),
    );

    const named = new Map<string, ClusterProcess>();
    if (this.self) named.set(this.self.address, describe(this.self, null));
    for (const { process, host } of groups.flatMap(({ members }) => members)) {
      if (process) named.set(process.address, describe(process, host));
    }

    // Each of these is known by its address if the log has that, and otherwise only by its host.
    const unnamed = new Map<string, ClusterProcess>();
    for (const group of groups) {
      for (const member of group.members.filter(({ process }) => !process)) {
        const found = await addressOf(member, group);
        const address = found === undefined || named.has(found) ? null : found;
        const key = address ?? member.host;
        const roles = [...new Set([...(unnamed.get(key)?.roles ?? []), group.role])];
        unnamed.set(key, { address, host: member.host, roles, ...FIRST_RELEASE });
      }
    }
    return [...named, ...unnamed].sort(([a], [b]) => a.localeCompare(b)).map(([, each]) => each);
  }

  private roleGroups(): RoleGroup[] {
    const { log, topics } = this.context;
    const owners = new OwnerDirectory(this.context, this.signal);
    return [
      { role: 'api', group: topics.intake },
      { role: 'processor', group: topics.processors, addressAt: (at) => owners.addressOf(at) },
      { role: 'dispatcher', group: topics.dispatchers },
      {
        role: 'audit',
        group: topics.historyGroup,
        addressAt: async (at) =>
          (await log.position(topics.historyGroup, topics.journal(at)))?.metadata,
      },
    ];
  }
}

/** A group that is rebalancing names no members, but it has some. */
export async function hasProcessors({ log, topics }: Context): Promise<boolean> {
  if (!log.roster) return false;
  return (await ifAvailable(log.roster.members(topics.processors)))?.length !== 0;
}

function describe(process: ProcessInfo, host: string | null): ClusterProcess {
  const { address, zone, roles, version, newestFormat } = process;
  return { address, host, zone, roles, version, newestFormat };
}

async function addressOf(
  { partitions: [first] }: GroupMemberInfo,
  { addressAt }: RoleGroup,
): Promise<string | undefined> {
  return first === undefined ? undefined : addressAt?.(first);
}
