import { Admin } from './admin';
import { Credentials } from './credentials';
import { DeadLetters } from './dead-letters';
import { Queues } from './queues';
import { Schedules } from './schedules';
import { type ClientOptions, Transport } from './transport';
import { Triggers } from './triggers';
import { type JobHandler, Worker, type WorkOptions } from './work/worker';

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
  readonly admin: Admin;

  constructor(options: ClientOptions) {
    const transport = new Transport(options);
    this.triggers = new Triggers(transport);
    this.schedules = new Schedules(transport);
    this.deadLetters = new DeadLetters(transport);
    this.queues = new Queues(transport);
    this.credentials = new Credentials(transport);
    this.admin = new Admin(transport);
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
