import { Duplex } from 'node:stream';
import type { Endpoint } from '../sockets';

const ANSWER = 'HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n';

/** Plays a connected socket and its receiver, in memory. Nothing reaches a network. */
export class FakeSocket extends Duplex {
  requests = 0;
  /** Makes it fail the next request, as a socket does that the receiver has closed as idle. */
  isStale = false;

  constructor(
    readonly remoteAddress: string,
    private readonly onData: Endpoint['onData'],
  ) {
    super();
    setImmediate(() => this.emit('connect'));
  }

  setTimeout(): this {
    return this;
  }

  override _read(): void {
    // Answers go to `onData` as requests are written.
  }

  override _write(chunk: Buffer, _encoding: string, written: () => void): void {
    written();
    if (!chunk.includes(' HTTP/1.1\r\n')) return;
    this.requests++;
    setImmediate(() => {
      if (this.isStale) this.destroy(Object.assign(new Error('reset'), { code: 'ECONNRESET' }));
      else this.onData(Buffer.from(ANSWER), ANSWER.length);
    });
  }
}
