export type Role = 'api' | 'processor' | 'dispatcher' | 'audit';

export interface Service {
  readonly name: string;
  readonly roles: readonly string[];
  /** The URL by which the other services know it, and so by which it is listed as an owner. */
  readonly address: string;
}

/**
 * A running cluster with at least two of each of the api, processor and dispatcher roles, no two
 * of those roles in one service, and the test secrets.
 */
export interface Deployment {
  readonly services: readonly Service[];
  /** The test's receiver, as the services reach it. */
  readonly receiverUrl: string;
  /** Where the test reaches an API instance or a processor. A restart can change it. */
  urlOf(name: string): Promise<string>;
  /** SIGKILL. Like `stop`, it resolves once the service is gone. */
  kill(name: string): Promise<void>;
  /** SIGTERM. Rejects unless the service exits cleanly. */
  stop(name: string): Promise<void>;
  /** Resolves once the service listens. Does nothing to one that is running. */
  start(name: string): Promise<void>;
  /** The services' recent output, to explain a failure. */
  logs(): Promise<string>;
  dispose(): Promise<void>;
}
