import { type Caller, type CallerSettings, NotFoundError } from '@tocsin/client';
import { Command } from 'commander';
import { RemoteCommand } from '../remote/remote-command';
import { duration, examples, json, number, repeated } from '../terminal/arguments';
import type { Columns } from '../terminal/output';

const COLUMNS: Columns<Caller> = {
  ID: ({ id }) => id,
  URLS: ({ allowedUrls }) => allowedUrls,
  TOPICS: ({ allowedTopics }) => allowedTopics,
  'PRIVATE NETWORKS': ({ allowPrivateNetworks, allowLoopback }) =>
    allowPrivateNetworks ? 'yes' : allowLoopback ? 'loopback' : 'no',
  'REGISTERS/S': ({ registersPerSecond }) => registersPerSecond,
};

export function callersCommand(): Command {
  const list = new RemoteCommand('list', 'List the callers', 'admin').does(
    async ({ tocsin, output }) => output.table(await tocsin.admin.callers(), COLUMNS),
  );
  const get = new RemoteCommand('get <id>', "Show a caller's settings", 'admin').does(
    async ({ tocsin, output }, id) => output.record(await tocsin.admin.caller(id)),
  );
  const group = new Command('callers').description('Manage callers, with the admin key');
  for (const command of [list, get, put(), secret(), remove()]) group.addCommand(command);
  return group;
}

interface PutOptions {
  readonly allowUrl?: string[];
  readonly allowTopic?: string[];
  readonly allowQueueUrl?: string[];
  readonly privateNetworks?: boolean;
  readonly kafkaIntake?: boolean;
  readonly outcomes?: boolean;
  readonly rate?: number;
  readonly settings?: CallerSettings;
}

function put(): Command {
  const settings = (text: string): unknown => JSON.parse(json(text).text);
  return new RemoteCommand('put <id>', 'Create a caller, or change the settings given', 'admin')
    .option('--allow-url <url>', 'what it may call; repeat it for the whole list', repeated)
    .option('--allow-topic <topic>', 'where it may publish; repeat it likewise', repeated)
    .option('--allow-queue-url <url>', 'its SQS queues; repeat it likewise', repeated)
    .option('--private-networks', 'let it call private addresses')
    .option('--no-private-networks', 'do not')
    .option('--kafka-intake', 'let records on the requests topic act as it')
    .option('--no-kafka-intake', 'do not')
    .option('--outcomes', 'publish its events to the outcomes topic')
    .option('--no-outcomes', 'do not')
    .option('--rate <per-second>', 'registers that each API instance accepts', number)
    .option('--settings <json>', "any of the API's fields", settings)
    .addHelpText('after', examples('callers put shop --allow-url https://shop.example/hooks'))
    .does<PutOptions>(async ({ tocsin: { admin }, output, options }, id) => {
      const present = await admin.caller(id).catch((error: unknown) => {
        if (!(error instanceof NotFoundError)) throw error;
      });
      const changes = Object.entries({
        allowedUrls: options.allowUrl,
        allowedTopics: options.allowTopic,
        allowedQueueUrls: options.allowQueueUrl,
        allowPrivateNetworks: options.privateNetworks,
        kafkaIntake: options.kafkaIntake,
        outcomes: options.outcomes,
        registersPerSecond: options.rate,
      }).filter(([, value]) => value !== undefined);
      const wanted = { ...present, ...options.settings, ...Object.fromEntries(changes) };
      output.record(await admin.putCaller(id, wanted));
    });
}

function remove(): Command {
  return new RemoteCommand(
    'delete <id>',
    'Delete one that has no schedule or unfinished trigger',
    'admin',
  ).does(async ({ tocsin, output }, id) => {
    await tocsin.admin.deleteCaller(id);
    output.line({ id, status: 'deleted' }, `${id} is deleted`);
  });
}

function secret(): Command {
  return new RemoteCommand('secret <id>', 'Print the secret that signs its webhooks', 'admin')
    .option('--rotate', 'make a new one first')
    .option('--overlap <duration>', 'how long the old one signs too (default: 1d)', duration)
    .does<{ rotate?: true; overlap?: number }>(async ({ tocsin, output, options }, id) => {
      const signingSecret = await (options.rotate
        ? tocsin.admin.rotateSigningSecret(id, options.overlap)
        : tocsin.admin.signingSecret(id));
      output.line({ signingSecret }, signingSecret);
    });
}
