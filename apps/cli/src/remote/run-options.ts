import type { HttpMethod, RawJson, Run, RunView, Timing, TriggerRef } from '@tocsin/client';
import { isTriggerId } from '@tocsin/domain';
import { type Command, Option } from 'commander';
import { duration, json, number, repeated } from '../terminal/arguments';
import { UsageError } from '../terminal/exit-codes';
import { instantOf, type TimeOptions, timezoneOption } from '../terminal/times';

const TOPIC_PREFIX = 'kafka:';

export const TARGET_HELP = `a URL to call, or ${TOPIC_PREFIX}TOPIC to publish to`;

export interface RunOptions {
  readonly payload?: RawJson;
  readonly header?: string[];
  readonly method?: string;
  readonly raw?: true;
  readonly recordKey?: string;
  readonly tag?: string[];
  readonly queue?: string;
  readonly priority?: number;
  readonly attempts?: number;
  readonly timeout?: number;
  readonly expiresAfter?: number;
  readonly jitter?: number;
}

export interface TimingOptions extends TimeOptions {
  readonly in?: number;
  readonly at?: string;
}

/** The flags for what a trigger and a schedule have in common. */
export function withRunOptions<Self extends Command>(command: Self): Self {
  return command
    .option('-d, --payload <json>', 'any JSON value', json)
    .option('-H, --header <line>', '"Name: value"; may be repeated', repeated)
    .option('-X, --method <method>', 'for a webhook (default: POST)')
    .option('--raw', 'send the payload alone, with no envelope')
    .option('--record-key <key>', 'the key of the Kafka record')
    .option('--tag <tag>', 'a name to find or cancel it by; may be repeated', repeated)
    .option('--queue <name>', 'the queue whose limits apply')
    .option('--priority <0-9>', 'higher goes first', number)
    .option('--attempts <count>', 'the most attempts (default: 6)', number)
    .option('--timeout <duration>', 'for one attempt (default: 15s)', duration)
    .option('--expires-after <duration>', 'start no attempt later than this', duration)
    .option('--jitter <duration>', 'add a random wait of up to this', duration);
}

export function withTimingOptions<Self extends Command>(command: Self): Self {
  return command
    .addOption(new Option('--in <duration>', 'such as 10m').argParser(duration).conflicts('at'))
    .option('--at <time>', 'such as 2027-01-01T08:00Z')
    .addOption(timezoneOption());
}

export function timingOf(options: TimingOptions): Timing {
  if (options.in !== undefined) return { delaySeconds: options.in };
  if (options.at !== undefined) return { fireAt: instantOf(options.at, options) };
  throw new UsageError('Say when, with --in 10m or with --at 2027-01-01T08:00Z.');
}

export function runOf(target: string, options: RunOptions): Run {
  const { payload, queue, priority, attempts, method, raw, recordKey } = options;
  const headers = options.header && Object.fromEntries(options.header.map(headerOf));
  const shared = {
    payload,
    queue,
    priority,
    tags: options.tag,
    retry: { maxAttempts: attempts },
    timeoutSeconds: options.timeout,
    expiresAfterSeconds: options.expiresAfter,
    jitterSeconds: options.jitter,
  };
  if (target.startsWith(TOPIC_PREFIX)) {
    if (method ?? raw) throw new UsageError('--method and --raw are for webhooks only.');
    const topic = target.slice(TOPIC_PREFIX.length);
    return { ...shared, kafka: { topic, key: recordKey, headers } };
  }
  if (recordKey !== undefined) throw new UsageError('--record-key is for Kafka targets only.');
  const verb = method?.toUpperCase() as HttpMethod | undefined;
  return { ...shared, callbackUrl: target, headers, method: verb, bodyFormat: raw && 'raw' };
}

export const targetOf = ({ callbackUrl, kafka }: RunView): string | null =>
  kafka ? TOPIC_PREFIX + kafka.topic : callbackUrl;

export const refOf = (idOrKey: string): TriggerRef =>
  isTriggerId(idOrKey) ? idOrKey : { key: idOrKey };

function headerOf(line: string): [string, string] {
  const colon = line.indexOf(':');
  // The line is not quoted, since it may be a credential.
  if (colon < 1) throw new UsageError('Expected each --header as "Name: value".');
  return [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
}
