import type { HttpMethod, KafkaTarget, RunView, Target } from '@tocsin/client';
import {
  type Partitioner,
  PARTITIONERS,
  PULL_PREFIX,
  SQS_PREFIX,
  type TargetType,
} from '@tocsin/domain';
import { type Command, Option } from 'commander';
import { number, repeated } from '../terminal/arguments';
import { UsageError } from '../terminal/exit-codes';

const TOPIC_PREFIX = 'kafka:';

export const TARGET_HELP = `a URL to call, ${TOPIC_PREFIX}TOPIC, ${SQS_PREFIX}QUEUE_URL, or ${PULL_PREFIX}QUEUE for a worker`;

export interface TargetOptions {
  readonly header?: string[];
  readonly method?: string;
  readonly raw?: true;
  readonly recordKey?: string;
  readonly recordKeyBase64?: string;
  readonly partition?: number;
  readonly partitioner?: Partitioner;
  readonly headerList?: string;
  readonly credential?: string;
  readonly groupId?: string;
  readonly queue?: string;
}

/** How one kind of target is given on the command line, and shown there. */
interface TargetSyntax {
  /** What its argument starts with. */
  readonly prefix: string;
  /** As a message names the kind. */
  readonly plural: string;
  /** The flags that no other kind has. */
  readonly flags: Partial<Record<keyof TargetOptions, string>>;
  fieldsOf(address: string, options: TargetOptions): Target & { queue?: string };
  /** Undefined if the read is of another kind. */
  addressIn(run: RunView): string | undefined;
}

const SYNTAXES: Readonly<Record<TargetType, TargetSyntax>> = {
  Webhook: {
    prefix: '',
    plural: 'webhooks',
    flags: { method: '--method', raw: '--raw', credential: '--credential' },
    fieldsOf: (callbackUrl, { header, method, raw, credential }) => ({
      callbackUrl,
      credential,
      headers: headersOf(header),
      method: method?.toUpperCase() as HttpMethod | undefined,
      bodyFormat: raw && 'raw',
    }),
    addressIn: ({ callbackUrl }) => callbackUrl ?? undefined,
  },
  TopicTarget: {
    prefix: TOPIC_PREFIX,
    plural: 'Kafka targets',
    flags: {
      recordKey: '--record-key',
      recordKeyBase64: '--record-key-base64',
      partition: '--partition',
      partitioner: '--partitioner',
      headerList: '--header-list',
    },
    fieldsOf: (topic, options) => ({
      kafka: {
        topic,
        key: options.recordKey,
        keyBase64: options.recordKeyBase64,
        partition: options.partition,
        partitioner: options.partitioner,
        headers: headerListOf(options.headerList) ?? headersOf(options.header),
      },
    }),
    addressIn: ({ kafka }) => kafka?.topic,
  },
  SqsTarget: {
    prefix: SQS_PREFIX,
    plural: 'SQS targets',
    flags: { groupId: '--group-id' },
    fieldsOf: (queueUrl, { groupId, header }) => ({
      sqs: { queueUrl, groupId, attributes: headersOf(header) },
    }),
    addressIn: ({ sqs }) => sqs?.queueUrl,
  },
  Pull: {
    prefix: PULL_PREFIX,
    plural: 'pulled triggers',
    flags: {},
    fieldsOf(queue, options) {
      if (options.header) throw new UsageError('A pulled trigger has no headers. Use its payload.');
      if (queue !== '' && (options.queue ?? queue) !== queue)
        throw new UsageError(`--queue differs from the queue after ${PULL_PREFIX}. Give only one.`);
      return queue === '' ? { pull: true } : { pull: true, queue };
    },
    addressIn: ({ pull, queue }) => pull && queue,
  },
};

const KINDS = Object.values(SYNTAXES);

export function withTargetOptions<Self extends Command>(command: Self): Self {
  const headerList = new Option(
    '--header-list <json>',
    'the record\'s headers in order, as [{"name": "a", "value": "b"}]',
  );
  return command
    .option('-H, --header <line>', '"Name: value"; may be repeated', repeated)
    .option('-X, --method <method>', 'for a webhook (default: POST)')
    .option('--raw', 'send the payload alone, with no envelope')
    .option('--credential <name>', 'send the webhook with this one')
    .option('--group-id <id>', 'the group of the SQS message')
    .option('--record-key <key>', 'the key of the Kafka record')
    .option('--record-key-base64 <base64>', 'the same, as bytes')
    .option('--partition <number>', 'publish to this one, whatever the key', number)
    .addOption(new Option('--partitioner <name>', 'how the key picks one').choices(PARTITIONERS))
    .addOption(headerList.conflicts('header'));
}

export function targetFieldsOf(target: string, options: TargetOptions): Target {
  const chosen = KINDS.findLast(({ prefix }) => target.startsWith(prefix)) ?? SYNTAXES.Webhook;
  const given = new Set(Object.keys(options));
  for (const other of KINDS.filter((kind) => kind !== chosen)) {
    const [, flag] = Object.entries(other.flags).find(([name]) => given.has(name)) ?? [];
    if (flag !== undefined) throw new UsageError(`${flag} is for ${other.plural} only.`);
  }
  return chosen.fieldsOf(target.slice(chosen.prefix.length), options);
}

/** A read's target, as it would be given. */
export function targetOf(run: RunView): string | null {
  for (const kind of KINDS) {
    const address = kind.addressIn(run);
    if (address !== undefined) return kind.prefix + address;
  }
  return null;
}

/* No message quotes a header, since it may be a credential. */

export function headersOf(lines: string[] | undefined): Record<string, string> | undefined {
  return lines && Object.fromEntries(lines.map(headerOf));
}

function headerOf(line: string): [string, string] {
  const colon = line.indexOf(':');
  if (colon < 1) throw new UsageError('Expected each --header as "Name: value".');
  return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
}

/** The service checks its items. */
function headerListOf(text: string | undefined): KafkaTarget['kafka']['headers'] {
  if (text === undefined) return undefined;
  try {
    return JSON.parse(text) as KafkaTarget['kafka']['headers'];
  } catch {
    throw new UsageError('Expected --header-list as JSON, such as [{"name": "a", "value": "b"}].');
  }
}
