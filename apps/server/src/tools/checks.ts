import { accessSync, constants, existsSync, statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import type { Config } from '@tocsin/config';
import { LogUnavailableError } from '@tocsin/log';
import { type Context, noLogTime } from '@tocsin/runtime';
import { messageOf, OperatorError } from '@tocsin/system';
import { contextFor } from '../context';
import { startLifetime } from '../lifetime';
import { openTopics } from '../topics/open-topics';
import { withoutCreating } from './log-tool';

const GIB = 2 ** 30;
const CLOCK_PROBES = 5;

export interface Finding {
  readonly check: 'modules' | 'brokers' | 'topics' | 'clock' | 'disk' | 'tmp';
  readonly result: 'ok' | 'warning' | 'failed' | 'skipped';
  readonly detail: string;
}

export async function runChecks(config: Config): Promise<Finding[]> {
  const { host, signal } = startLifetime(config);
  const context = contextFor(withoutCreating(config), host);
  const onKafka = await checkKafka(context, config, signal).finally(() => context.log.close());
  return [...onKafka, checkDisk(config.dataDir), checkTemporaryDirectory()];
}

/** Each check needs the one before it. The context must not create topics. */
async function checkKafka(
  context: Context,
  config: Config,
  signal: AbortSignal,
): Promise<Finding[]> {
  const { kafka } = config;
  if (!kafka)
    return [{ check: 'brokers', result: 'skipped', detail: 'Give --kafka to check them.' }];

  const findings: Finding[] = [];
  let check: Finding['check'] = 'brokers';
  try {
    const hasTopics = await hasAnyTopic(context);
    findings.push({ check, result: 'ok', detail: `Kafka answers at ${kafka.brokers.join(', ')}.` });

    check = 'topics';
    if (!hasTopics && kafka.createTopics) {
      const detail = `None yet with the prefix "${config.topicPrefix}". Tocsin creates them as it starts.`;
      return [...findings, { check, result: 'warning', detail }];
    }
    await openTopics(context, config, signal);
    const { specs, partitionCount } = context.topics;
    const detail = `${specs.length} topics with safe settings, and ${partitionCount} partitions.`;
    findings.push({ check, result: 'ok', detail });

    check = 'clock';
    return [...findings, await checkClock(context)];
  } catch (error) {
    if (!(error instanceof OperatorError || error instanceof LogUnavailableError)) throw error;
    const faults = error.message.split('\n');
    return [...findings, ...faults.map((detail): Finding => ({ check, result: 'failed', detail }))];
  }
}

async function hasAnyTopic({ log, topics }: Context): Promise<boolean> {
  try {
    return (await log.describe(topics.internal)).some(Boolean);
  } catch (error) {
    // The brokers have answered. The check of the topics explains their refusal.
    if (error instanceof OperatorError && error.message.startsWith('Kafka refused')) return true;
    throw error;
  }
}

/** The broker stamps a record between the start of its append and the answer. */
async function checkClock({ clock, clockCheck, log, topics }: Context): Promise<Finding> {
  let best = { skewMs: 0, errorMs: Infinity };
  for (let probes = 0; probes < CLOCK_PROBES; probes++) {
    const before = clock.now();
    const { appendedAt } = await clockCheck.probe(log, topics.inbox(0));
    if (appendedAt === undefined) {
      return { check: 'clock', result: 'failed', detail: noLogTime(topics.inbox(0)) };
    }
    const errorMs = Math.ceil((clock.now() - before) / 2);
    if (errorMs < best.errorMs) best = { skewMs: before + errorMs - appendedAt, errorMs };
  }
  const { skewMs, errorMs } = best;
  const side = skewMs < 0 ? 'behind' : 'ahead of';
  const found = `This clock is ${Math.abs(skewMs)} ± ${errorMs} ms ${side} the broker's.`;
  if (clockCheck.trusted) return { check: 'clock', result: 'ok', detail: found };
  const detail = `${found} Nothing fires beyond ${clockCheck.maxSkewMs} ms. Check NTP on both.`;
  return { check: 'clock', result: 'failed', detail };
}

function checkDisk(dataDir: string): Finding {
  let directory = dataDir;
  while (!existsSync(directory)) directory = dirname(directory);
  try {
    accessSync(`${directory}/.`, constants.W_OK);
    const { bavail, blocks, bsize } = statfsSync(directory);
    const freeGiB = (bavail * bsize) / GIB;
    const share = Math.round((100 * bavail) / blocks);
    const result = freeGiB < 1 ? 'failed' : share < 10 ? 'warning' : 'ok';
    const detail = `${freeGiB.toFixed(1)} GiB (${share}%) is free for ${dataDir}.`;
    return { check: 'disk', result, detail };
  } catch (error) {
    const detail = `Cannot write to ${dataDir} (${messageOf(error)}).`;
    return { check: 'disk', result: 'failed', detail };
  }
}

/** Only a warning, since a single worker runs without it. */
function checkTemporaryDirectory(): Finding {
  try {
    accessSync(`${tmpdir()}/.`, constants.W_OK);
    return { check: 'tmp', result: 'ok', detail: `${tmpdir()} is writable.` };
  } catch (error) {
    const detail =
      `Cannot write to ${tmpdir()} (${messageOf(error)}). Several workers need it, and so does ` +
      'an export. Make it writable, or set TMPDIR.';
    return { check: 'tmp', result: 'warning', detail };
  }
}
