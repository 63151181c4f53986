import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '@tocsin/system';
import { type KafkaCluster, startKafka } from '../kafka';
import { AdminClient } from '../support/admin-client';
import { checkAudit, compareRebuilt } from './audit-checker';
import { AuditReader } from './audit-reader';
import { Callers } from './callers';
import { check, type Violation } from './checker';
import { Dice } from './dice';
import { drain } from './drain';
import { inflictFaults, type Strike } from './faults';
import { idOf } from './history';
import { JournalWatch } from './journal-watch';
import { Load } from './load';
import { Member, type Seat } from './member';
import { Neighbour } from './neighbour';
import { Operator } from './operator';
import type { Plan } from './plan';
import { Pullers } from './pullers';
import { Recorder } from './recorder';
import { countTriggers, hasPassed, latenessOf, type Report } from './report';
import { TopicWatch } from './topic-watch';

/** Every role is held at least twice. One process has no proxy, so it sees refused connections. */
const SEATS: readonly Seat[] = [
  { name: 'whole', roles: ['api', 'processor', 'dispatcher', 'audit'], isProxied: true },
  { name: 'edge', roles: ['api', 'dispatcher', 'audit'], isProxied: true },
  { name: 'worker', roles: ['processor', 'dispatcher'], isProxied: true },
  { name: 'processor', roles: ['processor'], isProxied: false },
];

const PULLED_SHARE = 0.2;

type Narrate = (line: string) => void;

/** Starts a cluster, loads it, harms it, lets it recover, and judges what happened. */
export async function runChaos(plan: Plan, narrate: Narrate = () => undefined): Promise<Report> {
  narrate('Starting three brokers');
  const run = new ChaosRun(plan, await startKafka({ brokers: 3 }), narrate);
  try {
    await run.play();
    return await run.judge();
  } finally {
    await run.dispose();
  }
}

/** Some triggers fail on purpose. When an outage leaves only those, they would open the breaker. */
export async function keepBreakersClosed(apiUrl: string): Promise<void> {
  const admin = new AdminClient(apiUrl);
  await admin.putCaller('chaos', { breaker: { failureRatio: 1 } }).finally(() => admin.close());
}

class ChaosRun {
  private readonly recorder = new Recorder();
  private readonly members: Member[] = [];
  private readonly topics: TopicWatch;
  private readonly journal: JournalWatch;
  private readonly neighbour: Neighbour;
  private pullers: Pullers | undefined;
  private readonly strikes: Strike[] = [];
  private readonly problems: string[] = [];
  private readonly startedAt = Date.now();

  constructor(
    private readonly plan: Plan,
    private readonly kafka: KafkaCluster,
    private readonly narrate: Narrate,
  ) {
    this.topics = new TopicWatch(kafka.brokers);
    this.journal = new JournalWatch(kafka.brokers);
    this.neighbour = new Neighbour(this.journal);
  }

  async play(): Promise<void> {
    const { journal, kafka, members, neighbour, plan, recorder, topics } = this;
    await recorder.listen();
    for (const seat of SEATS) members.push(await Member.prepare(seat, kafka, plan));
    await Promise.all(members.map((member) => member.start()));
    await journal.start();

    const apiUrls = members
      .filter(({ seat }) => seat.roles.includes('api'))
      .map(({ process }) => process.url);
    await Promise.all([keepBreakersClosed(apiUrls[0] ?? ''), neighbour.start(apiUrls)]);
    const callers = new Callers(apiUrls, recorder.url, plan.timing, new Dice(plan.seed, 'callers'));
    const load = new Load(plan, recorder, callers, PULLED_SHARE);
    this.pullers = new Pullers(apiUrls, recorder, new Dice(plan.seed, 'workers'));
    this.narrate(`Registering ${plan.ratePerSecond} triggers a second, with seed ${plan.seed}`);
    load.start();
    const operator = new Operator(kafka, topics);
    await inflictFaults(plan, { kafka, members, topics, operator, neighbour }, this.onStrike).catch(
      this.onProblem,
    );

    this.narrate('Draining');
    const dueBy = Date.now() + plan.timing.longestDelayMs;
    await Promise.all([load.stop(), topics.followDeadLetters()])
      .then(([, deadLetters]) =>
        drain(recorder.stories, dueBy, { deadLetters, cancels: journal.cancelled }, callers),
      )
      .catch(this.onProblem);
    await callers.close();
    for (const gap of journal.gaps) this.narrate(`Some of the journal was not watched: ${gap}`);
    for (const [surprise, count] of callers.surprises)
      this.onProblem(`${count} times, ${surprise}`);
  }

