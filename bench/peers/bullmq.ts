import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import type { Job, OpenQueue } from './queue';

const CONCURRENCY = 200;

export const open: OpenQueue = async (serverUrl, work) => {
  const connect = () => ({ connection: new Redis(serverUrl, { maxRetriesPerRequest: null }) });
  const queue = new Queue<Job>('hooks', connect());
  const worker = new Worker<Job>('hooks', ({ data }) => work(data), {
    ...connect(),
    concurrency: CONCURRENCY,
  });
  await worker.waitUntilReady();

  const optionsOf = ({ dueAt, key: jobId }: Job) => {
    const timestamp = Date.now();
    return { jobId, timestamp, delay: Math.max(0, dueAt - timestamp), removeOnComplete: true };
  };
  return {
    add: (job) => queue.add('hook', job, optionsOf(job)),
    addAll: (jobs) =>
      queue.addBulk(jobs.map((data) => ({ name: 'hook', data, opts: optionsOf(data) }))),
    cancel: (key) => queue.remove(key),
  };
};
