import {
  Inject,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
  SetMetadata,
} from '@nestjs/common';
import { DiscoveryService, MetadataScanner, Reflector } from '@nestjs/core';
import { Tocsin } from '../tocsin';
import type { JobHandler, WorkOptions } from '../work/worker';

const WORKER = Symbol('TocsinWorker');

export interface WorkerOptions extends WorkOptions {
  /** At shutdown, how long its jobs may run on before their signals abort. By default, to their end. */
  graceSeconds?: number;
}

type Stop = () => Promise<void>;
type Declaration = readonly [queue: string, options: WorkerOptions];

/**
 * Makes a provider's method the handler of a queue, as `Tocsin.work` takes one. The provider must be
 * a singleton, since a job belongs to no request.
 */
export const TocsinWorker = (queue: string, options: WorkerOptions = {}): MethodDecorator =>
  SetMetadata(WORKER, [queue, options] satisfies Declaration);

/** Starts the workers with the application, and drains them as it closes. */
@Injectable()
export class Workers implements OnApplicationBootstrap {
  private readonly logger = new Logger('TocsinWorker');

  constructor(
    @Inject(Tocsin) private readonly tocsin: Tocsin,
    @Inject(DiscoveryService) private readonly discovery: DiscoveryService,
    @Inject(MetadataScanner) private readonly scanner: MetadataScanner,
    @Inject(Reflector) private readonly reflector: Reflector,
  ) {}

  onApplicationBootstrap(): void {
    for (const wrapper of [...this.discovery.getProviders(), ...this.discovery.getControllers()]) {
      const instance: unknown = wrapper.instance;
      if (typeof instance !== 'object' || instance === null || wrapper.isAlias) continue;
      for (const name of this.scanner.getAllMethodNames(
        Object.getPrototypeOf(instance) as object,
      )) {
        const method = Reflect.get(instance, name) as JobHandler;
        const declaration = this.reflector.get<Declaration | undefined>(WORKER, method);
        if (!declaration) continue;
        if (!wrapper.isDependencyTreeStatic())
          throw new TypeError(`Expected the provider of the worker ${name} to be a singleton.`);
        drainFirst(instance, this.start(declaration, method.bind(instance)));
      }
    }
  }

  private start([queue, options]: Declaration, handler: JobHandler): Stop {
    const onError = (error: unknown): void => this.logger.error(`${queue}: ${String(error)}`);
    const worker = this.tocsin.work(queue, handler, { onError, ...options });
    return () => worker.stop(options);
  }
}

/**
 * Nest destroys a global module last, when the pools that a job needs are closed. So a worker drains
 * as its own provider is destroyed, which is before the modules that it imports.
 */
function drainFirst(provider: Partial<OnModuleDestroy>, stop: Stop): void {
  const destroy = provider.onModuleDestroy?.bind(provider);
  provider.onModuleDestroy = () => stop().then(destroy);
}
