import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import PgBoss from 'pg-boss';
import type { Job, OpenQueue } from './queue';

const QUEUE = 'hooks';
const BATCH_SIZE = 2500;
/** Two, so that one sends while the other waits for the database. */
const FETCHERS = 2;
/** Its own `work` polls twice a second at most, so it is driven through `fetch`. */
const POLL_MS = 50;

/** A job's id must be a UUID. */
const idOf = (key: string): string => hash('md5', key);

export const open: OpenQueue = async (connectionString, work) => {
  const boss = await new PgBoss({ connectionString, max: 20 }).start();
  await boss.createQueue(QUEUE);

  async function keepFetching(delayMs: number): Promise<never> {
    await sleep(delayMs);
    for (;;) {
      const jobs = await boss.fetch<Job>(QUEUE, { batchSize: BATCH_SIZE, priority: false });
      await Promise.all(jobs.map(({ data }) => work(data)));
      if (jobs.length > 0)
        await boss.complete(
          QUEUE,
          jobs.map(({ id }) => id),
        );
      if (jobs.length < BATCH_SIZE) await sleep(POLL_MS);
    }
  }
  for (let index = 0; index < FETCHERS; index++) void keepFetching((index * POLL_MS) / FETCHERS);

  return {
    add: (job) => boss.send(QUEUE, job, { startAfter: new Date(job.dueAt) }),
    addAll: (jobs) =>
      boss.insert(
        jobs.map((data) => ({
          id: data.key && idOf(data.key),
          name: QUEUE,
          data,
          startAfter: new Date(data.dueAt),
        })),
      ),
    cancel: (key) => boss.cancel(QUEUE, idOf(key)),
  };
};
