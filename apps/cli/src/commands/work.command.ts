import { JobAborted, JobFailed, type JobHandler } from '@tocsin/client';
import { messageOf } from '@tocsin/system';
import type { Command } from 'commander';
import { RemoteCommand } from '../remote/remote-command';
import { duration, examples, number } from '../terminal/arguments';
import { CannotRun, runJob } from '../work/run-job';

const HELP = `
The command runs once for each job, with no shell. It gets the payload on standard input, and
TRIGGER_ID, TRIGGER_ATTEMPT, TRIGGER_FIRE_AT, TRIGGER_KEY, SCHEDULE_NAME and TRACEPARENT as
variables. Exit code 0 acks the job, and any other nacks it. On a cancel or a lost lease it gets
SIGTERM, and SIGKILL 10 s later. Ctrl-C waits for the jobs under way, and a second one stops them.`;

interface WorkOptions {
  readonly concurrency: number;
  readonly lease: number;
  readonly finalExitCode?: number;
}

export function workCommand(): Command {
  return new RemoteCommand(
    'work <queue> <command...>',
    "Run a command for each of a queue's pulled triggers",
  )
    .usage('[options] <queue> -- <command...>')
    .option('--concurrency <count>', 'commands at once', number, 1)
    .option('--lease <duration>', "how long a dead worker's job waits", duration, 30)
    .option('--final-exit-code <code>', 'the one that dead-letters a job at once', number)
    .addHelpText('after', HELP)
    .addHelpText('after', examples('work reports --concurrency 4 -- python3 build_report.py'))
    .does<WorkOptions>(async ({ tocsin, output, options }, queue, ...command) => {
      let fault: CannotRun | undefined;
      const handle: JobHandler = async (job, { signal }) => {
        try {
          const { code, ending } = await runJob(command, job, signal);
          if (code !== 0) throw new JobFailed(ending, { final: code === options.finalExitCode });
          output.note(`${job.triggerId}: done`);
        } catch (error) {
          output.note(`${job.triggerId}: ${messageOf(signal.reason ?? error)}`);
          if (!(error instanceof CannotRun)) throw error;
          // No job is to blame, so they are all given back.
          fault = error;
          void worker.stop({ graceSeconds: 0 });
          if (!signal.aborted)
            await new Promise((resolve) => signal.addEventListener('abort', resolve));
          throw new JobAborted('stopping');
        }
      };
      const worker = tocsin.work(queue, handle, {
        concurrency: options.concurrency,
        leaseSeconds: options.lease,
        jsonAsText: true,
        onError: (error) => output.note(messageOf(error)),
      });

      let signals = 0;
      const stop = (): void => {
        if (signals++ === 0) output.note('Stopping once the jobs under way have ended.');
        void worker.stop({ graceSeconds: signals === 1 ? Infinity : 0 });
      };
      process.on('SIGINT', stop).on('SIGTERM', stop).on('SIGHUP', stop);
      await worker.stopped;
      if (fault) throw fault;
    });
}
