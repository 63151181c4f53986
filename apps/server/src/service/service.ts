import { hostname } from 'node:os';
import { join } from 'node:path';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { createHttpApp, type Intake, startIntake } from '@tocsin/api';
import {
  Archive,
  Auditor,
  followedBy,
  HistoryService,
  Incidents,
  openHistoryThread,
  PublicEvents,
} from '@tocsin/audit';
import {
  type AnyAnswer,
  type AnyQuestion,
  ClusterGateway,
  ProcessDirectory,
  RegionCalls,
  regionLinkOver,
} from '@tocsin/cluster';
import type { Config } from '@tocsin/config';
import { Control } from '@tocsin/control';
import { createSender, Dispatcher } from '@tocsin/dispatcher';
import { NEWEST_FORMAT } from '@tocsin/formats';
import { ClusterHistory } from '@tocsin/history';
import { persist } from '@tocsin/log';
import { Processor } from '@tocsin/processor';
import { Publisher, Registry, RequestDecoder, subjectOf, subjectsOf } from '@tocsin/public-topics';
import type { Context } from '@tocsin/runtime';
import { RocksStore } from '@tocsin/store';
import { type Host, thisRelease } from '@tocsin/system';
import { openTracer, type Tracer } from '@tocsin/telemetry';
import { contextFor, sealerFor } from '../context';
import type { Roles } from '../http/roles';
import { RootModule } from '../http/root.module';
import { processorSettingsOf } from '../processor-settings';
import { openTopics } from '../topics/open-topics';
import { WorkerHealth } from '../workers/worker-health';
import { newStartId, type WorkerInfo } from '../workers/worker-info';
import { WorkerMetrics } from '../workers/worker-metrics';
import { watchForCoreShortage } from './core-shortage';
import { listen } from './listen';
import { peersOf } from './peers';
import { ProcessMetrics, renderMetrics } from './process-metrics';
import { QuestionRouter } from './question-router';
import { RolloutGate, warmStateOf } from './rollout-gate';

/** One process's roles, started and stopped in the order that they depend on each other. */
export class Service implements Roles {
  readonly questionRouter: QuestionRouter;
  readonly control: Control;
  readonly history: ClusterHistory;
  readonly processes: ProcessDirectory;
  readonly workerHealth: WorkerHealth;
  readonly regionCalls: RegionCalls | undefined;
  readonly rolloutGate: RolloutGate;
  gateway: ClusterGateway | undefined;
  tracer: Tracer | undefined;
  private processor: Processor | undefined;
  private readonly context: Context;
  private readonly stopping = new AbortController();
  private readonly processMetrics: ProcessMetrics;
  private readonly workerMetrics: WorkerMetrics;
  private store: RocksStore | undefined;
  private http: NestFastifyApplication | undefined;
  private registry: Registry | undefined;
  private intake: Intake | undefined;
  private dispatcher: Dispatcher | undefined;
  private auditor: Auditor | undefined;
  private incidents: Incidents | undefined;
  private historyService: HistoryService | undefined;
  private archive: Archive | undefined;

  constructor(
    private readonly config: Config,
    host: Host,
    private readonly workerInfo: WorkerInfo | undefined,
  ) {
    this.context = contextFor(config, host);
    const sealer = sealerFor(config);
    this.control = new Control(this.context, { sealer, configured: config.caller });
    this.processMetrics = new ProcessMetrics(this.context);
    this.workerMetrics = new WorkerMetrics(workerInfo, host.logger);
    this.workerHealth = new WorkerHealth(workerInfo);
    this.questionRouter = new QuestionRouter(
      config.clusterSecret,
      this.context,
      workerInfo,
      (question) => this.answer(question),
    );
    this.regionCalls = config.regions && new RegionCalls(config.regions, host);
    this.history = new ClusterHistory(this.context, this.questionRouter.askHistory);
    this.processes = new ProcessDirectory(this.context, this.stopping.signal);
    this.rolloutGate = new RolloutGate({
      hasApi: config.roles.has('api'),
      state: () =>
        warmStateOf([
          !config.roles.has('processor') || this.processor?.isWarm,
          !config.roles.has('audit') || this.historyService?.isComplete,
        ]),
      askAllWorkers: (question) => this.questionRouter.askAllWorkers(question),
      ask: (address, question) => this.questionRouter.ask(address, question),
      listProcesses: (withinMs) => this.processes.list(withinMs),
    });
  }

