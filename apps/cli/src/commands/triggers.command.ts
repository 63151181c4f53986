import type { RejectedTrigger, Trigger, TriggerEvent } from '@tocsin/client';
import { Command } from 'commander';
import { triggerFilterOf, type TriggerFilterOptions, withTriggerFilter } from '../remote/filters';
import { limitOf, type ListOptions, RemoteCommand } from '../remote/remote-command';
import {
  refOf,
  runOf,
  type RunOptions,
  timingOf,
  type TimingOptions,
  withRunOptions,
  withTimingOptions,
} from '../remote/run-options';
import { TARGET_HELP, targetOf } from '../remote/targets';
import { examples } from '../terminal/arguments';
import { EXIT, UsageError } from '../terminal/exit-codes';
import type { Columns } from '../terminal/output';
import { cancelCommand, retargetCommand } from './bulk.command';
import { loadCommand } from './load.command';

const TRIGGER_COLUMNS: Columns<Trigger | RejectedTrigger> = {
  ID: ({ triggerId }) => triggerId,
  STATUS: ({ status }) => status,
  'FIRE AT': ({ fireAt }) => fireAt,
  ATTEMPTS: ({ attempts }) => attempts,
  KEY: ({ key }) => key,
  TARGET: (trigger) => (trigger.status === 'rejected' ? null : targetOf(trigger)),
};

const EVENT_COLUMNS: Columns<TriggerEvent> = {
  AT: ({ at }) => at,
  EVENT: ({ type }) => type.replace('Trigger', ''),
  ATTEMPT: ({ attempt }) => attempt,
  'LATE MS': ({ latenessMs }) => latenessMs,
  'TOOK MS': ({ durationMs }) => durationMs,
  DETAIL: (event) =>
    event.error ??
    event.statusCode ??
    event.reason ??
    event.change ??
    event.waitedFor?.detail ??
    event.problem?.detail ??
    event.fireAt,
};

export function triggersCommand(): Command {
  const group = new Command('triggers').description('Add, find, move and cancel triggers');
  for (const make of [add, get, list, move, cancelCommand, retargetCommand, history, loadCommand])
    group.addCommand(make());
  return group;
}

interface AddOptions extends RunOptions, TimingOptions {
  readonly key?: string;
  readonly replace?: true;
  readonly precise?: true;
  readonly idempotencyKey?: string;
}

function add(): Command {
  const command = new RemoteCommand('add', 'Register a trigger').argument('<target>', TARGET_HELP);
  return withRunOptions(withTimingOptions(command))
    .option('--key <key>', 'your own name for it')
    .option('--replace', 'take the place of the trigger that has the key: a debounce')
    .option('--precise', 'aim at the very millisecond')
    .option('--idempotency-key <key>', 'makes the command safe to run again')
    .addHelpText(
      'after',
      examples(
        `triggers add https://shop.example/holds/expire --in 7m --key hold-7 -d '{"holdId": 7}'`,
        `triggers add kafka:reminders --at "2027-01-01 09:00" --timezone Europe/Paris -d '"hi"'`,
        'triggers add kafka:orders --in 30s --partition 2 --binary-file order.avro',
      ),
    )
    .does<AddOptions>(async ({ tocsin: { triggers }, output, options }, target) => {
      const { key, replace, precise, idempotencyKey } = options;
      if (replace && key === undefined) throw new UsageError('--replace needs a --key.');
      const run = await runOf(target, options);
      const trigger = { ...run, ...timingOf(options), key, precise, idempotencyKey };
      const added = await (replace && key ? triggers.put(key, trigger) : triggers.add(trigger));
      output.line(added, `${added.triggerId} fires at ${added.fireAt}`);
      if (!added.outcome) return;
      output.note('It is in the log, but its keys were not checked in time. Read it to be sure.');
      process.exitCode = EXIT.tryAgain;
    });
}

function get(): Command {
  return new RemoteCommand('get <id-or-key>', 'Show a trigger')
    .addHelpText('after', examples('triggers get hold-7 --json'))
    .does(async ({ tocsin, output }, name) =>
      output.record(await tocsin.triggers.get(refOf(name))),
    );
}

interface FilterOptions extends TriggerFilterOptions, ListOptions {
  readonly key?: string;
  readonly latest?: true;
}

function list(): Command {
  const command = new RemoteCommand('list', 'List triggers by their time');
  return withTriggerFilter(command, 'pending, in_flight, delivered, failed, cancelled or expired')
    .option('--key <key>', 'all that have had this key')
    .option('--latest', 'the latest first')
    .listing()
    .addHelpText('after', examples('triggers list --status pending --tag account-42'))
    .does<FilterOptions>(({ tocsin, output, options }) => {
      const order = options.latest ? 'desc' : 'asc';
      const found = tocsin.triggers.list({ ...triggerFilterOf(options), key: options.key, order });
      return output.table(found, TRIGGER_COLUMNS, limitOf(options));
    });
}

function move(): Command {
  return withTimingOptions(new RemoteCommand('move <id-or-key>', "Change a trigger's time"))
    .addHelpText('after', examples('triggers move hold-7 --in 15m', 'triggers move hold-7 --in 0'))
    .does<TimingOptions>(async ({ tocsin, output, options }, name) => {
      const moved = await tocsin.triggers.update(refOf(name), timingOf(options));
      output.line(moved, `${moved.triggerId} is ${moved.status}, for ${moved.fireAt}`);
    });
}

function history(): Command {
  return new RemoteCommand('history <id-or-key>', 'Show what has happened to a trigger')
    .addHelpText('after', examples('triggers history hold-7'))
    .does(async ({ tocsin: { triggers }, output }, name) => {
      const ref = refOf(name);
      const triggerId = typeof ref === 'string' ? ref : (await triggers.get(ref)).triggerId;
      await output.table(await triggers.history(triggerId), EVENT_COLUMNS);
    });
}
