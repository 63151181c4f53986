// Five workers that print each lease as they get it and let it go: QUEUE LEASE_SECONDS URL…
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Tocsin } from '@tocsin/client';
import { TEST_SECRETS } from '../../support/tocsin-process';

const WORKERS = 5;
const [queue = '', leaseSeconds, ...urls] = process.argv.slice(2);
const clients = urls.map(
  (url) => new Tocsin({ url, apiKey: TEST_SECRETS.TOCSIN_API_KEY, maxRetries: 0 }),
);

/** Nothing is left in a buffer when the process is killed. */
const print = (line: object): unknown =>
  writeSync(1, `${JSON.stringify({ ...line, at: Date.now() })}\n`);

async function work(number: number): Promise<never> {
  let turn = number;
  async function throughAny<Result>(call: (client: Tocsin) => Promise<Result>): Promise<Result> {
    for (;;) {
      const client = clients[turn++ % clients.length];
      const result = client && (await call(client).catch(() => undefined));
      if (result) return result;
      await sleep(50);
    }
  }
  for (let batch = 0; ; batch++) {
    const order = { max: 100, waitSeconds: 5, leaseSeconds: Number(leaseSeconds) };
    const jobs = await throughAny(({ queues }) => queues.pull(queue, order));
    if (jobs.length === 0) continue;
    const name = `${process.pid} ${number} ${batch}`;
    print({
      name,
      leases: jobs.map(({ triggerId, leaseUntil }) => [triggerId, Date.parse(leaseUntil)]),
    });
    await sleep(100);
    print({ name });
    await throughAny(({ queues }) =>
      queues.ack(
        queue,
        jobs.map(({ receipt }) => receipt),
      ),
    );
  }
}

process.stdin.on('end', () => process.exit()).resume();
for (let number = 0; number < WORKERS; number++) void work(number);