  /** Waits for the log for as long as it takes, and returns the URL that the process listens on. */
  async start(signal: AbortSignal): Promise<string> {
    const { config, context, questionRouter } = this;
    const { clock, clockCheck, log, logger, topics } = context;
    if (config.tracing) this.tracer = await openTracer(config.tracing, context);
    if (config.roles.has('processor')) {
      this.store = await RocksStore.open(join(config.dataDir, 'state'), logger);
    }
    await persist(clock, signal, () => openTopics(context, config, signal));
    await this.control.start(signal);
    // On the embedded log there is no other process to wait for.
    if (config.mode === 'dev' && !config.kafka) await this.control.raiseFormat();
    if (config.archive) {
      this.archive = await Archive.start(context, this.control, config.archive, signal);
    }
    clockCheck.probeWhileUntrusted(log, topics, this.stopping.signal).catch(context.fail);

    if (config.roles.has('api'))
      this.gateway = new ClusterGateway(context, questionRouter.askOwner);
    this.http = await createHttpApp(RootModule.register(config, context, this), context);
    const { url, address: advertised } = await listen(this.http, config.http);
    const fastify = this.http.getHttpAdapter().getInstance();
    const address = await questionRouter.open(advertised, (request, response) =>
      fastify.routing(request, response),
    );
    const { version } = thisRelease();
    const roles = [...config.roles];
    const self = {
      address,
      startId: this.workerInfo?.startId ?? newStartId(context.random),
      hostname: hostname(),
      zone: config.zone ?? null,
      roles,
      version,
      newestFormat: NEWEST_FORMAT,
    };
    this.processes.introduce(self, peersOf(self, this.workerInfo));

    if (this.store) {
      const settings = processorSettingsOf(config, address);
      const processorContext = {
        ...context,
        keyValueStore: this.store,
        settings,
        control: this.control,
        regions:
          this.regionCalls && regionLinkOver(this.regionCalls, this.control, topics.partitionCount),
      };
      this.processor = new Processor(processorContext, this.control, questionRouter.askOwner);
      await this.processor.start();
    }
    if (config.roles.has('dispatcher')) this.dispatcher = this.newDispatcher();
    if (config.roles.has('audit')) {
      const historyStore = openHistoryThread(join(config.dataDir, 'history'), context);
      const areCoresShort = watchForCoreShortage(config.workers);
      this.historyService = new HistoryService(context, historyStore, {
        ...config,
        address,
        areCoresShort,
      });
      await this.historyService.start();
    }
    if (this.gateway || config.roles.has('audit')) await this.startPublicTopics(this.http);

    const backEnd = config.kafka ? 'kafka' : 'embedded';
    logger.info(
      { url, address, roles, log: backEnd, version, format: context.format.version },
      this.workerInfo ? 'A worker has started' : 'Started',
    );
    return url;
  }

  async metrics(): Promise<string> {
    const answers = await this.questionRouter.askAllWorkers({ type: 'Measure' });
    return renderMetrics(this.workerMetrics.figuresOf(answers));
  }

  async whyNotReady(): Promise<string | undefined> {
    if (this.stopping.signal.aborted) return 'This process is stopping.';
    const { first } = this.context.log.faults;
    if (first !== undefined || !this.gateway) return first;
    return (await this.gateway.canAppend()) ? undefined : 'This process cannot write to the log.';
  }

  /** Safe to call after a start that failed half way. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all([this.stopAnswering(), this.dispatcher?.stop(this.config.drainTimeoutMs)]);
    await this.control.stop();
    await Promise.all([
      this.context.log.close(),
      this.store?.close(),
      this.questionRouter.close(),
      this.regionCalls?.close(),
      this.registry?.close(),
      this.tracer?.close(),
    ]);
  }

  private async answer(question: AnyQuestion): Promise<AnyAnswer | undefined> {
    const { gateway, processor, dispatcher, historyService, archive } = this;
    if (question.type === 'HistoryQuestion') return historyService?.answer(question);
    if (question.type === 'TellWarmth') return this.rolloutGate.warmth;
    if (question.type !== 'Measure') return processor?.answer(question);
    const metrics = await this.processMetrics.measure([
      gateway,
      processor,
      dispatcher,
      historyService,
      archive,
    ]);
    this.workerMetrics.save(metrics);
    return { type: 'Measured', metrics };
  }

  private async startPublicTopics(http: NestFastifyApplication): Promise<void> {
    const { config, context, control, gateway } = this;
    if (config.schemaRegistry) {
      const ownSubject = subjectOf(context.topics.requests);
      this.registry = await Registry.open(config.schemaRegistry, ownSubject, context);
      this.registerSchemas(this.registry).catch((error: unknown) => {
        if (!this.stopping.signal.aborted) context.fail(error);
      });
    }
    const publisher = new Publisher(context, this.registry);
    if (config.roles.has('audit')) {
      const publicEvents = new PublicEvents(context, publisher, control);
      this.incidents = new Incidents(context, control);
      this.auditor = new Auditor(context, [followedBy(publicEvents, this.incidents)]);
    }
    // No other program can write to the embedded log.
    if (gateway && config.kafka) {
      const decoder = new RequestDecoder(this.registry, context.logger);
      this.intake = await startIntake(http, { ...context, gateway, control, decoder, publisher });
    }
  }

  /** It goes on behind the start, for as long as the registry takes. */
  private async registerSchemas(registry: Registry): Promise<void> {
    const { logger, topics } = this.context;
    const ids = await Promise.all(
      subjectsOf(topics).map(({ subject, text }) =>
        registry.idOf(subject, text, this.stopping.signal),
      ),
    );
    logger.info({ ids }, 'The registry has the public schemas');
  }

  /**
   * An owner is asked over HTTP until it has handed over, and requests need an owner until they end.
   * Every group is left before the port closes, since other processes take a closed port for a death.
   */
  private async stopAnswering(): Promise<void> {
    await Promise.all([
      this.intake?.stop(),
      this.gateway?.endPulls(),
      this.processor?.handOver(this.config.drainTimeoutMs / 2),
      this.dispatcher?.leave(),
      this.historyService?.leave(),
      this.auditor?.stop().then(() => this.incidents?.close()),
      this.archive?.stop(),
    ]);
    await this.http?.close();
    await Promise.all([this.gateway?.close(), this.processor?.stop(), this.historyService?.stop()]);
  }

  private newDispatcher(): Dispatcher {
    const { config, context, control } = this;
    const isOurs = (topic: string): boolean => control.isOurTopic(topic);
    const { webhookCa, webhookProxy } = config;
    const { credentials } = control;
    const options = { callers: control, credentials, isOurs, webhookCa, webhookProxy };
    return new Dispatcher(context, createSender({ ...options, tracer: this.tracer }, context));
  }
}
