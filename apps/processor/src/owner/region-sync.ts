import type { RegionLink, RegionSurvey, Synced, SyncQuestion } from '@tocsin/cluster';
import {
  Duty,
  entryOn,
  entryOnList,
  Exchange,
  type IndexEntry,
  type RegionView,
  runsKey,
  type SyncSchedule,
} from '@tocsin/domain';
import { OLDEST_FORMAT } from '@tocsin/formats';
import { deferred, sleep } from '@tocsin/system';
import type { PartitionContext } from '../partition-context';
import type { ChangeListener, FrameDraft } from '../replica/frame-draft';
import type { Replica } from '../replica/replica';
import { DispatcherCheck } from './dispatcher-check';

export const SYNC_EVERY_MS = 1000;
/** With payloads of the usual size, this many leave most of a frame for firing. */
const COMMANDS_PER_FRAME = 250;
const MAX_WAITING_QUESTIONS = 100;
const ROWS_PER_READ = 100;
/** A schedule with more unfinished runs than this has a failing receiver, and those wait for this region anyway. */
const MAX_RUNS_READ = 20;
const TERM_BYTES = 9;

interface Task {
  readonly commands: SyncSchedule[];
  readonly onDone: () => void;
}

/** Keeps a partition's global schedules in step with those of the other regions. It runs in the owner's loop. */
export class RegionSync implements RegionView {
  private readonly duty: Duty;
  private readonly exchange: Exchange;
  private readonly dispatchers: DispatcherCheck;
  private readonly tasks: Task[] = [];
  private readonly questions: {
    question: SyncQuestion;
    reply: (answer: Synced | undefined) => void;
  }[] = [];
  private away: readonly string[] = [];

  constructor(
    private readonly context: PartitionContext,
    private readonly replica: Replica,
    private readonly link: RegionLink,
    private readonly onWork: () => void,
  ) {
    this.duty = new Duty(link, () => context.random.bytes(TERM_BYTES).toString('base64url'));
    this.exchange = new Exchange(link.name, this.duty);
    this.dispatchers = new DispatcherCheck(context, replica, link.timeoutMs / 2);
  }

  get haveWork(): boolean {
    return this.tasks.length > 0;
  }

  get survey(): RegionSurvey {
    return { peers: this.duty.peers, groups: this.exchange.groups };
  }

  isOnDuty(regions: readonly string[]): boolean {
    return this.duty.isOnDuty(regions);
  }

  otherActive(regions: readonly string[]): string | undefined {
    return this.duty.otherActive(regions);
  }

  longestSilenceMs(regions: readonly string[]): number {
    return this.duty.longestSilenceMs(regions);
  }

  hashOf(text: string): Buffer {
    return this.link.hashOf(text);
  }

  readonly note: ChangeListener = ({ key, row }) => this.exchange.note(key, row);

  /** A run that the last owner issued and nobody has tried is still in flight, or has been handed back. */
  async load(): Promise<void> {
    await this.noteAllAfter(entryOn('global'));
    const { names } = this.exchange;
    if (names.length > 0) await this.noteAllAfter(entryOn('leased'));
    for (const { caller, name } of names)
      await this.noteAllAfter(entryOnList(runsKey(caller, name), 0, ''), MAX_RUNS_READ);
  }

  /** Ends only when the signal aborts. */
  async run(): Promise<void> {
    await Promise.all([
      this.repeat(() => this.review()),
      ...this.link.peers.map((peer) => this.repeat(() => this.ask(peer))),
    ]);
  }

  /** Call it at the start of each frame. */
  tick(mayFire: boolean): void {
    const { clock, format } = this.context;
    const canFire = mayFire && format.version > OLDEST_FORMAT && !this.dispatchers.areStalled;
    this.duty.tick(clock.monotonic(), canFire, this.link.isStandingDown());
  }

  async advance(draft: FrameDraft): Promise<void> {
    const [task] = this.tasks;
    if (!task) return;
    task.commands.splice(0, await draft.run(task.commands.slice(0, COMMANDS_PER_FRAME)));
    if (task.commands.length === 0) this.tasks.shift()?.onDone();
  }

  /** The answer comes between two frames, so it tells only of what the journal has. */
  answer(question: SyncQuestion): Promise<Synced | undefined> {
    if (this.questions.length >= MAX_WAITING_QUESTIONS) return Promise.resolve(undefined);
    return new Promise((reply) => {
      this.questions.push({ question, reply });
      this.onWork();
    });
  }

  async serve(): Promise<void> {
    const { rows } = this.replica;
    for (const { question, reply } of this.questions.splice(0)) {
      const keys = this.exchange.keysFor(question);
      const found = await rows.read(keys, (key) => rows.get(key));
      const report = this.exchange.reportFor(
        question,
        new Map(keys.map((key, index) => [key, found[index]])),
      );
      reply(report && { type: 'Synced', ...report });
    }
  }

  close(): void {
    for (const { reply } of this.questions.splice(0)) reply(undefined);
    for (const { onDone } of this.tasks.splice(0)) onDone();
  }

  private async noteAllAfter(cursor: IndexEntry, limit = Infinity): Promise<void> {
    const { rows } = this.replica;
    const entries = await this.context.store.scanIndex(cursor, Infinity, limit);
    for (let from = 0; from < entries.length; from += ROWS_PER_READ) {
      const keys = entries.slice(from, from + ROWS_PER_READ).map(({ key }) => key);
      for (const [key, row] of await rows.read(keys, (each) => [each, rows.get(each)] as const))
        this.exchange.note(key, row);
      await this.replica.flushIfDue();
    }
  }

  private async repeat(step: () => Promise<void>): Promise<void> {
    const { clock, signal } = this.context;
    while (!signal.aborted) await Promise.all([step(), sleep(clock, SYNC_EVERY_MS, signal)]);
  }

  private async ask(peer: string): Promise<void> {
    const { clock, journal } = this.context;
    if (!this.duty.standing) return;
    const askedAt = clock.monotonic();
    const report = await this.link.sync(peer, journal.partition, this.exchange.requestFor(peer));
    if (!report) return;
    await this.carryOut(this.exchange.commandsFor(report), () =>
      this.duty.hear(peer, report.standing, askedAt),
    );
    await this.carryOut(this.exchange.starts);
  }

  private async review(): Promise<void> {
    // An empty task has the owner take a turn, which brings the duty up to date.
    await this.carryOut([]);
    this.logChanges();
    await Promise.all([
      this.carryOut(this.exchange.starts),
      this.dispatchers.look(this.exchange.oldestUntried),
    ]);
  }

  private carryOut(commands: SyncSchedule[], then?: () => void): Promise<void> {
    const { promise, resolve } = deferred();
    if (this.context.signal.aborted) return Promise.resolve();
    const onDone = (): void => {
      then?.();
      resolve();
    };
    this.tasks.push({ commands, onDone });
    this.onWork();
    return promise;
  }

  private logChanges(): void {
    const { logger } = this.context;
    const away = this.duty.peers.filter(({ isAway }) => isAway).map(({ name }) => name);
    for (const region of away)
      if (!this.away.includes(region)) logger.warn({ region }, 'A region is away');
    for (const region of this.away)
      if (!away.includes(region)) logger.info({ region }, 'A region no longer counts as away');
    this.away = away;
  }
}
