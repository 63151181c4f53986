import { HTTPParser } from 'http-parser-js';

/** Without a hint from the receiver, an idle socket is closed before the 5 s that many servers allow. */
const USUAL_IDLE_MS = 4000;
const MAX_IDLE_MS = 60_000;
/** A request that is sent this near the receiver's own limit may cross its close. */
const IDLE_MARGIN_MS = 500;

const STATUSES_WITHOUT_BODY = [204, 304];
const DIGITS = /^\d{1,15}$/;
const KEEP_ALIVE_TIMEOUT = /timeout=(\d+)/;

// Its default drops each byte's high bit, which turns some letters of UTF-8 into line ends.
HTTPParser.encoding = 'latin1';

export interface AnswerListener {
  /** For the final status only. */
  onStatus(statusCode: number, retryAfter: string | undefined): void;
  /** The bytes are valid only during the call. */
  onBody(chunk: Buffer): void;
}

interface Head {
  readonly statusCode: number;
  /** Each name is followed by its value. */
  readonly headers: readonly string[];
  readonly shouldKeepAlive: boolean;
}

/** Thrown through the parser, which has no other way to be stopped. */
class Untidy extends Error {}

/**
 * Reads the answers that come on one socket. The parser accepts much that is not quite HTTP, so this
 * decides whether an answer's end is certain. If not, the socket must carry no other request, or the rest
 * of this answer could be taken for the next.
 */
export class AnswerReader {
  /** For how long the socket may wait for another request after the last answer. It can be 0. */
  idleMs = 0;
  private readonly parser = new HTTPParser(HTTPParser.RESPONSE);
  private listener: AnswerListener | undefined;
  private phase: 'head' | 'body' | 'ended' = 'ended';

  constructor() {
    const { parser } = this;
    const parseHeader = parser.parseHeader.bind(parser);
    // The parser's time for a line of only spaces grows with the square of its length.
    parser.parseHeader = (line, headers) => {
      if (line.trim() !== '') parseHeader(line, headers);
    };
    parser[HTTPParser.kOnHeadersComplete] = (head) => this.takeHead(head);
    parser[HTTPParser.kOnBody] = (chunk, _offset, length) => {
      // A chunk can claim a negative size, and the parser would then go backwards.
      if (length <= 0) throw new Untidy();
      this.listener?.onBody(chunk);
    };
    parser[HTTPParser.kOnMessageComplete] = () => {
      // The parser takes a chunk's size that is not a number for the last chunk.
      if (Number.isNaN((parser as { body_bytes?: number }).body_bytes)) throw new Untidy();
      if (this.phase === 'body') this.phase = 'ended';
    };
  }

  expect(listener: AnswerListener): void {
    this.listener = listener;
    this.phase = 'head';
  }

  /** Takes the first bytes of a buffer. After `invalid` the socket is of no more use. */
  read(bytes: Buffer, length: number): 'more' | 'ended' | 'invalid' {
    try {
      if (this.parser.execute(bytes, 0, length) instanceof Error) return 'invalid';
    } catch (error) {
      if (error instanceof Untidy) return 'invalid';
      throw error;
    }
    if (this.phase !== 'ended') return 'more';
    this.listener = undefined;
    const { state, line } = this.parser as { state?: string; line?: string };
    if (state !== 'RESPONSE_LINE' || line !== '') this.idleMs = 0;
    return 'ended';
  }

  private takeHead({ statusCode, headers, shouldKeepAlive }: Head): void {
    if (this.phase === 'ended') throw new Untidy();
    if (statusCode < 200) return;
    let retryAfter: string | undefined;
    let idleMs = USUAL_IDLE_MS;
    let framings = 0;
    let isReadable = true;
    const mayHaveBody = !STATUSES_WITHOUT_BODY.includes(statusCode);
    for (let index = 0; index < headers.length; index += 2) {
      const value = headers[index + 1] ?? '';
      switch ((headers[index] ?? '').toLowerCase()) {
        case 'content-length':
          framings++;
          isReadable &&= mayHaveBody ? DIGITS.test(value) : value === '0';
          break;
        case 'transfer-encoding':
          framings++;
          isReadable &&= mayHaveBody && value.toLowerCase() === 'chunked';
          break;
        case 'keep-alive':
          idleMs = idleMsBy(value);
          break;
        case 'retry-after':
          retryAfter ??= value;
      }
    }
    this.idleMs = shouldKeepAlive && framings <= 1 ? idleMs : 0;
    this.phase = 'body';
    this.listener?.onStatus(statusCode, retryAfter);
    if (!isReadable) throw new Untidy();
  }
}

function idleMsBy(keepAlive: string): number {
  const seconds = KEEP_ALIVE_TIMEOUT.exec(keepAlive)?.[1];
  if (seconds === undefined) return USUAL_IDLE_MS;
  return Math.max(0, Math.min(1000 * Number(seconds) - IDLE_MARGIN_MS, MAX_IDLE_MS));
}
