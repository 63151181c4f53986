import type { Queue } from '@tocsin/client';
import { Command } from 'commander';
import { type Remote, RemoteCommand } from '../remote/remote-command';
import { examples, number } from '../terminal/arguments';
import { UsageError } from '../terminal/exit-codes';
import type { Columns } from '../terminal/output';

const COLUMNS: Columns<Queue> = {
  NAME: ({ name }) => name,
  'RATE/S': ({ ratePerSecond }) => ratePerSecond,
  CONCURRENCY: ({ concurrency }) => concurrency,
  PAUSED: ({ paused }) => (paused ? 'yes' : 'no'),
};

const WORK_COLUMNS: Columns<Queue> = {
  DUE: ({ work }) => work?.backlog,
  PENDING: ({ work }) => work?.pending,
  'IN FLIGHT': ({ work }) => work?.inFlight,
  'DEAD LETTERS': ({ work }) => work?.deadLetters,
};

type Limit = number | 'none';

const limit = (text: string): Limit => (text === 'none' ? text : number(text));

async function update({ tocsin, output }: Remote<unknown>, name: string, change: Partial<Queue>) {
  await output.table([await tocsin.queues.update(name, change)], COLUMNS);
}

export function queuesCommand(): Command {
  const list = new RemoteCommand('list', 'List those that have a limit or are paused')
    .option('--with-work', 'also those that have triggers, with their counts')
    .does<{ withWork?: true }>(async ({ tocsin, output, options: { withWork } }) =>
      output.table(await tocsin.queues.list({ withWork }), {
        ...COLUMNS,
        ...(withWork && WORK_COLUMNS),
      }),
    );
  const set = new RemoteCommand('set <name>', "Change a queue's limits, across the cluster")
    .option('--rate <per-second>', 'attempts started each second, or none', limit)
    .option('--concurrency <count>', 'attempts under way at once, or none', limit)
    .addHelpText('after', examples('queues set mail --rate 50 --concurrency none'))
    .does<{ rate?: Limit; concurrency?: Limit }>((remote, name) => {
      const given = [remote.options.rate, remote.options.concurrency];
      if (given.every((each) => each === undefined)) {
        throw new UsageError('Give --rate, --concurrency or both.');
      }
      const [ratePerSecond, concurrency] = given.map((each) => (each === 'none' ? null : each));
      return update(remote, name, { ratePerSecond, concurrency });
    });
  const pause = new RemoteCommand('pause <name>', 'Make its due triggers wait').does(
    (remote, name) => update(remote, name, { paused: true }),
  );
  const resume = new RemoteCommand('resume <name>', 'Let them go again').does((remote, name) =>
    update(remote, name, { paused: false }),
  );

  const group = new Command('queues').description('Limit, pause and resume queues');
  for (const command of [list, set, pause, resume]) group.addCommand(command);
  return group;
}
