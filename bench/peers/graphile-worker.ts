import { Logger, makeWorkerUtils, run } from 'graphile-worker';
import type { Job, OpenQueue } from './queue';

const TASK = 'hook';

export const open: OpenQueue = async (connectionString, work) => {
  const shared = { connectionString, maxPoolSize: 20, logger: new Logger(() => () => undefined) };
  const utils = await makeWorkerUtils(shared);
  await utils.migrate();
  await run({
    ...shared,
    concurrency: 100,
    pollInterval: 50,
    noHandleSignals: true,
    taskList: { [TASK]: (job) => work(job as Job) },
    preset: {
      worker: { localQueue: { size: 2000 }, completeJobBatchDelay: 20, failJobBatchDelay: 20 },
    },
  });
  return {
    add: (job) => utils.addJob(TASK, job, { runAt: new Date(job.dueAt) }),
    addAll: (jobs) =>
      utils.addJobs(
        jobs.map((payload) => ({
          identifier: TASK,
          payload,
          runAt: new Date(payload.dueAt),
          jobKey: payload.key,
        })),
      ),
    cancel: (key) =>
      utils.withPgClient((client) =>
        client.query('select from graphile_worker.remove_job($1)', [key]),
      ),
  };
};
