import { recordsBetween, Topics } from '@tocsin/journal';
import { KafkaLog } from '@tocsin/log';
import { testHost } from '@tocsin/system/testing';
import { uniquePrefix } from '../test/kafka';
import { ApiClient } from '../test/support/api-client';
import { TocsinProcess } from '../test/support/tocsin-process';
import type { Figures } from './figures';
import type { RemoteReceiver } from './remote-receiver';

/** The counts that the command line can set. */
export interface Sizes {
  readonly schedules: number;
  readonly history: number;
}

export type Scenario = (rig: Rig, sizes: Sizes) => Promise<Figures>;

/** That of `tocsin dev`. */
export const PARTITIONS = 4;

/** 200 bytes as JSON. */
const PAYLOAD = { note: 'x'.repeat(189) };
const BATCH_SIZE = 1000;
const BATCHES_AT_ONCE = 4;

export async function residentMiB(client: ApiClient): Promise<number> {
  const { text } = await client.call('GET', '/metrics');
  return Math.round(Number(/^process_resident_memory_bytes (.+)$/m.exec(text)?.[1]) / 2 ** 20);
}

async function inBatches(count: number, send: (indexes: number[]) => Promise<void>): Promise<void> {
  let next = 0;
  const sendBatches = async (): Promise<void> => {
    while (next < count) {
      const first = next;
      next = Math.min(count, first + BATCH_SIZE);
      await send(Array.from({ length: next - first }, (_, index) => first + index));
    }
  };
  await Promise.all(Array.from({ length: BATCHES_AT_ONCE }, sendBatches));
}

/** One scenario's Tocsin processes, with default settings, on topics of their own. */
export class Rig {
  private readonly prefix = uniquePrefix();
  private readonly processes: TocsinProcess[] = [];
  private readonly clients: ApiClient[] = [];

  constructor(
    private readonly brokers: readonly string[],
    readonly receiver: RemoteReceiver,
    private readonly nodeFlags: readonly string[],
  ) {}

  async start(roles = 'all'): Promise<TocsinProcess> {
    const args = [
      'dev',
      '--kafka',
      this.brokers.join(),
      '--topic-prefix',
      this.prefix,
      '--roles',
      roles,
    ];
    const tocsin = await TocsinProcess.prepare({ args, nodeFlags: this.nodeFlags });
    this.processes.push(tocsin);
    return tocsin.start();
  }

  clientOf(tocsin: TocsinProcess, key?: string): ApiClient {
    const client = new ApiClient(tocsin.url, key);
    this.clients.push(client);
    return client;
  }

  /** One process with every role, once it has delivered enough for the compilers to warm up. */
  async startWarm(): Promise<{ tocsin: TocsinProcess; client: ApiClient }> {
    const tocsin = await this.start();
    await tocsin.serving(PARTITIONS);
    const client = this.clientOf(tocsin);
    await this.receiver.receive(await this.register(client, 10_000, () => Date.now()));
    return { tocsin, client };
  }

  trigger(fireAt: number, fields?: object): object {
    return {
      callbackUrl: this.receiver.url,
      payload: PAYLOAD,
      fireAt: new Date(fireAt).toISOString(),
      ...fields,
    };
  }

  /** Registers in batches, and returns the ids. */
  async register(
    client: ApiClient,
    count: number,
    fireAtOf: (index: number) => number,
    fields?: object,
  ): Promise<string[]> {
    const triggerIds: string[] = [];
    await inBatches(count, async (indexes) => {
      const batch = indexes.map((index) => this.trigger(fireAtOf(index), fields));
      const { json, text } = await client.registerBatch(batch);
      const results = (json.results ?? [{}]) as { triggerId?: string }[];
      for (const { triggerId } of results) {
        if (triggerId === undefined) throw new Error(`A register failed: ${text.slice(0, 300)}`);
        triggerIds.push(triggerId);
      }
    });
    return triggerIds;
  }

  /** Puts in batches, and returns the names once the owners have decided on every one. */
  async putSchedules(client: ApiClient, count: number, fields: object): Promise<string[]> {
    const nameAt = (index: number): string => `user-${index}`;
    const schedule = { callbackUrl: this.receiver.url, payload: PAYLOAD, ...fields };
    await inBatches(count, async (indexes) => {
      const schedules = indexes.map((index) => ({ name: nameAt(index), ...schedule }));
      for (let isDecided = false; !isDecided;) {
        const { json, text } = await client.call('POST', '/v1/schedules/batch', { schedules });
        const results = (json.results ?? [{ httpStatus: 500 }]) as { httpStatus: number }[];
        if (results.some(({ httpStatus }) => httpStatus > 202))
          throw new Error(`A put failed: ${text.slice(0, 300)}`);
        isDecided = results.every(({ httpStatus }) => httpStatus !== 202);
      }
    });
    return Array.from({ length: count }, (_, index) => nameAt(index));
  }

  /** Resolves once the owners have applied every register so far, since a read waits for that. */
  async applied(client: ApiClient, triggerIds: readonly string[]): Promise<void> {
    for (const triggerId of triggerIds.slice(-100)) {
      let status;
      do ({ status } = await client.get(triggerId));
      while (status === 503);
      if (status !== 200) throw new Error(`Expected to read ${triggerId}, but got ${status}`);
    }
  }

  /** How much has been written to the journal since a moment. */
  async journalBytesSince(fromAt: number): Promise<number> {
    const topics = new Topics(this.prefix, PARTITIONS);
    const settings = { brokers: this.brokers, createTopics: false, sessionTimeoutMs: 6000 };
    const log = new KafkaLog(settings, testHost());
    let bytes = 0;
    await log.open(topics.specs);
    for (const journal of topics.partitions.map((partition) => topics.journal(partition))) {
      const range = [0, await log.endOffset(journal)] as const;
      for await (const record of recordsBetween(
        log,
        journal,
        range,
        new AbortController().signal,
      )) {
        if (record.appendedAt >= fromAt) bytes += record.value.length;
      }
    }
    await log.close();
    return bytes;
  }

  async close(): Promise<void> {
    await Promise.all(this.clients.map((client) => client.close()));
    for (const tocsin of this.processes.toReversed()) {
      await tocsin.stop('SIGTERM');
      await tocsin.dispose();
    }
  }
}
