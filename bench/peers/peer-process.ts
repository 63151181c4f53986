import { createRequire } from 'node:module';
import fastify from 'fastify';
import { EmptyHandler } from '../empty-handler';
import { dueAtIn, inBatches, keyIn, nameIn, PAYLOAD, type Series } from '../load';
import { Poster } from '../poster';
import type { OpenQueue } from './queue';

export type Order =
  { readonly add: Series } | { readonly cancel: readonly string[] } | { readonly handle: number };

/** One peer's worker and its producer behind Fastify, in one process as Tocsin's roles are. */
async function serve([name, serverUrl = '', receiverUrl = '']: string[]): Promise<void> {
  const { open } = createRequire(__filename)(`./${name ?? ''}`) as { open: OpenQueue };
  const poster = new Poster(receiverUrl);
  const handler = new EmptyHandler();
  const queue = await open(serverUrl, ({ id, dueAt, payload, isEmpty }) => {
    if (!isEmpty) return poster.deliver(id, dueAt, payload);
    handler.handle(id, dueAt);
    return Promise.resolve();
  });

  let registered = 0;
  const app = fastify().post<{ Body: { fireAt: string; payload: unknown } }>(
    '/v1/triggers',
    async ({ body: { fireAt, payload } }, reply) => {
      const triggerId = `single-${registered++}`;
      await queue.add({ id: triggerId, dueAt: Date.parse(fireAt), payload });
      return reply.code(201).send({ triggerId, fireAt, status: 'pending' });
    },
  );

  const add = (series: Series): Promise<void> => {
    const jobAt = (index: number) => ({
      id: nameIn(series, index),
      key: keyIn(series, index),
      dueAt: dueAtIn(series, index),
      payload: PAYLOAD,
      isEmpty: series.isForWorkers,
    });
    return inBatches(series.count, (indexes) => queue.addAll(indexes.map(jobAt)));
  };
  const carryOut = async (order: Order): Promise<number[]> => {
    if ('handle' in order) return handler.collect(order.handle);
    await ('add' in order
      ? add(order.add)
      : Promise.all(order.cancel.map((key) => queue.cancel(key))));
    return [];
  };
  process.on('message', ([number, order]: [number, Order]) => {
    void carryOut(order).then((result) => process.send?.([number, result]));
  });
  process.send?.(await app.listen({ host: '127.0.0.1', port: 0 }));
}

process.on('disconnect', () => process.exit());
void serve(process.argv.slice(2));
