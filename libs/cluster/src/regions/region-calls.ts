import { Sealer } from '@tocsin/control';
import { type Host, messageOf } from '@tocsin/system';
import { Agent } from 'undici';
import { ANSWER_WITHIN_MS } from '../owner-questions';

export const REGIONS_PATH = '/internal/v1/regions';

const UNAUTHORIZED = 401;
const NONCE_BYTES = 12;
/** The other region's API waits for one of its owners, and the rest is for the way there and back. */
const CALL_WITHIN_MS = 2 * ANSWER_WITHIN_MS;
const MAX_ANSWER_BYTES = 64 * 1024 * 1024;

export interface RegionSettings {
  readonly name: string;
  /** The URL of each other region's API. */
  readonly peers: ReadonlyMap<string, string>;
  readonly timeoutMs: number;
  readonly secret: string;
}

/** Why a region cannot answer a kind of question until an operator acts. */
export interface Unable {
  readonly unable: string;
}

/**
 * Questions between regions. Each is encrypted under the regions' secret for the region that it goes to, and
 * its answer for that one call. So neither can be read, changed or replayed on the way.
 */
export class RegionCalls {
  private readonly sealer: Sealer;
  private readonly agent = new Agent({
    connectTimeout: CALL_WITHIN_MS,
    maxResponseSize: MAX_ANSWER_BYTES,
  });
  /** By region. Each is logged once, until that region answers again. */
  private readonly faults = new Map<string, string>();

  constructor(
    readonly settings: RegionSettings,
    private readonly host: Host,
  ) {
    this.sealer = new Sealer(settings.secret, [], host.random);
  }

  /** Undefined if no answer comes. It never rejects. */
  async ask<Answer extends object>(
    peer: string,
    question: object,
  ): Promise<Answer | Unable | undefined> {
    const nonce = this.host.random.bytes(NONCE_BYTES).toString('base64url');
    try {
      const url = new URL(`${this.settings.peers.get(peer) ?? ''}${REGIONS_PATH}`);
      const { statusCode, body } = await this.agent.request({
        origin: url.origin,
        path: url.pathname,
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: this.sealer.seal('region', peer, JSON.stringify({ nonce, question })),
        signal: AbortSignal.timeout(CALL_WITHIN_MS),
      });
      const text = this.sealer.open('region', nonce, await body.text());
      if (statusCode === UNAUTHORIZED)
        return this.note(peer, { unable: 'It has another TOCSIN_REGION_SECRET, or another name.' });
      const answer = text === undefined ? null : (JSON.parse(text) as Answer | Unable | null);
      return answer ? this.note(peer, answer) : undefined;
    } catch (error) {
      this.host.logger.debug({ region: peer, reason: messageOf(error) }, 'A region did not answer');
      return undefined;
    }
  }

  /** The other end of `ask`. */
  async serve(
    body: string,
    answer: (question: unknown) => Promise<object | undefined>,
  ): Promise<{ status: number; body: string }> {
    const text = this.sealer.open('region', this.settings.name, body);
    if (text === undefined) return { status: UNAUTHORIZED, body: '' };
    const { nonce, question } = JSON.parse(text) as { nonce: string; question: unknown };
    return {
      status: 200,
      body: this.sealer.seal('region', nonce, JSON.stringify((await answer(question)) ?? null)),
    };
  }

  close(): Promise<void> {
    return this.agent.destroy();
  }

  private note<Answer extends object>(region: string, answer: Answer | Unable): Answer | Unable {
    if (!('unable' in answer)) {
      this.faults.delete(region);
    } else if (this.faults.get(region) !== answer.unable) {
      this.faults.set(region, answer.unable);
      this.host.logger.error({ region, reason: answer.unable }, 'A region refuses our calls');
    }
    return answer;
  }
}
