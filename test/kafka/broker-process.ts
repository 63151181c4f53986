import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';

import { SCRAM_MECHANISMS } from './broker-properties';

const START_LIMIT_MS = 120_000;
const START_POLL_MS = 50;
const STOP_LIMIT_MS = 15_000;
const LOG_LINES_SHOWN = 30;

const QUICK_START = ['-Xms64m', '-Xmx512m', '-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1'];
/** What Kafka's own start script uses. */
const TUNED = ['-Xms1g', '-Xmx1g', '-XX:+UseG1GC', '-XX:MaxGCPauseMillis=20'];

/**
 * Becomes the command, and leaves behind a shell that kills it if descriptor 3 closes without a
 * line. The system closes it when this process dies, even of SIGKILL, which no exit handler sees.
 */
const DIE_WITH_PARENT = '(read -r _ <&3 || kill -9 $$) & exec "$@" 3<&-';

export interface BrokerLaunch {
  readonly directory: string;
  readonly classPath: string;
  readonly tuned: boolean;
}

/** One broker's files and, while it runs, its JVM. */
export class BrokerProcess {
  private child: ChildProcess | undefined;
  private exited = Promise.resolve();
  private readonly propertiesFile: string;
  private readonly logFile: string;

  constructor(private readonly launch: BrokerLaunch) {
    this.propertiesFile = join(launch.directory, 'server.properties');
    this.logFile = join(launch.directory, 'broker.log');
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  async prepare(
    properties: string,
    clusterId: string,
    users: Readonly<Record<string, string>>,
  ): Promise<void> {
    await mkdir(this.launch.directory, { recursive: true });
    await writeFile(this.propertiesFile, properties);
    if (existsSync(join(this.launch.directory, 'data', 'meta.properties'))) return;
    const credentials = Object.entries(users).flatMap(([user, password]) =>
      SCRAM_MECHANISMS.map((name) => `--add-scram=${name}=[name=${user},password=${password}]`),
    );
    await promisify(execFile)('java', [
      ...this.javaOptions(QUICK_START),
      ...['kafka.tools.StorageTool', 'format', `--cluster-id=${clusterId}`],
      ...['--config', this.propertiesFile, ...credentials],
    ]);
  }

  async start(): Promise<void> {
    if (this.child) return;
    const options = this.javaOptions(this.launch.tuned ? TUNED : QUICK_START);
    const command = ['java', ...options, 'kafka.Kafka', this.propertiesFile];
    const log = openSync(this.logFile, 'w');
    // Detached, so that Ctrl-C reaches only the launcher, which then stops brokers in good order.
    const child = spawn('sh', ['-c', DIE_WITH_PARENT, 'sh', ...command], {
      stdio: ['ignore', log, log, 'pipe'],
      detached: true,
    });
    closeSync(log);
    const lifeline = child.stdio[3] as Writable;
    lifeline.on('error', () => undefined);
    this.child = child;
    this.exited = new Promise((resolve) => {
      child.once('exit', () => {
        this.child = undefined;
        lifeline.end('\n');
        resolve();
      });
    });
    await this.started();
  }

  async kill(): Promise<void> {
    this.child?.kill('SIGKILL');
    await this.exited;
  }

  /** Lets the broker flush its logs, so that its next start need not recover them. */
  async shutDown(): Promise<void> {
    const impatience = setTimeout(() => this.child?.kill('SIGKILL'), STOP_LIMIT_MS);
    this.child?.kill('SIGTERM');
    await this.exited;
    clearTimeout(impatience);
  }

  private async started(): Promise<void> {
    const deadline = performance.now() + START_LIMIT_MS;
    while (true) {
      const log = await readFile(this.logFile, 'utf8');
      if (log.includes('Kafka Server started')) return;
      if (!this.child || performance.now() > deadline) {
        const tail = log.split('\n').slice(-LOG_LINES_SHOWN).join('\n');
        throw new Error(`The Kafka broker did not start. Its log ends:\n${tail}`);
      }
      await delay(START_POLL_MS);
    }
  }

  private javaOptions(tuning: readonly string[]): string[] {
    return [
      ...tuning,
      '-XX:-UsePerfData',
      `-Dlog4j2.configurationFile=${join(__dirname, 'log4j2.properties')}`,
      ...['-cp', this.launch.classPath],
    ];
  }
}
