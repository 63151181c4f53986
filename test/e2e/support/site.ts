import type { ServerOptions } from 'node:https';
import { afterAll, jest } from '@jest/globals';
import { Tocsin } from '@tocsin/client';
import { AdminClient } from '../../support/admin-client';
import { type Arrival, Receiver, type Respond } from '../../support/receiver';
import { type ProcessOptions, TEST_SECRETS, TocsinProcess } from '../../support/tocsin-process';
import { Caller } from './caller';

export const PARTITIONS = 2;

/** These tests start processes, on a machine that may be very busy. */
const TEST_LIMIT_MS = 240_000;

export interface Instance {
  readonly tocsin: TocsinProcess;
  readonly api: Caller;
}

/** Makes a test's processes and receivers, and removes them afterwards. */
export class Site {
  private readonly cleanUps: (() => Promise<void>)[] = [];

  async prepare(options: ProcessOptions): Promise<Instance> {
    const env = { TOCSIN_PARTITIONS: String(PARTITIONS), ...options.env };
    const tocsin = await TocsinProcess.prepare({ ...options, env });
    this.cleanUps.push(() => tocsin.dispose());
    return { tocsin, api: this.caller(tocsin) };
  }

  /** Starts `tocsin dev`, which may own no partition yet. */
  async dev(flags: readonly string[], options?: Omit<ProcessOptions, 'args'>): Promise<Instance> {
    const instance = await this.prepare({ ...options, args: ['dev', ...flags] });
    await instance.tocsin.start();
    return instance;
  }

  caller(tocsin: TocsinProcess, key?: string): Caller {
    const caller = new Caller(tocsin.url, key, TEST_LIMIT_MS);
    this.cleanUps.push(() => caller.close());
    return caller;
  }

  /** The client package, which tries for as long as a failover can take. */
  client({ url }: TocsinProcess, apiKey = TEST_SECRETS.TOCSIN_API_KEY): Tocsin {
    return new Tocsin({ url, apiKey, maxRetries: 10 });
  }

  afterwards(cleanUp: () => Promise<void>): void {
    this.cleanUps.push(cleanUp);
  }

  admin(tocsin: TocsinProcess): AdminClient {
    const admin = new AdminClient(tocsin.url);
    this.cleanUps.push(() => admin.close());
    return admin;
  }

  async receiver(respond?: Respond, tls?: ServerOptions): Promise<Receiver> {
    const receiver = await Receiver.start(tls);
    this.cleanUps.push(() => receiver.close());
    if (respond) receiver.respond = respond;
    return receiver;
  }

  async close(): Promise<void> {
    await Promise.all(this.cleanUps.splice(0).map((cleanUp) => cleanUp()));
  }
}

/** A site that lasts until the end of the enclosing `describe`. It raises the time limit. */
export function sharedSite(): Site {
  jest.setTimeout(TEST_LIMIT_MS);
  const site = new Site();
  afterAll(() => site.close());
  return site;
}

export const answering =
  (status: number, headers: Record<string, string> = {}): Respond =>
  (_, response) =>
    response.writeHead(status, headers).end();

export const firstArrival = (receiver: Receiver, triggerId: string): Promise<Arrival> =>
  receiver.arrivals.find((arrival) => arrival.triggerId === triggerId, `${triggerId} to arrive`);
