import { setImmediate as nextTurn } from 'node:timers/promises';
import { Tocsin } from '@tocsin/client';
import { TEST_SECRETS } from '../test/support/tocsin-process';
import { EmptyHandler } from './empty-handler';

/** As many jobs as graphile-worker keeps in its local queue. */
const CONCURRENCY = 2000;

const [url = '', queue = ''] = process.argv.slice(2);
const tocsin = new Tocsin({ url, apiKey: TEST_SECRETS.TOCSIN_API_KEY });
const handler = new EmptyHandler();

const openAcks = new Set<Promise<unknown>>();
const ack = tocsin.queues.ack.bind(tocsin.queues);
tocsin.queues.ack = (name, receipts) => {
  const call = ack(name, receipts).finally(() => openAcks.delete(call));
  openAcks.add(call);
  return call;
};

tocsin.work(queue, ({ triggerId, fireAt }) => handler.handle(triggerId, Date.parse(fireAt)), {
  concurrency: CONCURRENCY,
});

/** It tells its parent once that many jobs have been handled, and their acks answered. */
async function report(count: number): Promise<void> {
  const latenessMs = await handler.collect(count);
  // The last ack leaves in the turn after its job ends.
  await nextTurn();
  await nextTurn();
  await Promise.all(openAcks);
  process.send?.(latenessMs);
}

process.on('message', (count: number) => void report(count));
process.on('disconnect', () => process.exit());
process.send?.('ready');
