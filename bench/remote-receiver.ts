import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

/** Three columns, with a row for each request. */
export interface Arrivals {
  readonly triggerIds: string[];
  readonly times: number[];
  readonly scheduledTimes: number[];
}

export type ReceiverMessage =
  | { readonly type: 'Listening'; readonly port: number }
  | { readonly type: 'Arrived'; readonly arrivals: Arrivals };

export interface ReceiverRequest {
  readonly count: number;
}

const RECEIVE_WITHIN_MS = 300_000;

/** A node:http receiver in a process of its own, so that making load does not delay its clock. */
export class RemoteReceiver {
  private constructor(
    private readonly child: ChildProcess,
    readonly url: string,
  ) {}

  static async start(): Promise<RemoteReceiver> {
    const child = fork(join(__dirname, 'receiver-process.ts'));
    const [{ port }] = (await once(child, 'message')) as [{ port: number }];
    return new RemoteReceiver(child, `http://127.0.0.1:${port}/hook`);
  }

  /** Waits for the triggers, and throws unless exactly those came, and none of them early. */
  async receive(triggerIds: readonly string[]): Promise<Arrivals> {
    this.child.send({ count: triggerIds.length } satisfies ReceiverRequest);
    const signal = AbortSignal.timeout(RECEIVE_WITHIN_MS);
    const [{ arrivals }] = (await once(this.child, 'message', { signal })) as [
      { arrivals: Arrivals },
    ];

    const arrived = new Set(arrivals.triggerIds);
    const missing = triggerIds.filter((triggerId) => !arrived.has(triggerId)).length;
    const early = latenessOf(arrivals).filter((lateMs) => lateMs < 0).length;
    if (missing + early > 0)
      throw new Error(`${missing} triggers are missing, and ${early} came early`);
    return arrivals;
  }

  close(): void {
    this.child.kill();
  }
}

export function latenessOf({ times, scheduledTimes }: Arrivals): number[] {
  return times.map((time, index) => time - (scheduledTimes[index] ?? NaN));
}

export function duplicatesIn({ triggerIds }: Arrivals): number {
  return triggerIds.length - new Set(triggerIds).size;
}
