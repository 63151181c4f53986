import { createHmac, timingSafeEqual } from 'node:crypto';
import type { TriggerFired } from '@tocsin/domain';
import { type ClusterFormat, type FormatVersion, OLDEST_FORMAT, rowCodec } from '@tocsin/formats';
import type { HistoryAnswer, HistoryQuestion } from '@tocsin/history';
import { type Logger, messageOf } from '@tocsin/system';
import { Agent } from 'undici';
import {
  type Answer,
  ANSWER_WITHIN_MS,
  type Findings,
  type Listed,
  type Question,
  type Synced,
} from './owner-questions';
import type { Warmth } from './warmth';

export const INTERNAL_PATH = '/internal/v1/questions';
export const SIGNATURE_HEADER = 'x-tocsin-signature';

const NOT_THE_OWNER = 421;
const UNAUTHORIZED = 401;

export type AnyQuestion =
  Question | HistoryQuestion | { readonly type: 'Measure' } | { readonly type: 'TellWarmth' };
export type AnyAnswer =
  | Answer
  | HistoryAnswer
  | Warmth
  | { readonly type: 'Measured'; readonly metrics: readonly object[] };

export interface InternalCall {
  /** Which of the workers behind the address it is for. */
  readonly worker: number;
  readonly question: AnyQuestion;
}

export type Callee = { readonly url: string } | { readonly socket: string };

const TIME_LIMITS = {
  connectTimeout: ANSWER_WITHIN_MS,
  headersTimeout: ANSWER_WITHIN_MS,
  bodyTimeout: ANSWER_WITHIN_MS,
};

/** Rows travel as Avro in base 64, since they hold bytes. */
type WireAnswer =
  | Exclude<AnyAnswer, Findings | Listed | Synced>
  | ((Omit<Findings, 'found'> | Omit<Listed, 'found'> | Omit<Synced, 'found'>) & {
      readonly found: readonly (string | null)[];
    });

/** Release 0.1.0 does not know the verdict `Failed`. It answers its caller with a 503 for this one. */
const FAILED_IN_FORMAT_1 = { type: 'Unavailable' };

/** Questions between processes, over HTTP. Each is signed, so the secret itself never travels. */
export class InternalCalls {
  /** By the path of a socket. The one under no path is for the network. */
  private readonly agents = new Map<string | undefined, Agent>();
  private readonly refusedBy = new Set<string>();

  constructor(
    private readonly clusterSecret: string,
    private readonly format: ClusterFormat,
    private readonly logger: Logger,
  ) {}

  /** Undefined if no answer comes. It never rejects. */
  async ask(callee: Callee, call: InternalCall): Promise<AnyAnswer | undefined> {
    const body = JSON.stringify(call);
    const [address, socketPath] = 'url' in callee ? [callee.url] : ['http://worker', callee.socket];
    const agent = this.agents.get(socketPath) ?? new Agent({ ...TIME_LIMITS, socketPath });
    this.agents.set(socketPath, agent);
    try {
      const response = await agent.request({
        origin: address,
        path: INTERNAL_PATH,
        method: 'POST',
        headers: { 'content-type': 'application/json', [SIGNATURE_HEADER]: this.sign(body) },
        body,
      });
      const text = await response.body.text();
      if (response.statusCode === 200) return fromWire(JSON.parse(text) as WireAnswer, this.format);
      if (response.statusCode === UNAUTHORIZED) this.reportRefusal(address);
    } catch (error) {
      this.logger.debug({ address, reason: messageOf(error) }, 'A process did not answer');
    }
    return undefined;
  }

  /** The other end of `ask`. */
  async serve(
    body: Buffer,
    signature: string,
    answer: (call: InternalCall) => Promise<AnyAnswer | undefined>,
  ): Promise<{ status: number; body: string }> {
    const [given, expected] = [Buffer.from(signature), Buffer.from(this.sign(body))];
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
      return { status: UNAUTHORIZED, body: '{}' };
    }
    const answered = await answer(JSON.parse(body.toString()) as InternalCall);
    if (!answered) return { status: NOT_THE_OWNER, body: '{}' };
    return { status: 200, body: JSON.stringify(toWire(answered, this.format.version)) };
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.agents.values(), (agent) => agent.destroy()));
  }

  private sign(body: Buffer | string): string {
    return createHmac('sha256', this.clusterSecret)
      .update(INTERNAL_PATH)
      .update(body)
      .digest('hex');
  }

  private reportRefusal(address: string): void {
    if (this.refusedBy.has(address)) return;
    this.refusedBy.add(address);
    this.logger.error(
      { address },
      'An owner refused our call: TOCSIN_CLUSTER_SECRET differs there',
    );
  }
}

/** Changes each payload between its bytes and their base64. */
function withPayloads<From>(
  leased: readonly { readonly delivery: { readonly payload: From | null } }[],
  convert: (payload: From) => unknown,
): object[] {
  return leased.map(({ delivery, ...rest }) => ({
    ...rest,
    delivery: {
      ...delivery,
      payload: delivery.payload === null ? null : convert(delivery.payload),
    },
  }));
}

function toWire(answer: AnyAnswer, version: FormatVersion): object {
  if ('leased' in answer && answer.leased)
    return { ...answer, leased: withPayloads(answer.leased, (bytes) => bytes.toString('base64')) };
  if (!('found' in answer)) return answer;
  const found = answer.found.map((row) => row && rowCodec.encode(row, version).toString('base64'));
  if (answer.type !== 'Findings' || version !== OLDEST_FORMAT) return { ...answer, found };
  const verdicts = answer.verdicts.map((one) =>
    one?.type === 'Failed' ? FAILED_IN_FORMAT_1 : one,
  );
  return { ...answer, found, verdicts };
}

function fromWire(answer: WireAnswer, format: ClusterFormat): AnyAnswer {
  if ('leased' in answer && answer.leased) {
    const leased = withPayloads(answer.leased, (text) => Buffer.from(String(text), 'base64'));
    return { ...answer, leased: leased as TriggerFired[] };
  }
  if (!('found' in answer)) return answer;
  const decode = (text: string) => {
    const bytes = Buffer.from(text, 'base64');
    // A worker may have to pass the row on.
    format.raiseTo(rowCodec.versionOf(bytes));
    return rowCodec.decode(bytes);
  };
  return {
    ...answer,
    found: answer.found.map((text) => (text === null ? null : decode(text))),
  } as Answer;
}
