import { get, type RequestListener } from 'node:http';
import { codeOf } from '@tocsin/system';
import { socketOf, type WorkerInfo } from './worker-info';

const PING_PATH = '/internal/v1/ping';
const PING_WITHIN_MS = 2000;
/** Such a worker is starting or stopping. If it has died, the supervisor ends the others. */
const NOT_LISTENING = ['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE'];

/** For a worker's own socket. The answer needs nothing but a turn of the event loop. */
export function answeringPings(serve: RequestListener): RequestListener {
  return (request, response) => {
    if (request.url === PING_PATH) response.end();
    else serve(request, response);
  };
}

/** Tells whether another worker of this command is frozen. */
export class WorkerHealth {
  /** Anyone may ask for `/healthz`, so those who ask at once share one round of pings. */
  private round: Promise<string | undefined> | undefined;

  constructor(private readonly workerInfo: WorkerInfo | undefined) {}

  whyNotHealthy(): Promise<string | undefined> {
    return (this.round ??= this.pingOthers().finally(() => (this.round = undefined)));
  }

  private async pingOthers(): Promise<string | undefined> {
    const { workerInfo } = this;
    if (!workerInfo) return undefined;
    const frozen = await Promise.all(
      Array.from(
        { length: workerInfo.count },
        async (_, index) => index !== workerInfo.index && isFrozen(socketOf(workerInfo, index)),
      ),
    );
    if (!frozen.includes(true)) return undefined;
    return `Worker ${frozen.indexOf(true)} did not answer in ${PING_WITHIN_MS} ms.`;
  }
}

function isFrozen(socketPath: string): Promise<boolean> {
  const signal = AbortSignal.timeout(PING_WITHIN_MS);
  return new Promise((resolve) => {
    get({ socketPath, path: PING_PATH, agent: false, signal }, (response) => {
      response.resume();
      resolve(false);
    }).on('error', (error) => resolve(!NOT_LISTENING.includes(codeOf(error) ?? '')));
  });
}
