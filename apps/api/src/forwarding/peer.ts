import { problemSchema, REGION_HEADER, refusal } from '@tocsin/contracts';
import { codeOf, type Host } from '@tocsin/system';
import { Pool } from 'undici';
import { digestOfBody, PASSED_ON_HEADER, type RequestLine, signCall } from './call-signature';
import { MAX_WAITING, WaitingCalls } from './waiting-calls';

const CONNECT_WITHIN_MS = 3000;

const REGION = REGION_HEADER.toLowerCase();
const RETURNED_HEADERS = ['content-type', 'retry-after', 'idempotent-replayed', REGION];

/** With these, the request was never written to a connection. */
const NEVER_SENT =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ERR_TLS_CERT_ALTNAME_INVALID|CERT_.*|.*_CERT(_IN_CHAIN)?|UNABLE_TO_.*)$/;

const NOTHING_STORED = 'Nothing was stored.';
const MAY_BE_STORED = 'A write may still take effect there, and is stored nowhere else.';

export interface OutgoingCall extends RequestLine {
  /** Null for the admin. */
  readonly caller: string | null;
  readonly headers: Record<string, string>;
  readonly body: Buffer | undefined;
  readonly limitMs: number;
}

export interface PeerAnswer {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer;
}

/** Another region, to which calls are passed on. Each is sent once: repeating is up to its caller. */
export class Peer {
  private readonly pool: Pool;
  private readonly basePath: string;
  private readonly waiting = new WaitingCalls();
  private isFailing = false;

  constructor(
    private readonly name: string,
    url: string,
    private readonly secret: string,
    private readonly host: Host,
  ) {
    const { origin, pathname } = new URL(url);
    this.basePath = pathname.replace(/\/$/, '');
    // Each call has a time limit of its own, for the whole of its answer.
    this.pool = new Pool(origin, {
      connectTimeout: CONNECT_WITHIN_MS,
      headersTimeout: 0,
      bodyTimeout: 0,
    });
  }

  /** The region's own answer, or undefined if it is no longer wanted. Throws a 503 or a 429. */
  async call(call: OutgoingCall, unwanted: AbortSignal): Promise<PeerAnswer | undefined> {
    if (unwanted.aborted) return undefined;
    const leave = this.waiting.enter(call.caller, call.body?.length ?? 0);
    if (!leave) throw this.tooMany();
    const ending = new AbortController();
    const end = (): void => ending.abort();
    const timer = this.host.clock.after(call.limitMs, end);
    unwanted.addEventListener('abort', end);
    const outcome = await this.exchange(call, ending.signal).then(
      (answer) => this.faultOf(answer) ?? answer,
      (error: unknown) => {
        if (unwanted.aborted) return undefined;
        if (!ending.signal.aborted) return faultOfConnection(error);
        return `did not answer in ${call.limitMs / 1000} s. ${MAY_BE_STORED}`;
      },
    );
    timer.cancel();
    leave();
    if (outcome === undefined) return undefined;
    this.logChange(typeof outcome === 'string' ? outcome : undefined);
    if (typeof outcome !== 'string') return outcome;
    throw refusal('unavailable', `Region ${this.name} ${outcome}`, 'region');
  }

  close(): Promise<void> {
    return this.pool.destroy();
  }

  private async exchange(call: OutgoingCall, signal: AbortSignal): Promise<PeerAnswer> {
    const { method, url, caller, body } = call;
    const signed = signCall(this.secret, call, {
      to: this.name,
      at: this.host.clock.now(),
      caller,
      headers: call.headers,
      bodyDigest: digestOfBody(body),
    });
    const response = await this.pool.request({
      method,
      path: this.basePath + url,
      headers: { [PASSED_ON_HEADER]: signed, 'content-type': 'application/json' },
      body,
      signal,
    });
    const headers: Record<string, string> = {};
    for (const name of RETURNED_HEADERS) {
      const value = response.headers[name];
      if (value !== undefined) headers[name] = value.toString();
    }
    const bytes = Buffer.from(await response.body.arrayBuffer());
    return { status: response.statusCode, headers, body: bytes };
  }

  /** What is wrong between the regions. A 401 passed back would make a caller doubt its own key. */
  private faultOf({ status, headers, body }: PeerAnswer): string | undefined {
    const answeredBy = headers[REGION];
    if (answeredBy === undefined) {
      const effect = status >= 400 && status < 500 ? NOTHING_STORED : MAY_BE_STORED;
      return `is not what answered at its URL: a ${status} came from a proxy, or from a cluster with no --region. ${effect}`;
    }
    if (answeredBy !== this.name) {
      return `is not what answered at its URL: region ${answeredBy} did. Check --peers. ${NOTHING_STORED}`;
    }
    if (status !== 401) return undefined;
    return `does not accept this region's calls. ${detailIn(body)} ${NOTHING_STORED}`;
  }

  /** One line when calls begin to fail, and one when they work again. */
  private logChange(fault: string | undefined): void {
    if (this.isFailing === (fault !== undefined)) return;
    this.isFailing = !this.isFailing;
    const { logger } = this.host;
    if (fault === undefined) logger.info({ region: this.name }, 'A region takes calls again');
    else logger.warn({ region: this.name, reason: fault }, 'Calls to a region are failing');
  }

  private tooMany(): Error {
    const { ofOneCaller, inAll } = MAX_WAITING;
    const detail = `Too many calls, or too many bytes, wait for region ${this.name}. An API instance lets ${ofOneCaller.calls} calls of one caller wait, and ${inAll.calls} in all. ${NOTHING_STORED} Try again, or call that region directly.`;
    return refusal('rate_limited', detail, 'region');
  }
}

/** It gives the error's code alone, since a message could show an address to a caller. */
function faultOfConnection(error: unknown): string {
  const code = codeOf(error) ?? 'an unknown error';
  return NEVER_SENT.test(code)
    ? `cannot be reached (${code}). ${NOTHING_STORED}`
    : `gave no answer (${code}). ${MAY_BE_STORED}`;
}

function detailIn(body: Buffer): string {
  try {
    return problemSchema.parse(JSON.parse(body.toString())).detail;
  } catch {
    return 'It gave no reason.';
  }
}
