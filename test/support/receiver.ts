import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type RequestListener,
  type Server,
  type ServerResponse,
} from 'node:http';
import { createServer as createSecureServer, type ServerOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import { Watched } from './watched';

export interface Arrival {
  readonly triggerId: string;
  readonly at: number;
  readonly method: string;
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export type Respond = (arrival: Arrival, response: ServerResponse) => void;

/** A webhook receiver on loopback that records what comes. It answers 200 unless told otherwise. */
export class Receiver {
  readonly arrivals = new Watched<Arrival>();
  readonly server: Server;
  respond: Respond = (_, response) => response.end();

  private constructor(private readonly tls?: ServerOptions) {
    const listener: RequestListener = (request, response) => {
      const at = Date.now();
      const { headers, method = '', url: path = '' } = request;
      const chunks: Buffer[] = [];
      request.on('data', (chunk: Buffer) => chunks.push(chunk));
      request.on('end', () => {
        const triggerId = String(headers['x-trigger-id']);
        const arrival = { triggerId, at, method, path, headers, body: Buffer.concat(chunks) };
        this.respond(arrival, response);
        this.arrivals.push(arrival);
      });
    };
    this.server = tls ? createSecureServer(tls, listener) : createServer(listener);
  }

  static async start(tls?: ServerOptions): Promise<Receiver> {
    const receiver = new Receiver(tls);
    await once(receiver.server.listen(0, '127.0.0.1'), 'listening');
    return receiver;
  }

  get url(): string {
    return `${this.tls ? 'https' : 'http'}://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  arrivalsOf(triggerId: string): Arrival[] {
    return this.arrivals.items.filter((arrival) => arrival.triggerId === triggerId);
  }

  /** Resolves once each of the triggers has arrived. */
  async receive(triggerIds: Iterable<string>, limitMs?: number): Promise<void> {
    const awaited = new Set(triggerIds);
    if (awaited.size === 0) return;
    const isLast = ({ triggerId }: Arrival): boolean =>
      awaited.delete(triggerId) && awaited.size === 0;
    await this.arrivals.find(isLast, `${awaited.size} triggers to arrive`, limitMs);
  }

  async close(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }
}
