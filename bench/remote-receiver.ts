import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';

/** Four columns, with a row for each request. */
export interface Arrivals {
  readonly triggerIds: string[];
  readonly times: number[];
  readonly scheduledTimes: number[];
  readonly scheduleNames: (string | null)[];
}

export type ReceiverMessage =
  | { readonly type: 'Listening'; readonly port: number }
  | { readonly type: 'Arrived'; readonly arrivals: Arrivals };

export type ReceiverRequest = { readonly count: number } | { readonly delayMs: number };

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

  answerAfter(delayMs: number): void {
    this.child.send({ delayMs } satisfies ReceiverRequest);
  }

  /** Waits for this many different triggers, and throws if any came early. */
  async collect(count: number, limitMs = RECEIVE_WITHIN_MS): Promise<Arrivals> {
    this.child.send({ count } satisfies ReceiverRequest);
    const signal = AbortSignal.timeout(limitMs);
    const [{ arrivals }] = (await once(this.child, 'message', { signal })) as [
      { arrivals: Arrivals },
    ];
    const early = latenessOf(arrivals).filter((lateMs) => lateMs < 0).length;
    if (early > 0) throw new Error(`${early} triggers came early`);
    return arrivals;
  }

  /** Waits for the triggers, and throws unless exactly those came, and none of them early. */
  async receive(triggerIds: readonly string[]): Promise<Arrivals> {
    const arrivals = await this.collect(triggerIds.length);
    const arrived = new Set(arrivals.triggerIds);
    const missing = triggerIds.filter((triggerId) => !arrived.has(triggerId)).length;
    if (missing > 0) throw new Error(`${missing} triggers are missing`);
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
