import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Job } from '@tocsin/client';
import { codeOf, messageOf, OperatorError } from '@tocsin/system';

const KILL_AFTER_MS = 10_000;
const LOOK_EVERY_MS = 50;

/** The command could not be started at all. */
export class CannotRun extends OperatorError {}

export interface Exit {
  /** Null if a signal ended it. */
  readonly code: number | null;
  readonly ending: string;
}

/** Runs a command with the job's payload on its standard input. No shell sees the job. */
export async function runJob(
  [program = '', ...words]: readonly string[],
  job: Job,
  signal: AbortSignal,
): Promise<Exit> {
  // In a group of its own, it is spared the Ctrl-C that asks the worker to drain.
  const child = spawn(program, words, {
    stdio: ['pipe', 'inherit', 'inherit'],
    env: { ...process.env, ...variablesOf(job) },
    detached: true,
  });
  let ended: Promise<void> | undefined;
  const end = (): void => void (ended = endGroup(child.pid));
  signal.addEventListener('abort', end);
  try {
    await once(child, 'spawn');
    // A command need not read its input.
    child.stdin.on('error', () => undefined).end(bytesOf(job));
    await once(child, 'exit');
  } catch (error) {
    throw new CannotRun(`Cannot run ${program} (${codeOf(error) ?? messageOf(error)}).`);
  } finally {
    signal.removeEventListener('abort', end);
    await ended;
  }
  const { exitCode: code, signalCode } = child;
  const ending = code === null ? `was ended by ${signalCode ?? 'a signal'}` : `exited with ${code}`;
  return { code, ending: `the command ${ending}` };
}

/** A wrapper script can end at once and leave its children running, so it waits for the whole group. */
async function endGroup(leader: number | undefined): Promise<void> {
  const send = (signal: NodeJS.Signals | 0): boolean => {
    try {
      return leader !== undefined && process.kill(-leader, signal);
    } catch {
      return false;
    }
  };
  const killAt = performance.now() + KILL_AFTER_MS;
  send('SIGTERM');
  while (send(0) && performance.now() < killAt) await sleep(LOOK_EVERY_MS);
  send('SIGKILL');
}

function bytesOf({ payloadText = '', payloadBase64 }: Job): Buffer {
  return payloadBase64 === undefined
    ? Buffer.from(payloadText)
    : Buffer.from(payloadBase64, 'base64');
}

/** What is undefined is left out, even if the worker itself has it. */
function variablesOf(job: Job): NodeJS.ProcessEnv {
  return {
    TRIGGER_ID: job.triggerId,
    TRIGGER_ATTEMPT: String(job.attempt),
    TRIGGER_FIRE_AT: job.fireAt,
    TRIGGER_KEY: job.key ?? undefined,
    SCHEDULE_NAME: job.schedule ?? undefined,
    TRACEPARENT: job.traceparent ?? undefined,
    TRACESTATE: job.tracestate,
  };
}
