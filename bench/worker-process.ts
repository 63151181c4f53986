import { EventEmitter, once } from 'node:events';
import { Tocsin } from '@tocsin/client';
import { TEST_SECRETS } from '../test/support/tocsin-process';
import { EmptyHandler } from './empty-handler';

/** As many jobs as graphile-worker keeps in its local queue. */
const CONCURRENCY = 2000;

const [url = '', queue = ''] = process.argv.slice(2);
const tocsin = new Tocsin({ url, apiKey: TEST_SECRETS.TOCSIN_API_KEY });
const handler = new EmptyHandler();

const acks = new EventEmitter();
let [acked, awaited] = [0, 0];
const ack = tocsin.queues.ack.bind(tocsin.queues);
tocsin.queues.ack = async (name, receipts) => {
  const results = await ack(name, receipts);
  acked += results.filter(({ httpStatus }) => httpStatus < 300).length;
  acks.emit('answer');
  return results;
};

tocsin.work(queue, ({ triggerId, fireAt }) => handler.handle(triggerId, Date.parse(fireAt)), {
  concurrency: CONCURRENCY,
});

/** It tells its parent once that many jobs have been handled, and their acks answered. */
async function report(count: number): Promise<void> {
  const latenessMs = await handler.collect(count);
  awaited += count;
  while (acked < awaited) await once(acks, 'answer');
  process.send?.(latenessMs);
}

process.on('message', (count: number) => void report(count));
process.on('disconnect', () => process.exit());
process.send?.('ready');