  async judge(): Promise<Report> {
    const { members, plan, problems, strikes } = this;
    const { stories } = this.recorder;
    const housekeeping = await this.housekeeping();
    const triggers = countTriggers(stories);
    if (triggers.delivered === 0) problems.push('nothing was delivered');
    if (triggers.pulled === 0) problems.push('nothing was pulled');
    const { violations, duplicates } = check({
      stories,
      incidents: members.flatMap((member) => member.incidents),
      hadFaults: plan.faults.length > 0,
      endedAt: Date.now(),
    });
    const ofHistory = await this.judgeHistory().catch((error: unknown) => {
      this.onProblem(error);
      return [];
    });
    const verdict = { duplicates, violations: [...violations, ...ofHistory] };
    const latenessMs = latenessOf(stories);
    const report = { ...verdict, plan, triggers, latenessMs, housekeeping, strikes, problems };
    return hasPassed(report) ? report : { ...report, logDirectory: await this.keepLogs(report) };
  }

  async dispose(): Promise<void> {
    await Promise.allSettled([
      ...this.members.map((one) => one.dispose()),
      this.topics.close(),
      this.journal.close(),
      this.neighbour.close(),
      this.pullers?.close(),
    ]);
    this.recorder.close();
    await this.kafka.stop();
  }

  private readonly onStrike = (strike: Strike): void => {
    this.strikes.push(strike);
    const seconds = Math.round((strike.until - strike.from) / 1000);
    const offered = this.recorder.stories.length;
    this.narrate(`${strike.kind} (${strike.target}) took ${seconds} s; ${offered} triggers so far`);
  };

  private readonly onProblem = (error: unknown): void => {
    this.problems.push(messageOf(error));
  };

  private async judgeHistory(): Promise<Violation[]> {
    const { members, plan, recorder } = this;
    const auditors = members.filter(({ seat }) => seat.roles.includes('audit'));
    const reader = new AuditReader(auditors[0]?.process.url ?? '', this.startedAt);
    try {
      this.narrate('Reading history');
      const live = await reader.read();
      const violations = checkAudit(recorder.stories, live, plan.keepsHistory);
      this.narrate(`History lists ${live.listed.length} triggers`);
      if (!plan.keepsHistory) return violations;

      this.narrate('Rebuilding history on empty disks');
      await Promise.all(auditors.map((member) => member.stop('SIGKILL')));
      await Promise.all(auditors.map((member) => member.process.wipe()));
      await Promise.all(auditors.map((member) => member.start()));
      const rebuilt = await reader.read();
      this.narrate(`Compared ${rebuilt.answers.size} answers`);
      return [...violations, ...compareRebuilt(live, rebuilt)];
    } finally {
      await reader.close();
    }
  }

  private async housekeeping(): Promise<Record<string, number>> {
    const lines = this.members.flatMap((member) => member.lines);
    const logged = (text: string): number => lines.filter(({ message }) => message === text).length;
    const trimmed = (topic: string): Promise<number> =>
      this.topics.trimmedPartitionsOf(topic).catch((error: unknown) => {
        this.onProblem(error);
        return 0;
      });
    const required = {
      snapshots: logged('Snapshot taken'),
      ...(!this.plan.keepsHistory && { 'trimmed journal partitions': await trimmed('journal') }),
      'trimmed inbox partitions': await trimmed('inbox'),
    };
    for (const [name, count] of Object.entries(required)) {
      if (count === 0) this.onProblem(`there were no ${name}, so the run proves too little`);
    }
    return { ...required, takeovers: logged('Serving the partition') };
  }

  private async keepLogs(report: Report): Promise<string> {
    const directory = await mkdtemp(join(tmpdir(), 'tocsin-chaos-'));
    const named = new Set(report.violations.flatMap(({ examples }) => examples));
    const examples = this.recorder.stories.filter((story) => named.has(idOf(story) ?? ''));
    const text = JSON.stringify({ ...report, examples }, null, 2);
    await writeFile(join(directory, 'report.json'), text);
    await Promise.all(this.members.map((member) => member.saveLog(directory)));
    return directory;
  }
}
