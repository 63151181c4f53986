import type { Answer, Pulled, PullRequest, QueueReport } from '@tocsin/cluster';
import { hasLimits, type QueueSettings, type TriggerFired } from '@tocsin/domain';
import { Notifier, sleep, within } from '@tocsin/system';
import type { FiringContext } from '../lanes/firing-context';
import type { PartitionContext } from '../partition-context';
import type { OwnershipCheck } from './ownership-check';
import { type Demand, ParkedPulls } from './parked-pulls';
import { type Permits, sharePermits } from './permits';
import { TokenBucket } from '../token-bucket';

/** A round waits this long for a partition, and then goes on without it, whatever its priorities. */
const ROUND_WAIT_MS = 1000;
const BETWEEN_ROUNDS_MS = 5;
const FEW_LEASES = 100;
/** A partition with attempts in flight is asked this often, in case its nudge was lost. */
const ASK_AGAIN_MS = 1000;
const RETIRE_AFTER_MS = 10_000;
/** The most triggers for workers that one report lists. */
const MAX_LISTED = 1000;

const NO_PERMITS: Permits = { dispatchers: 0, workers: 0 };

const listedFor = (demand?: Demand): number => Math.min(demand?.wanted ?? 0, MAX_LISTED);

/** What the home knows of one partition. */
interface Member {
  readonly partition: number;
  /** The epoch of its latest owner that has reported. */
  epoch: number;
  /** An upper bound on its attempts in flight. */
  inFlight: number;
  /** Undefined from when a question leaves until its answer comes. */
  report: QueueReport | undefined;
  /** How many triggers for workers that report could list. */
  listed: number;
  isBusy: boolean;
  isSilent: boolean;
  askAt: number;
}

/**
 * Enforces one queue's rate and concurrency across the cluster, and is where its workers wait. It runs
 * in the owner of the queue's home partition, and stores nothing. A new home starts by asking every
 * partition what it has in flight, which also makes them refuse the old home.
 *
 * It works in rounds. It asks the partitions that have news for a report, and offers the free
 * permits to those with the best triggers. The leases that come of that go to the pulls that wait.
 */
export class QueueHome {
  private readonly members: Member[];
  private readonly bucket: TokenBucket;
  private readonly notifier = new Notifier();
  private readonly pulls: ParkedPulls;
  /** As it was at the start. Without limits, nothing here keeps count of what is in flight. */
  private readonly isLimited: boolean;
  private neededAt: number;
  private pulledAt = -Infinity;
  /** The last round gave out all that was due, and that was little. A pause lets more share a frame. */
  private isTrickling = false;

  constructor(
    private readonly context: PartitionContext,
    private readonly firing: FiringContext,
    readonly name: { readonly caller: string; readonly queue: string },
    private readonly ownership: OwnershipCheck,
  ) {
    this.neededAt = context.clock.monotonic();
    this.bucket = new TokenBucket(this.neededAt);
    this.pulls = new ParkedPulls(context.clock);
    this.isLimited = hasLimits(this.settings);
    this.members = context.topics.partitions.map((partition) => ({
      partition,
      epoch: -1,
      inFlight: Infinity,
      report: undefined,
      listed: 0,
      isBusy: false,
      isSilent: false,
      askAt: -Infinity,
    }));
  }

  get isPulled(): boolean {
    return this.context.clock.monotonic() - this.pulledAt <= RETIRE_AFTER_MS;
  }

  pull(request: PullRequest): Promise<Pulled> {
    this.pulledAt = this.context.clock.monotonic();
    this.notifier.notify();
    return this.pulls.park(request);
  }

  nudge(partition: number): void {
    const member = this.members[partition];
    if (member) member.askAt = -Infinity;
    this.neededAt = this.context.clock.monotonic();
    this.notifier.notify();
  }

  /** It ends once the queue has been quiet for a while, or gains or loses its limits, or the owner is done. */
  async run(onEnd: () => void): Promise<void> {
    const { clock, signal } = this.context;
    do {
      const waitMs = Math.min(await this.round(), ASK_AGAIN_MS);
      const pauseMs = this.isLimited || this.isTrickling ? BETWEEN_ROUNDS_MS : 0;
      await sleep(clock, pauseMs);
      if (waitMs > pauseMs) await this.notifier.wait(clock, waitMs - pauseMs);
    } while (!signal.aborted && !this.isRetired);
    onEnd();
    this.pulls.close();
  }

  /** Returns how long it may be until the next. */
  private async round(): Promise<number> {
    const { pulls } = this;
    const { epoch, isLikely } = this.ownership;
    const demand = pulls.beginRound();
    if (this.settings.paused || !isLikely) {
      for (const member of this.members) member.askAt = -Infinity;
    } else if (demand || this.isLimited) {
      const due = this.members.filter((member) => this.needsReport(member, demand));
      await this.callAll(new Map(due.map((member) => [member, NO_PERMITS])), epoch, demand);
      const free = Math.min(this.freeConcurrency, this.tokens);
      const shares = sharePermits(this.members, free, demand?.wanted ?? 0);
      await this.callAll(shares, epoch, demand);
      const given = [...shares.values()].reduce((sum, { workers }) => sum + workers, 0);
      this.isTrickling = given > 0 && given < (demand?.wanted ?? 0) && given < FEW_LEASES;
      if (given > 0) return 0;
      pulls.endWaits();
      return Math.min(this.nextPermitInMs, pulls.nextDueInMs);
    }
    pulls.endWaits();
    return pulls.nextDueInMs;
  }

