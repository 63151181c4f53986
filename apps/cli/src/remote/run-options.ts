import type { Run, Timing, TriggerRef } from '@tocsin/client';
import { isTriggerId } from '@tocsin/domain';
import { type Command, Option } from 'commander';
import { duration, number, repeated } from '../terminal/arguments';
import { UsageError } from '../terminal/exit-codes';
import { instantOf, type TimeOptions, timezoneOption } from '../terminal/times';
import { payloadOf, type PayloadOptions, withPayloadOptions } from './payload-options';
import { targetFieldsOf, type TargetOptions, withTargetOptions } from './targets';

export interface RunOptions extends PayloadOptions, TargetOptions {
  readonly tag?: string[];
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
  return withTargetOptions(withPayloadOptions(command))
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

export async function runOf(target: string, options: RunOptions): Promise<Run> {
  return {
    queue: options.queue,
    ...targetFieldsOf(target, options),
    ...(await payloadOf(options)),
    priority: options.priority,
    tags: options.tag,
    retry: { maxAttempts: options.attempts },
    timeoutSeconds: options.timeout,
    expiresAfterSeconds: options.expiresAfter,
    jitterSeconds: options.jitter,
  };
}

export const refOf = (idOrKey: string): TriggerRef =>
  isTriggerId(idOrKey) ? idOrKey : { key: idOrKey };
