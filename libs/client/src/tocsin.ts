import { Admin } from './admin';
import { Credentials } from './credentials';
import { DeadLetters } from './dead-letters';
import { Notices } from './notices';
import { Queues } from './queues';
import { Schedules } from './schedules';
import { type ClientOptions, Transport } from './transport';
import { Triggers } from './triggers';
import type { Applied } from './types/incidents';
import type { Schemas } from './types/schemas';
import { type JobHandler, Worker, type WorkOptions } from './work/worker';

/** A large file makes thousands of changes, one after another. */
const APPLY_WITHIN_MS = 240_000;

/**
 * @example
 * const tocsin = new Tocsin({ url: 'http://127.0.0.1:8080', apiKey });
 * await tocsin.triggers.add({ callbackUrl: 'https://shop.example/expire', delaySeconds: 420 });
 */
export class Tocsin {
  readonly triggers: Triggers;
  readonly schedules: Schedules;
  readonly deadLetters: DeadLetters;
  readonly queues: Queues;
  readonly credentials: Credentials;
  readonly notices: Notices;
  readonly admin: Admin;
  private readonly transport: Transport;

  constructor(options: ClientOptions) {
    const transport = (this.transport = new Transport(options));
    this.triggers = new Triggers(transport);
    this.schedules = new Schedules(transport);
    this.deadLetters = new DeadLetters(transport);
    this.queues = new Queues(transport);
    this.credentials = new Credentials(transport);
    this.notices = new Notices(transport);
    this.admin = new Admin(transport);
  }

  /** The secret that signs this caller's webhooks. */
  async signingSecret(): Promise<string> {
    return (await this.transport.get<Schemas['SigningSecret']>('signing-secret')).signingSecret;
  }

  /** Makes callers and their resources match a description. A string is its JSON text. */
  apply(request: Schemas['ApplyRequest'] | string): Promise<Applied> {
    return this.transport.call({
      method: 'POST',
      path: 'apply',
      body: request,
      waitMs: APPLY_WITHIN_MS,
    });
  }

  /**
   * Runs the handler for each trigger with `pull` that comes due in the queue, until `stop` is called.
   *
   * @example
   * const worker = tocsin.work('mail', (job, { signal }) => send(job.payload, signal), { concurrency: 10 });
   */
  work<Payload = unknown>(
    queue: string,
    handler: JobHandler<Payload>,
    options: WorkOptions = {},
  ): Worker {
    return new Worker(this.queues, queue, handler as JobHandler, options);
  }
}
