import { readFileSync } from 'node:fs';
import { Topics } from '@tocsin/runtime';
import { uniquePrefix } from '../test/kafka';
import { ApiClient } from '../test/support/api-client';
import { type ProcessOptions, TOCSIN_BIN, TocsinProcess } from '../test/support/tocsin-process';
import type { Figures } from './figures';
import { inBatches, PAYLOAD } from './load';
import type { RemoteReceiver } from './remote-receiver';
import { TopicProbe } from './topic-probe';

/** Counts of triggers, apart from the seconds. */
export type Sizes = Readonly<
  Record<
    | 'warmUp'
    | 'burst'
    | 'batch'
    | 'steadySeconds'
    | 'sustainedSeconds'
    | 'pending'
    | 'schedules'
    | 'history'
    | 'failover',
    number
  >
>;

export type Scenario = (rig: Rig, sizes: Sizes) => Promise<Figures>;

/** That of `tocsin dev`. */
export const PARTITIONS = 4;

const CALL_LIMIT_MS = 60_000;

/** What a `tocsin` command gives to Node. */
function shebangFlags(bin = TOCSIN_BIN): string[] {
  const [shebang = ''] = readFileSync(bin, 'utf8').split('\n', 1);
  return shebang.match(/(?<= )--\S+/g) ?? [];
}

/** One scenario's Tocsin processes, with default settings, on topics of their own. */
export class Rig {
  readonly topics: TopicProbe;
  private readonly prefix = uniquePrefix();
  private readonly processes: TocsinProcess[] = [];
  private readonly clients: ApiClient[] = [];
  private readonly cleanUps: (() => void)[] = [];

  constructor(
    private readonly brokers: readonly string[],
    readonly receiver: RemoteReceiver,
    private readonly profiling: readonly string[],
  ) {
    this.topics = new TopicProbe(brokers, new Topics(this.prefix, PARTITIONS));
  }

  /** For the peers, which get the same as Tocsin. */
  get nodeFlags(): string[] {
    return [...shebangFlags(), ...this.profiling];
  }

  async start(
    roles = 'all',
    flags: readonly string[] = [],
    more: Omit<ProcessOptions, 'args'> = {},
  ): Promise<TocsinProcess> {
    const log = ['--kafka', this.brokers.join(), '--topic-prefix', this.prefix];
    const args = ['dev', ...log, '--roles', roles, '--workers', 'auto', ...flags];
    const nodeFlags = [...shebangFlags(more.bin), ...this.profiling, ...(more.nodeFlags ?? [])];
    const tocsin = await TocsinProcess.prepare({ ...more, args, nodeFlags });
    this.processes.push(tocsin);
    return tocsin.start();
  }

  clientOf(tocsin: TocsinProcess, key?: string): ApiClient {
    const client = new ApiClient(tocsin.url, key, CALL_LIMIT_MS);
    this.clients.push(client);
    return client;
  }

  /** One process with every role. */
  async startServing(
    partitions = PARTITIONS,
  ): Promise<{ tocsin: TocsinProcess; client: ApiClient }> {
    this.topics.names = new Topics(this.prefix, partitions);
    const tocsin = await this.start('all', ['--partitions', String(partitions)]);
    await tocsin.serving(partitions);
    return { tocsin, client: this.clientOf(tocsin) };
  }

  /** The same, once it has delivered enough for the compilers to warm up. */
  async startWarm(partitions?: number): Promise<{ tocsin: TocsinProcess; client: ApiClient }> {
    const started = await this.startServing(partitions);
    const startAt = Date.now();
    await this.receiver.receive(
      await this.register(started.client, 10_000, (index) => startAt + Math.floor(index * 0.3)),
    );
    return started;
  }

  trigger(fireAt: number, fields?: object): object {
    return {
      callbackUrl: this.receiver.url,
      payload: PAYLOAD,
      fireAt: new Date(fireAt).toISOString(),
      ...fields,
    };
  }

  /** Registers in batches, and returns the ids in order. */
  async register(
    client: ApiClient,
    count: number,
    fireAtOf: (index: number) => number,
    fields?: object,
    keyOf?: (index: number) => string | undefined,
  ): Promise<string[]> {
    const triggerIds = new Array<string>(count);
    // The load shares the cores, so it writes only what differs between triggers.
    const rest = JSON.stringify({ ...this.trigger(0, fields), fireAt: undefined }).slice(1);
    const itemAt = (index: number): string => {
      const key = keyOf?.(index);
      const fireAt = new Date(fireAtOf(index)).toISOString();
      return `{${key ? `"key":"${key}",` : ''}"fireAt":"${fireAt}",${rest}`;
    };
    await inBatches(count, async (indexes) => {
      const body = `{"triggers":[${indexes.map(itemAt).join()}]}`;
      const { json, text } = await client.call('POST', '/v1/triggers/batch', body);
      const results = (json.results ?? [{}]) as { triggerId?: string }[];
      results.forEach(({ triggerId }, place) => {
        if (triggerId === undefined) throw new Error(`A register failed: ${text.slice(0, 300)}`);
        triggerIds[indexes[place] ?? 0] = triggerId;
      });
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

  afterClosing(cleanUp: () => void): void {
    this.cleanUps.push(cleanUp);
  }

  async close(): Promise<void> {
    await this.topics.close();
    await Promise.all(this.clients.map((client) => client.close()));
    for (const tocsin of this.processes.toReversed()) {
      await tocsin.stop('SIGTERM');
      await tocsin.dispose();
    }
    for (const cleanUp of this.cleanUps) cleanUp();
  }
}
