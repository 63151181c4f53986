import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { TEST_SECRETS } from '../../test/support/tocsin-process';
import { historyCaughtUp } from '../gauges';
import { dueAtIn, keyIn, nameIn, type Series } from '../load';
import type { Order } from '../peers/peer-process';
import { CONNECTIONS } from '../poster';
import type { Rig } from '../rig';
import { type Server, startPostgres, startRedis } from './servers';

/** One destination may use this much of a caller's `maxConcurrentCalls`. */
const DESTINATION_SHARE = 0.8;
const PULLED = { callbackUrl: undefined, pull: true, queue: 'jobs' };

/** One system, started afresh. */
export interface Contender {
  readonly name: string;
  /** Takes `POST /v1/triggers`. */
  readonly url: string;
  /** Registers in bulk, and gives the ids once every one is acknowledged. */
  add(series: Series): Promise<string[]>;
  /** Resolves once they could fire. For a peer, that is at once. */
  applied(ids: readonly string[]): Promise<void>;
  /** Waits until its worker has had this many jobs, and gives the lateness of each. */
  handled(count: number): Promise<number[]>;
  /** Cancels triggers that have keys, with a call for each. */
  cancel(ids: readonly string[]): Promise<unknown>;
  /** Resolves once no work is put off. A peer puts off none. */
  settled(): Promise<void>;
  /** Lets it have `CONNECTIONS` requests open at the receiver, as a peer has already. */
  useAllConnections(): Promise<void>;
  stop(): Promise<void>;
}

async function startWorker({ nodeFlags }: Rig, url: string): Promise<ChildProcess> {
  const execArgv = [...process.execArgv, ...nodeFlags];
  const child = fork(join(__dirname, '../worker-process.ts'), [url, PULLED.queue], { execArgv });
  await once(child, 'message');
  return child;
}

async function startTocsin(rig: Rig): Promise<Contender> {
  const { tocsin, client } = await rig.startServing();
  let worker: ChildProcess | undefined;
  return {
    name: 'Tocsin',
    url: tocsin.url,
    add: (series) =>
      rig.register(
        client,
        series.count,
        (index) => dueAtIn(series, index),
        series.isForWorkers ? PULLED : undefined,
        (index) => keyIn(series, index),
      ),
    applied: (ids) => rig.applied(client, ids),
    async handled(count) {
      worker ??= await startWorker(rig, tocsin.url);
      worker.send(count);
      return ((await once(worker, 'message')) as [number[]])[0];
    },
    cancel: (ids) => Promise.all(ids.map((id) => client.cancel(id))),
    settled: () => historyCaughtUp(client),
    async useAllConnections() {
      const admin = rig.clientOf(tocsin, TEST_SECRETS.TOCSIN_ADMIN_KEY);
      const { status, text } = await admin.call('PUT', '/v1/admin/callers/dev', {
        ...(await admin.call('GET', '/v1/admin/callers/dev')).json,
        maxConcurrentCalls: CONNECTIONS / DESTINATION_SHARE,
      });
      if (status !== 200) throw new Error(`The caller was not changed: ${text}`);
    },
    stop: () => Promise.resolve(worker?.disconnect()),
  };
}

const peer =
  (name: string, startServer: () => Promise<Server>) =>
  async ({ receiver, nodeFlags }: Rig): Promise<Contender> => {
    const server = await startServer();
    const child = fork(
      join(__dirname, '../peers/peer-process.ts'),
      [name, server.url, receiver.url],
      {
        execArgv: [...process.execArgv, ...nodeFlags],
      },
    );
    const exited = once(child, 'exit');
    const ended = exited.then(() => Promise.reject(new Error(`${name} has ended`)));
    const [url] = (await Promise.race([once(child, 'message'), ended])) as [string];
    const waiting: ((result: number[]) => void)[] = [];
    child.on('message', ([number, result]: [number, number[]]) => waiting[number]?.(result));
    const carryOut = (order: Order): Promise<number[]> =>
      Promise.race([
        new Promise<number[]>((resolve) => child.send([waiting.push(resolve) - 1, order])),
        ended,
      ]);
    return {
      name,
      url,
      async add(series) {
        await carryOut({ add: series });
        return Array.from({ length: series.count }, (_, index) => nameIn(series, index));
      },
      applied: () => Promise.resolve(),
      handled: (count) => carryOut({ handle: count }),
      cancel: (ids) => carryOut({ cancel: ids }),
      settled: () => Promise.resolve(),
      useAllConnections: () => Promise.resolve(),
      async stop() {
        child.kill('SIGKILL');
        await exited;
        await server.stop();
      },
    };
  };

export const CONTENDERS = {
  Tocsin: startTocsin,
  BullMQ: peer('bullmq', startRedis),
  'pg-boss': peer('pg-boss', startPostgres),
  'graphile-worker': peer('graphile-worker', startPostgres),
};

export type ContenderName = keyof typeof CONTENDERS;
