import { HTTPParser } from 'http-parser-js';
import { isInterim, looseStatusIn, mayHaveBody, tidyStatusIn } from './status-line';

/** Without a hint from the receiver, an idle socket is closed before the 5 s that many servers allow. */
const USUAL_IDLE_MS = 4000;
const MAX_IDLE_MS = 60_000;
/** A request that is sent this near the receiver's own limit may cross its close. */
const IDLE_MARGIN_MS = 500;

const FRAMING_HEADER = /^\s*(?:content-length|transfer-encoding)/i;
const DIGITS = /^\d{1,15}$/;
const KEEP_ALIVE_TIMEOUT = /timeout=(\d+)/;

// Its default drops each byte's high bit, which turns some letters of UTF-8 into line ends.
HTTPParser.encoding = 'latin1';

export interface AnswerListener {
  /** For the final status only, as soon as it is known. The rest of the answer may never come. */
  onStatus(statusCode: number): void;
  onHeaders(retryAfter: string | undefined, contentEncoding: string | undefined): void;
  /** The bytes are valid only during the call. */
  onBody(chunk: Buffer): void;
}

/** The parts of the parser that its types leave out. Each state is a method that reads on. */
interface ParserInternals {
  state: string;
  /** The start of a line whose end has not come. */
  readonly line: string;
  body_bytes: number | null;
  readonly info: { statusCode: number; versionMajor: number; versionMinor: number };
  consumeLine(): string | undefined;
  RESPONSE_LINE(): void;
}

interface Head {
  readonly statusCode: number;
  readonly versionMinor: number;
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
  private readonly internals = this.parser as unknown as ParserInternals;
  private listener: AnswerListener | undefined;
  /** `status` lasts through any interim answers. */
  private phase: 'status' | 'head' | 'body' | 'ended' = 'ended';
  /** Whether the receiver has sent a line that it may mean otherwise than we read it. */
  private isInDoubt = false;

  constructor() {
    const { parser, internals } = this;
    internals.RESPONSE_LINE = () => this.readStatusLine();
    const parseHeader = parser.parseHeader.bind(parser);
    parser.parseHeader = (line, headers) => {
      if (this.phase === 'status') {
        this.passOver(line);
        return;
      }
      const count = headers.length;
      // The parser's time for a line of only spaces grows with the square of its length.
      if (line.trim() !== '') parseHeader(line, headers);
      // It passes over a line such as `Content-Length : 5`.
      if (headers.length === count) this.isInDoubt = true;
    };
    parser[HTTPParser.kOnHeadersComplete] = (head) => this.takeHead(head);
    parser[HTTPParser.kOnBody] = (chunk, _offset, length) => {
      // A chunk can claim a negative size, and the parser would then go backwards.
      if (length <= 0) throw new Untidy();
      this.listener?.onBody(chunk);
    };
    parser[HTTPParser.kOnMessageComplete] = () => {
      // The parser takes a chunk's size that is not a number for the last chunk.
      if (Number.isNaN(internals.body_bytes)) throw new Untidy();
      if (this.phase === 'body') this.phase = 'ended';
    };
  }

  expect(listener: AnswerListener): void {
    this.listener = listener;
    this.phase = 'status';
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
    if (this.isInDoubt) this.idleMs = 0;
    return 'ended';
  }

  /** It stands in for the parser's own, which is stricter and keeps the status until the head ends. */
  private readStatusLine(): void {
    if (this.phase === 'ended') throw new Untidy();
    const { internals } = this;
    const line = internals.consumeLine();
    if (line === '') return;
    if (line === undefined) {
      const statusCode = looseStatusIn(internals.line);
      if (statusCode !== undefined && !isInterim(statusCode)) this.listener?.onStatus(statusCode);
      return;
    }
    let statusCode = tidyStatusIn(line);
    if (statusCode === undefined) {
      this.isInDoubt = true;
      statusCode = looseStatusIn(`${line}\n`);
      if (statusCode === undefined) throw new Untidy();
    }
    const { info } = internals;
    info.statusCode = statusCode;
    info.versionMajor = 1;
    info.versionMinor = line.startsWith('HTTP/1.1') ? 1 : 0;
    internals.body_bytes = mayHaveBody(statusCode) ? null : 0;
    internals.state = 'HEADER';
    if (isInterim(statusCode)) {
      // HTTP/1.0 has no interim answers.
      this.isInDoubt ||= info.versionMinor === 0;
      return;
    }
    this.phase = 'head';
    this.listener?.onStatus(statusCode);
    // What follows a 101 is not HTTP.
    if (statusCode < 200) throw new Untidy();
  }

  /** An interim answer has no body, whatever it says, so the parser gets none of its headers. */
  private passOver(line: string): void {
    // A program that writes CR LF in Windows' text mode ends its head with CR CR LF.
    const isEnd = line.trim() === '';
    if (isEnd) this.internals.state = 'RESPONSE_LINE';
    this.isInDoubt ||= isEnd || FRAMING_HEADER.test(line);
  }

  private takeHead({ statusCode, versionMinor, headers, shouldKeepAlive }: Head): void {
    if (this.phase === 'status') return;
    let retryAfter: string | undefined;
    let contentEncoding: string | undefined;
    let idleMs = USUAL_IDLE_MS;
    let framings = 0;
    let isReadable = true;
    const hasBody = mayHaveBody(statusCode);
    for (let index = 0; index < headers.length; index += 2) {
      const value = headers[index + 1] ?? '';
      switch ((headers[index] ?? '').toLowerCase()) {
        case 'content-length':
          framings++;
          isReadable &&= hasBody ? DIGITS.test(value) : value === '0';
          break;
        case 'transfer-encoding':
          framings++;
          isReadable &&= hasBody && value.toLowerCase() === 'chunked';
          // HTTP/1.0 has no chunks.
          this.isInDoubt ||= versionMinor === 0;
          break;
        case 'content-encoding':
          contentEncoding = value;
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
    this.listener?.onHeaders(retryAfter, contentEncoding);
    if (!isReadable) throw new Untidy();
  }
}

function idleMsBy(keepAlive: string): number {
  const seconds = KEEP_ALIVE_TIMEOUT.exec(keepAlive)?.[1];
  if (seconds === undefined) return USUAL_IDLE_MS;
  return Math.max(0, Math.min(1000 * Number(seconds) - IDLE_MARGIN_MS, MAX_IDLE_MS));
}
