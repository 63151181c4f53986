import type { Socket } from 'node:net';
import type { Zone } from '@tocsin/destinations';
import type { Clock } from '@tocsin/system';
import { type AnswerListener, AnswerReader } from './answer-reader';
import type { Dialer } from './dialer';
import { CLOSED_EARLY, faultWith, NO_PROXY, NOT_HTTP } from './failures';

/** A busy socket is replaced at this age, so that it follows a change in DNS. */
export const MAX_SOCKET_AGE_MS = 60_000;

/** An answer is read only to free its socket. Past this, a new socket is cheaper. */
const MAX_ANSWER_BYTES = 128 * 1024;

/** One request. Unless it severs the connection, it gets one call of `onEnd` or of `onError`. */
export interface Call extends AnswerListener {
  /** A character for each byte. It is asked for just before the write, and undefined stops that. */
  requestToWrite(): string | undefined;
  onEnd(): void;
  onError(error: Error): void;
}

/** At most one socket, carrying one request at a time. */
export class Connection {
  /** Whether an earlier request was answered on the present socket. */
  isReused = false;
  isResolving = false;
  isReachingProxy = false;
  private call: Call | undefined;
  private socket: Socket | undefined;
  private reader = new AnswerReader();
  private answerBytes = 0;
  private idleMs = 0;
  /** Where the socket leads, once it is connected. */
  private zone: Zone | undefined;
  private openedTick = 0;
  /** Each `sever` starts a new one, and what comes of an earlier one is ignored. */
  private generation = 0;

  constructor(
    readonly dialer: Dialer,
    private readonly clock: Clock,
    private readonly onClosed: (connection: Connection) => void,
  ) {}

  get isOpen(): boolean {
    return this.socket !== undefined && !this.socket.destroyed;
  }

  /** Within a tunnel, every answer is the receiver's. */
  get mayBeAnsweredByProxy(): boolean {
    return this.dialer.isProxied && !this.isEncrypted;
  }

  get isEncrypted(): boolean {
    return this.socket !== undefined && 'encrypted' in this.socket;
  }

  /** Whether any byte has come since the present request was written. */
  get hasHeardBack(): boolean {
    return this.answerBytes > 0;
  }

  dispatch(call: Call): void {
    if (!this.socket?.writable) this.sever();
    this.call = call;
    this.answerBytes = 0;
    if (this.socket) this.write(this.socket);
    else this.connect();
  }

  /** The answer has been read to its end. */
  markAnswered(): void {
    const { idleMs } = this.reader;
    // A receiver can answer before it has read the request, and the rest must not follow.
    if (this.socket?.writableLength !== 0 || idleMs === 0) {
      this.sever();
      return;
    }
    this.isReused = true;
    if (idleMs !== this.idleMs) this.socket.setTimeout((this.idleMs = idleMs));
  }

  /** A socket that was kept alive can grow too old, and its caller's reach can narrow. */
  severIfUnfit(): void {
    if (this.zone === undefined) return;
    const isOld = this.clock.monotonic() - this.openedTick >= MAX_SOCKET_AGE_MS;
    if (isOld || this.dialer.refusalOf(this.zone) !== undefined) this.sever();
  }

  /** Nothing more is written after this, though the next request can open a new socket. */
  sever(): void {
    const { socket } = this;
    this.generation++;
    this.call = this.socket = this.zone = undefined;
    this.isReused = this.isResolving = this.isReachingProxy = false;
    this.idleMs = 0;
    socket?.destroy();
  }

  private connect(): void {
    const { generation } = this;
    this.isResolving = true;
    this.dialer
      .vettedAddresses()
      .then((addresses) => {
        if (this.generation === generation) this.open(addresses);
      })
      .catch((error: unknown) => {
        if (this.generation === generation) this.fail(error as Error);
      });
  }

  private open(addresses: readonly string[]): void {
    this.isResolving = false;
    const { generation } = this;
    const socket = this.dialer.dial(addresses, {
      onConnected: (zone) => {
        if (this.generation !== generation || !this.socket) return;
        this.zone = zone;
        this.write(this.socket);
      },
      onData: (bytes, length) => {
        if (this.generation === generation) this.read(bytes, length);
      },
      onTunnel: (inner) => {
        if (this.generation === generation) this.adopt(inner);
        else inner.destroy();
      },
    });
    this.isReachingProxy = this.dialer.isProxied;
    socket.prependOnceListener('connect', () => {
      if (this.socket === socket) this.isReachingProxy = false;
    });
    this.adopt(socket);
    this.reader = new AnswerReader();
    this.openedTick = this.clock.monotonic();
  }

  private adopt(socket: Socket): void {
    const end = (error: Error): void => {
      if (this.socket === socket) this.fail(this.isReachingProxy ? faultWith(NO_PROXY) : error);
    };
    socket.on('error', end);
    for (const event of ['end', 'close']) socket.on(event, () => end(faultWith(CLOSED_EARLY)));
    socket.on('timeout', () => {
      if (!this.call) socket.destroy();
    });
    this.socket = socket;
  }

  private write(socket: Socket): void {
    const { call } = this;
    const request = call?.requestToWrite();
    if (!call || request === undefined) return;
    this.reader.expect(call);
    socket.write(request, 'latin1');
  }

  private read(bytes: Buffer, length: number): void {
    const { call } = this;
    this.answerBytes += length;
    const progress = call ? this.reader.read(bytes, length) : 'invalid';
    if (progress === 'ended') {
      this.call = undefined;
      call?.onEnd();
    } else if (progress === 'invalid' || this.answerBytes > MAX_ANSWER_BYTES) {
      this.fail(faultWith(NOT_HTTP));
    }
  }

  private fail(error: Error): void {
    const { call } = this;
    if (call) {
      call.onError(error);
    } else {
      this.sever();
      this.onClosed(this);
    }
  }
}
