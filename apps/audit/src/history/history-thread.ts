import { Worker } from 'node:worker_threads';
import { StoreDamagedError } from '@tocsin/store';
import { type Deferred, deferred, type Host, OperatorError } from '@tocsin/system';
import type { HistoryStoreApi } from './history-store';

/** Most of what the thread makes is garbage by the end of its batch. */
const YOUNG_GENERATION_MB = 48;

export interface Call {
  readonly id: number;
  readonly method: keyof HistoryStoreApi;
  readonly parameters: unknown[];
}

type Fault = Pick<Error, 'name' | 'message' | 'stack'>;

export type Message =
  | { readonly id: number; readonly result?: unknown; readonly error?: Fault }
  | { readonly warning: string };

/** A `HistoryStore` on a thread of its own, so that no trigger fires late for its work. */
export function openHistoryThread(directory: string, { logger }: Host): HistoryStoreApi {
  const calls = new Map<number, Deferred<unknown>>();
  let lastId = 0;
  let death: Error | undefined;
  const worker = new Worker(require.resolve('./history.worker'), {
    workerData: directory,
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION_MB },
  });

  worker.on('message', (message: Message) => {
    if ('warning' in message) {
      logger.warn({ directory }, message.warning);
      return;
    }
    const call = calls.get(message.id);
    calls.delete(message.id);
    if (message.error) call?.reject(errorOf(message.error));
    else call?.resolve(message.result);
  });
  worker.on('error', (error) => (death = error));
  worker.on('exit', () => {
    death ??= new Error("History's thread has ended");
    for (const call of calls.values()) call.reject(death);
  });

  function call<Result>(method: Call['method'], parameters: unknown[], moved: ArrayBuffer[] = []) {
    if (death) return Promise.reject(death);
    const reply = deferred<unknown>();
    calls.set(++lastId, reply);
    worker.postMessage({ id: lastId, method, parameters } satisfies Call, moved);
    return reply.promise as Promise<Result>;
  }

  return {
    checkpoint: (...parameters) => call('checkpoint', parameters),
    recount: (...parameters) => call('recount', parameters),
    begin: (...parameters) => call('begin', parameters),
    project: (...parameters) => call('project', parameters, [parameters[2].bytes]),
    forget: (...parameters) => call('forget', parameters),
    answer: (...parameters) => call('answer', parameters),
    reset: () => call('reset', []),
    async close() {
      await call('close', []).catch(() => undefined);
      await worker.terminate();
    },
  };
}

function errorOf({ name, message, stack }: Fault): Error {
  if (name === StoreDamagedError.name) return new StoreDamagedError(message);
  if (name === OperatorError.name) return new OperatorError(message);
  return Object.assign(new Error(message), { stack });
}
