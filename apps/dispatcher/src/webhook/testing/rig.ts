import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Server, Socket } from 'node:net';
import type { Webhook } from '@tocsin/domain';
import type { Clock } from '@tocsin/system';
import { type TestHost, testHost } from '@tocsin/system/testing';
import type { Attempt, SendOutcome } from '../../sender';
import { TestCallers } from '../../testing/test-callers';
import { WebhookSender, type WebhookSenderOptions } from '../webhook-sender';

export interface Arrival {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly body: string;
}

export interface Listener {
  readonly url: string;
  readonly sockets: readonly Socket[];
}

export interface Receiver extends Listener {
  readonly arrivals: readonly Arrival[];
  /** Waits for the request with this number, counted from 0. */
  arrival(index: number): Promise<Arrival>;
}

interface AttemptDetails extends Partial<Omit<Webhook, 'type' | 'url'>> {
  readonly caller?: string;
  readonly scheduleName?: string;
  readonly traceparent?: string;
  readonly tracestate?: string | null;
  readonly key?: string;
  readonly payload?: string;
  readonly timeoutMs?: number;
  readonly startWithinMs?: number;
}

/** A sender, and loopback servers for it to call. */
export class Rig {
  readonly host: TestHost;
  readonly callers = new TestCallers();
  readonly sender: WebhookSender;
  private readonly stops: (() => void)[] = [];

  constructor(clock: Clock, options: Partial<WebhookSenderOptions> = {}) {
    this.host = testHost({ clock });
    // No test asks a real name server.
    const defaults = { callers: this.callers, resolve: () => Promise.resolve([]) };
    this.sender = new WebhookSender({ ...defaults, ...options }, this.host);
  }

  attempt(url: string, details: AttemptDetails = {}): Attempt<Webhook> {
    const {
      caller = 'shop',
      key = null,
      scheduleName = null,
      traceparent = null,
      tracestate = null,
      payload,
      timeoutMs = 15_000,
      startWithinMs = 5000,
      ...target
    } = details;
    return {
      triggerId: 'trg_1',
      caller,
      key,
      attempt: 2,
      scheduledAt: Date.UTC(2027, 0, 1, 8, 7),
      scheduleName,
      traceparent,
      tracestate,
      startBy: this.host.clock.now() + startWithinMs,
      delivery: {
        target: {
          type: 'Webhook',
          url,
          method: 'POST',
          headers: [],
          bodyFormat: 'envelope',
          credential: null,
          ...target,
        },
        payload: payload === undefined ? null : Buffer.from(payload),
        payloadType: 'json',
        timeoutMs,
      },
    };
  }

  send(url: string, details?: AttemptDetails): Promise<SendOutcome> {
    let calls = 0;
    return new Promise((resolve) => {
      this.sender.send(this.attempt(url, details), (outcome) => {
        if (++calls > 1) throw new Error('Expected one outcome, found another');
        resolve(outcome);
      });
    });
  }

  /** Without `answer`, it holds each request for the test to answer. */
  async receiver(answer?: (arrival: Arrival, index: number) => void): Promise<Receiver> {
    const arrivals: Arrival[] = [];
    const events = new EventEmitter();
    const server = createServer((request, response) => {
      const chunks: Buffer[] = [];
      request.on('data', (chunk: Buffer) => chunks.push(chunk));
      request.on('end', () => {
        const arrival = { request, response, body: Buffer.concat(chunks).toString() };
        arrivals.push(arrival);
        answer?.(arrival, arrivals.length - 1);
        events.emit('arrival');
      });
    });
    const arrival = async (index: number): Promise<Arrival> =>
      arrivals[index] ?? once(events, 'arrival').then(() => arrival(index));
    return { ...(await this.listen(server)), arrivals, arrival };
  }

  async listen(server: Server, scheme = 'http'): Promise<Listener> {
    const sockets: Socket[] = [];
    server.on('connection', (socket: Socket) => sockets.push(socket.on('error', () => undefined)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    this.stops.push(() => {
      server.close();
      for (const socket of sockets) socket.destroy();
    });
    return { url: `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}`, sockets };
  }

  async stop(): Promise<void> {
    const closed = this.sender.close(0);
    for (const stop of this.stops) stop();
    await closed;
    if (this.host.failures.length > 0) throw new AggregateError(this.host.failures);
  }
}

export async function closeOf(socket: Socket): Promise<void> {
  if (!socket.closed) await new Promise((resolve) => socket.once('close', resolve));
}
