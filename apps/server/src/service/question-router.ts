import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import { type AnyAnswer, type AnyQuestion, type AskOwner, InternalCalls } from '@tocsin/cluster';
import type { AskHistory } from '@tocsin/history';
import type { Context } from '@tocsin/runtime';
import { answeringPings } from '../workers/worker-health';
import { socketOf, splitAddress, type WorkerInfo } from '../workers/worker-info';

type Answerer = (question: AnyQuestion) => Promise<AnyAnswer | undefined>;

/**
 * Connects a question to the process that it is for: this one, another worker of the same command,
 * or one elsewhere. Workers share a URL, so the address of each is that URL, `#` and its number.
 * Whichever of them a call reaches passes it on, through a Unix socket.
 */
export class QuestionRouter {
  private readonly calls: InternalCalls;
  private url: string | undefined;
  private socketServer: Server | undefined;

  constructor(
    clusterSecret: string,
    { format, logger }: Context,
    private readonly workerInfo: WorkerInfo | undefined,
    private readonly answer: Answerer,
  ) {
    this.calls = new InternalCalls(clusterSecret, format, logger);
  }

  /** Returns this process's address. */
  async open(url: string, serve: RequestListener): Promise<string> {
    const { workerInfo } = this;
    this.url = url;
    if (!workerInfo) return url;
    this.socketServer = createServer(answeringPings(serve)).listen({
      path: socketOf(workerInfo, workerInfo.index),
      exclusive: true,
    });
    await once(this.socketServer, 'listening');
    return `${url}#${workerInfo.index}`;
  }

  readonly askOwner = ((address, question) => this.ask(address, question)) as AskOwner;
  readonly askHistory = ((address, question) => this.ask(address, question)) as AskHistory;

  /** Of every worker, this one included. */
  askAllWorkers(question: AnyQuestion): Promise<(AnyAnswer | undefined)[]> {
    const length = this.workerInfo?.count ?? 1;
    return Promise.all(Array.from({ length }, (_, index) => this.askWorker(index, question)));
  }

  serve(body: Buffer, signature: string): Promise<{ status: number; body: string }> {
    return this.calls.serve(body, signature, ({ worker, question }) =>
      this.askWorker(worker, question),
    );
  }

  async close(): Promise<void> {
    this.socketServer?.close().closeAllConnections();
    await this.calls.close();
  }

  ask(address: string, question: AnyQuestion): Promise<AnyAnswer | undefined> {
    const { url, worker } = splitAddress(address);
    if (url === this.url) return this.askWorker(worker, question);
    return this.calls.ask({ url }, { worker, question });
  }

  private async askWorker(worker: number, question: AnyQuestion): Promise<AnyAnswer | undefined> {
    const { workerInfo } = this;
    if (worker === (workerInfo?.index ?? 0)) return this.answer(question);
    if (!workerInfo || worker >= workerInfo.count) return undefined;
    return this.calls.ask({ socket: socketOf(workerInfo, worker) }, { worker, question });
  }
}