  private needsReport({ askAt, isBusy, listed, report }: Member, demand?: Demand): boolean {
    const wasCut = report && (report.waitingForWorkers?.length ?? 0) >= listed;
    const isTooShort = wasCut === true && listed < listedFor(demand);
    return !isBusy && (isTooShort || askAt <= this.context.clock.monotonic());
  }

  private get settings(): QueueSettings {
    return this.firing.policies.queue(this.name.caller, this.name.queue);
  }

  /**
   * A new home starts with one token. So an idle home stays until it has earned one, or stopping
   * and starting would exceed the rate.
   */
  private get isRetired(): boolean {
    if (hasLimits(this.settings) !== this.isLimited) return true;
    if (this.isPulled) return false;
    if (!this.isLimited) return true;
    return this.context.clock.monotonic() - this.neededAt > RETIRE_AFTER_MS && this.tokens > 0;
  }

  private get tokens(): number {
    const { ratePerSecond } = this.settings;
    if (ratePerSecond === null) return Infinity;
    return this.bucket.available(ratePerSecond, this.context.clock.monotonic());
  }

  private get freeConcurrency(): number {
    const { concurrency, paused } = this.settings;
    if (paused) return 0;
    if (concurrency === null) return Infinity;
    return Math.max(0, concurrency - this.members.reduce((sum, { inFlight }) => sum + inFlight, 0));
  }

  private get nextPermitInMs(): number {
    const isWanted = this.members.some(
      ({ report }) =>
        report?.waiting.length || (!this.pulls.isEmpty && report?.waitingForWorkers?.length),
    );
    if (!isWanted || this.freeConcurrency === 0) return Infinity;
    return this.tokens > 0 ? 0 : this.bucket.nextInMs(this.settings.ratePerSecond ?? Infinity);
  }

  private async callAll(
    shares: ReadonlyMap<Member, Permits>,
    epoch: number,
    demand: Demand | undefined,
  ): Promise<void> {
    const awaited: Promise<void>[] = [];
    let gathered: TriggerFired[] | undefined = [];
    const passOn = (leased: readonly TriggerFired[]): void => {
      if (gathered) gathered.push(...leased);
      else if (demand) this.firing.handBack(this.pulls.share(leased, demand.leaseMs));
    };
    for (const [member, permits] of shares) {
      const call = this.call(member, permits, epoch, demand, passOn);
      if (!member.isSilent) awaited.push(call);
    }
    if (awaited.length > 0) await within(this.context.clock, ROUND_WAIT_MS, Promise.all(awaited));
    const leased = gathered;
    gathered = undefined;
    passOn(leased);
  }

  /** Permits that get no answer count as used. */
  private async call(
    member: Member,
    permits: Permits,
    homeEpoch: number,
    demand: Demand | undefined,
    onLeased: (leased: readonly TriggerFired[]) => void,
  ): Promise<void> {
    const { clock, inbox } = this.context;
    const { partition } = member;
    const token = member.report?.token ?? '';
    const listed = listedFor(demand);
    Object.assign(member, { report: undefined, listed, isBusy: true, askAt: Infinity });
    member.inFlight += permits.dispatchers + permits.workers;
    this.bucket.spend(permits.dispatchers + permits.workers);

    const workers = demand && { permits: permits.workers, leaseMs: demand.leaseMs, listed };
    const offer = { partition, home: inbox.partition, homeEpoch, token, workers, ...this.name };
    const takeLeases = (answer?: Answer): void => {
      if (answer?.type === 'QueueReport' && answer.leased) onLeased(answer.leased);
    };
    const { answer } =
      (await this.firing.owners.call(
        { type: 'Offer', ...offer, permits: permits.dispatchers },
        takeLeases,
      )) ?? {};
    takeLeases(answer);
    const report =
      answer?.type === 'QueueReport' && (await this.mayActOn(answer, member)) ? answer : undefined;
    Object.assign(member, { report, isBusy: false, isSilent: !report });
    if (report) {
      member.epoch = report.epoch;
      member.inFlight = report.inFlight;
      this.bucket.spend(-report.returned);
    }
    if (!report || (this.isLimited && report.inFlight > 0)) {
      member.askAt = Math.min(member.askAt, clock.monotonic() + ASK_AGAIN_MS);
    }
    this.notifier.notify();
  }

  /**
   * A partition's new owner has not heard of any newer home, and so would not refuse this one.
   * Before acting on its first report, check that we are still the home.
   */
  private async mayActOn({ epoch }: QueueReport, member: Member): Promise<boolean> {
    return epoch === member.epoch || (epoch > member.epoch && (await this.ownership.confirm()));
  }
}
