import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { dueAtIn, type Series } from '../load';
import type { Rig } from '../rig';
import { type Server, startPostgres, startRedis } from './servers';

/** One system, started afresh. */
export interface Contender {
  /** Takes `POST /v1/triggers`. */
  readonly url: string;
  /** Registers in bulk, and gives the ids once every one is acknowledged. */
  add(series: Series): Promise<string[]>;
  /** Resolves once they could fire. For a peer, that is at once. */
  applied(ids: readonly string[]): Promise<void>;
  stop(): Promise<void>;
}

async function startTocsin(rig: Rig): Promise<Contender> {
  const { tocsin, client } = await rig.startServing();
  return {
    url: tocsin.url,
    add: (series) => rig.register(client, series.count, (index) => dueAtIn(series, index)),
    applied: (ids) => rig.applied(client, ids),
    stop: () => Promise.resolve(),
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
    const nextMessage = async (): Promise<unknown> => {
      const [message] = (await Promise.race([once(child, 'message'), exited])) as unknown[];
      if (typeof message !== 'string') throw new Error(`${name} has ended`);
      return message;
    };
    return {
      url: String(await nextMessage()),
      async add(series) {
        child.send(series);
        await nextMessage();
        return Array.from({ length: series.count }, (_, index) => `${series.startAt}-${index}`);
      },
      applied: () => Promise.resolve(),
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
