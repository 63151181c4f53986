import { segment, type Transport } from './transport';
import type { Queue, QueueSettings } from './types/admin';
import type { Job, NackOptions, PullOptions, ReceiptResult } from './types/pull';

export class Queues {
  constructor(private readonly transport: Transport) {}

  /** Those that have a limit or are paused. With `withWork`, also those that have triggers, with their counts. */
  async list({ withWork = false } = {}): Promise<Queue[]> {
    return (await this.transport.get<{ items: Queue[] }>('queues', withWork ? { withWork } : {}))
      .items;
  }

  get(name: string): Promise<Queue> {
    return this.transport.get(`queues/${segment(name)}`);
  }

  /** Changes the settings that are given. Null removes a limit. */
  update(name: string, settings: QueueSettings): Promise<Queue> {
    const path = `queues/${segment(name)}`;
    return this.transport.call({ method: 'PATCH', path, body: settings });
  }

  /** Takes due triggers under a lease. `Tocsin.work` makes this call and the next four for you. */
  async pull(name: string, { signal, ...body }: PullOptions = {}): Promise<Job[]> {
    const path = `queues/${segment(name)}/pull`;
    const waitMs = Math.ceil((body.waitSeconds ?? 0) * 1000);
    const call = { method: 'POST', path, body, waitMs, signal } as const;
    return (await this.transport.call<{ items: Job[] }>(call)).items;
  }

  /** They are done. As with the next three, there is one result for each receipt, in order. */
  ack(name: string, receipts: readonly string[]): Promise<ReceiptResult[]> {
    return this.report(name, 'ack', { receipts });
  }

  /** They failed, and each spends an attempt. */
  nack(
    name: string,
    receipts: readonly string[],
    options: NackOptions = {},
  ): Promise<ReceiptResult[]> {
    return this.report(name, 'nack', { receipts, ...options });
  }

  /** Gives them back with no attempt spent. */
  release(
    name: string,
    receipts: readonly string[],
    delaySeconds?: number,
  ): Promise<ReceiptResult[]> {
    return this.report(name, 'release', { receipts, delaySeconds });
  }

  /** Makes their leases last for this long from now. */
  extend(
    name: string,
    receipts: readonly string[],
    leaseSeconds: number,
  ): Promise<ReceiptResult[]> {
    return this.report(name, 'extend', { receipts, leaseSeconds });
  }

  private async report(name: string, word: string, body: object): Promise<ReceiptResult[]> {
    const call = { method: 'POST', path: `queues/${segment(name)}/${word}`, body } as const;
    return (await this.transport.call<{ results: ReceiptResult[] }>(call)).results;
  }
}
