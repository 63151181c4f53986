import { Admin } from './admin';
import { DeadLetters } from './dead-letters';
import { Queues } from './queues';
import { Schedules } from './schedules';
import { type ClientOptions, Transport } from './transport';
import { Triggers } from './triggers';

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
  readonly admin: Admin;

  constructor(options: ClientOptions) {
    const transport = new Transport(options);
    this.triggers = new Triggers(transport);
    this.schedules = new Schedules(transport);
    this.deadLetters = new DeadLetters(transport);
    this.queues = new Queues(transport);
    this.admin = new Admin(transport);
  }
}
