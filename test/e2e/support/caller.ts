import { ApiClient, type Reply } from '../../support/api-client';
import type { Receiver } from '../../support/receiver';
import { until } from './until';

export interface Accepted {
  readonly triggerId: string;
  readonly fireAt: string;
}

export interface TriggerView extends Accepted {
  readonly status: string;
  readonly attempts: number;
  readonly nextAttemptAt: string | null;
  readonly payload?: unknown;
  readonly failures: readonly {
    readonly startedAt: string;
    readonly durationMs: number;
    readonly statusCode: number | null;
  }[];
}

/** A client for the steps of a test that are meant to succeed. It repeats what the API says to. */
export class Caller extends ApiClient {
  async add(trigger: unknown): Promise<Accepted> {
    return bodyOf(await this.register(trigger), 201) as Accepted;
  }

  async addAll(triggers: readonly unknown[]): Promise<Accepted[]> {
    const reply = await this.registerBatch(triggers);
    const { results } = bodyOf(reply, 200) as { results: (Accepted & { httpStatus: number })[] };
    const refused = results.find(({ httpStatus }) => httpStatus !== 201);
    if (refused) throw new Error(`Expected 201, but found ${JSON.stringify(refused)}`);
    return results;
  }

  /** Repeats a call until the partition's owner has answered it. */
  decided(call: () => Promise<Reply>): Promise<Reply> {
    return until(call, ({ status, json }) => status !== 503 && json.outcome !== 'undecided');
  }

  find(triggerId: string): Promise<Reply> {
    return this.decided(() => this.get(triggerId));
  }

  async read(triggerId: string): Promise<TriggerView> {
    return bodyOf(await this.find(triggerId), 200) as TriggerView;
  }

  readWhen(triggerId: string, test: (view: TriggerView) => boolean): Promise<TriggerView> {
    return until(() => this.read(triggerId), test);
  }

  ended(triggerId: string): Promise<TriggerView> {
    return this.readWhen(triggerId, ({ status }) => status !== 'pending' && status !== 'in_flight');
  }

  /** Resolves when a later trigger has arrived, by when anything due before it has had its turn. */
  async sentinel(receiver: Receiver, delaySeconds = 1): Promise<void> {
    const { triggerId } = await this.add({ callbackUrl: `${receiver.url}/sentinel`, delaySeconds });
    await receiver.receive([triggerId]);
    await this.ended(triggerId);
  }

  async metric(name: string): Promise<number> {
    const { text } = await this.call('GET', '/metrics');
    return Number(new RegExp(`^${name} (.+)$`, 'm').exec(text)?.[1]);
  }
}

export const idsOf = (triggers: readonly Accepted[]): string[] =>
  triggers.map(({ triggerId }) => triggerId);

function bodyOf({ status, text, json }: Reply, expected: number): unknown {
  if (status !== expected) throw new Error(`Expected ${expected}, but found ${status}: ${text}`);
  return json;
}
