import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

import { QUICK_JVM, ServerProcess } from '../support/server-process';
import { SCRAM_MECHANISMS } from './broker-properties';

const STOP_LIMIT_MS = 15_000;

/** What Kafka's own start script uses. */
const TUNED = ['-Xms1g', '-Xmx1g', '-XX:+UseG1GC', '-XX:MaxGCPauseMillis=20'];

export interface BrokerLaunch {
  readonly directory: string;
  readonly classPath: string;
  readonly tuned: boolean;
}

/** One broker's files and, while it runs, its JVM. */
export class BrokerProcess {
  private server: ServerProcess | undefined;
  private readonly propertiesFile: string;
  private readonly logFile: string;

  constructor(private readonly launch: BrokerLaunch) {
    this.propertiesFile = join(launch.directory, 'server.properties');
    this.logFile = join(launch.directory, 'broker.log');
  }

  get pid(): number | undefined {
    return this.server?.pid;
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
      ...this.javaOptions(QUICK_JVM),
      ...['kafka.tools.StorageTool', 'format', `--cluster-id=${clusterId}`],
      ...['--config', this.propertiesFile, ...credentials],
    ]);
  }

  async start(): Promise<void> {
    if (this.pid !== undefined) return;
    const options = this.javaOptions(this.launch.tuned ? TUNED : QUICK_JVM);
    const command = ['java', ...options, 'kafka.Kafka', this.propertiesFile];
    this.server = new ServerProcess(command, this.logFile);
    await this.server.logged('Kafka Server started', 'The Kafka broker');
  }

  async kill(): Promise<void> {
    await this.server?.stop('SIGKILL');
  }

  /** Lets the broker flush its logs, so that its next start need not recover them. */
  async shutDown(): Promise<void> {
    const impatience = setTimeout(() => void this.kill(), STOP_LIMIT_MS);
    await this.server?.stop('SIGTERM');
    clearTimeout(impatience);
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
