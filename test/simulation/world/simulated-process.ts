import { Auditor, PublicEvents } from '@tocsin/audit';
import { type AskOwner, ClusterGateway } from '@tocsin/cluster';
import { Dispatcher } from '@tocsin/dispatcher';
import { persist } from '@tocsin/log';
import { Processor } from '@tocsin/processor';
import { Publisher } from '@tocsin/public-topics';
import { ClockCheck, type Context } from '@tocsin/runtime';
import type { Host, LogFields, Logger } from '@tocsin/system';
import { seededRandom } from '@tocsin/system/testing';
import { describeFields } from '../describe';
import type { Broker } from './broker';
import type { Machine } from './cluster';
import { SimulatedPolicies } from './control';
import { Link } from './link';
import { ProcessClock } from './process-clock';
import { ProcessFormat } from './process-format';
import { SimulatedLog } from './simulated-log';
import { newSender } from './simulated-sender';
import { SourceReader } from './source-reader';
import type { SourceTopic } from './source-topic';
import type { World } from './world';

const DRAIN_TIMEOUT_MS = 4000;

/** The real roles, started and stopped in the same order as by the CLI's `Service`. */
export class SimulatedProcess {
  readonly clock: ProcessClock;
  readonly link: Link;
  readonly log: SimulatedLog;
  readonly isReleased: boolean;
  readonly formats: ProcessFormat;
  gateway: ClusterGateway | undefined;
  processor: Processor | undefined;
  state: 'starting' | 'started' | 'stopping' = 'starting';
  private dispatcher: Dispatcher | undefined;
  private auditor: Auditor | undefined;
  private readonly context: Context;
  private readonly stopping = new AbortController();

  /** The name is also its address, and no later process has the same. */
  constructor(
    private readonly world: World,
    broker: Broker,
    readonly machine: Machine,
    readonly name: string,
  ) {
    this.clock = new ProcessClock(world, () => machine.skewMs);
    this.link = new Link(world, name, this.clock, machine.network);
    this.isReleased = machine.hasRelease;
    this.formats = new ProcessFormat(world, name, this.isReleased);
    this.log = new SimulatedLog(broker, this.link, this.formats);
    const host: Host = {
      clock: this.clock,
      random: seededRandom(`${world.seed}/${name}`),
      logger: this.newLogger({}),
      fail: (error) => world.fail(name, error),
    };
    const clockCheck = new ClockCheck(world.scenario.maxSkewMs, host);
    this.context = {
      ...host,
      log: this.log,
      topics: world.topics,
      format: this.formats.format,
      clockCheck,
    };
  }

  async start(source: SourceTopic, askOwner: AskOwner): Promise<void> {
    const { clock, context, link, machine, name, world } = this;
    const { clockCheck, log, topics } = context;
    const { signal } = this.stopping;
    await persist(clock, signal, () => log.open(topics.specs));
    clockCheck.probeWhileUntrusted(log, topics, signal).catch(context.fail);

    const policies = new SimulatedPolicies(world, clock);
    if (machine.roles.includes('api')) {
      this.gateway = new ClusterGateway(context, askOwner, world.scenario.admission);
      const hasIntake = world.scenario.intakeShare > 0;
      if (hasIntake)
        new SourceReader(context, link, this.formats, this.gateway, signal).join(source);
    }
    if (machine.roles.includes('processor')) {
      const settings = { ...world.scenario.settings, address: name };
      this.formats.noteDisk(machine.disk).catch(context.fail);
      const keyValueStore = machine.disk.open(clock);
      this.processor = new Processor({ ...context, keyValueStore, settings }, policies, askOwner);
      await this.processor.start();
    }
    if (machine.roles.includes('dispatcher')) {
      this.dispatcher = new Dispatcher(context, newSender(link, context, policies));
    }
    if (machine.roles.includes('audit')) {
      const publicEvents = new PublicEvents(context, new Publisher(context), policies);
      this.auditor = new Auditor(context, [publicEvents]);
    }
    this.state = 'started';
  }

  async stop(): Promise<void> {
    this.state = 'stopping';
    this.link.hindrances++;
    this.stopping.abort();
    await Promise.all([
      this.stopAnswering(),
      this.dispatcher?.stop(DRAIN_TIMEOUT_MS),
      this.auditor?.stop(),
    ]);
    await this.log.close();
  }

  pause(): void {
    this.link.hindrances++;
    this.clock.pause();
  }

  private async stopAnswering(): Promise<void> {
    await Promise.all([this.gateway?.endPulls(), this.processor?.handOver(DRAIN_TIMEOUT_MS / 2)]);
    await Promise.all([this.gateway?.close(), this.processor?.stop()]);
  }

  private newLogger(bound: LogFields): Logger {
    const { name, world } = this;
    const write = (fields: LogFields, message: string): void => {
      const text = (): string => `${message} ${describeFields({ ...bound, ...fields })}`;
      world.trace(name, text);
      if ('alarm' in fields) world.violate('alarm', text());
      if (message.startsWith('Not firing')) world.count('clock distrusted');
      if (message === 'Serving the partition') {
        world.history.owners.push({
          partition: Number(bound.partition),
          epoch: Number(fields.epoch),
          name,
          at: world.clock.now(),
        });
      }
    };
    const child = (fields: LogFields): Logger => this.newLogger({ ...bound, ...fields });
    return { debug: write, info: write, warn: write, error: write, child };
  }
}
