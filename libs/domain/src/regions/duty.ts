/** What a region tells the others of itself, for one partition. */
export interface Standing {
  /** Names an unbroken period in which it could fire, and did not change its mind about standing down. */
  readonly term: string;
  readonly isStandingDown: boolean;
  /** The term of each region that it takes to be alive. */
  readonly sees: Readonly<Record<string, string>>;
}

export interface DutySettings {
  /** Of this region. */
  readonly name: string;
  readonly peers: readonly string[];
  readonly timeoutMs: number;
}

export interface PeerState {
  readonly name: string;
  readonly silentMs: number;
  readonly isAway: boolean;
  readonly isStandingDown: boolean;
}

/**
 * Says which region runs a global schedule, as one partition's owner sees it. It never reads a
 * clock, and its times are monotonic.
 *
 * A schedule's regions rank in the order that it lists them, with any that stands down last. This
 * region is on duty if each of the others is either away, or ranks lower and has said that it sees
 * this region's present term. By then that region has stopped, and its report had its last slots.
 *
 * Say that eu comes back, and us has stood in for it. eu begins term 7, and waits. us hears of term 7,
 * and stops firing. Its next report says "I see eu in term 7", with the slots that it ran. eu takes
 * those in, and goes on from there.
 */
export class Duty {
  private term: string | undefined;
  private isStandingDown = false;
  /** Since when it has been able to fire without a break. */
  private since = 0;
  private lastTickAt = 0;
  private readonly heard = new Map<string, Standing & { readonly at: number }>();

  constructor(
    private readonly settings: DutySettings,
    private readonly newTerm: () => string,
  ) {}

  /** Call it before each use. After a gap, all that was heard is void, since another may have stood in. */
  tick(now: number, canFire: boolean, isStandingDown: boolean): void {
    if (
      !canFire ||
      this.term === undefined ||
      now - this.lastTickAt > this.settings.timeoutMs / 2
    ) {
      this.term = undefined;
      this.since = now;
      this.heard.clear();
    }
    if (canFire && (this.term === undefined || isStandingDown !== this.isStandingDown))
      this.term = this.newTerm();
    this.isStandingDown = isStandingDown;
    this.lastTickAt = now;
  }

  /** Call it only once the schedules of the same report have been taken in. */
  hear(peer: string, standing: Standing, askedAt: number): void {
    if (askedAt >= this.since) this.heard.set(peer, { ...standing, at: askedAt });
  }

  /** Undefined while it cannot fire. It then gives no report, and the others take it to be away. */
  get standing(): Standing | undefined {
    const { term, isStandingDown } = this;
    const alive = [...this.heard].filter(([peer]) => !this.isAway(peer));
    const sees = Object.fromEntries(alive.map(([peer, standing]) => [peer, standing.term]));
    return term === undefined ? undefined : { term, isStandingDown, sees };
  }

  get peers(): PeerState[] {
    return this.settings.peers.map((name) => ({
      name,
      silentMs: this.silentMsOf(name),
      isAway: this.isAway(name),
      isStandingDown: this.standsDown(name),
    }));
  }

  isOnDuty(regions: readonly string[]): boolean {
    const { name } = this.settings;
    const hasYielded = (peer: string): boolean => this.heard.get(peer)?.sees[name] === this.term;
    return (
      this.term !== undefined &&
      this.firstOf(regions) === name &&
      regions.every((each) => each === name || this.isAway(each) || hasYielded(each))
    );
  }

  /** Whether the peer runs such a schedule only if this region is away. */
  goesBefore(peer: string, regions: readonly string[]): boolean {
    const { name } = this.settings;
    return this.firstOf(regions.filter((each) => each === name || each === peer)) === name;
  }

  otherActive(regions: readonly string[]): string | undefined {
    const first = this.firstOf(regions);
    return first === this.settings.name ? undefined : first;
  }

  longestSilenceMs(regions: readonly string[]): number {
    const others = regions.filter((each) => each !== this.settings.name);
    return Math.max(0, ...others.map((each) => this.silentMsOf(each)));
  }

  /** The region that is on duty, or is about to be. */
  firstOf(regions: readonly string[]): string | undefined {
    const alive = regions.filter((each) => each === this.settings.name || !this.isAway(each));
    return alive.find((each) => !this.standsDown(each)) ?? alive[0];
  }

  private standsDown(region: string): boolean {
    if (region === this.settings.name) return this.isStandingDown;
    return this.heard.get(region)?.isStandingDown ?? false;
  }

  private silentMsOf(peer: string): number {
    return Math.max(0, this.lastTickAt - (this.heard.get(peer)?.at ?? this.since));
  }

  private isAway(peer: string): boolean {
    return !this.settings.peers.includes(peer) || this.silentMsOf(peer) >= this.settings.timeoutMs;
  }
}
