import type { Clock, Timer } from '@tocsin/system';
import { Connection } from './connection';
import type { Dialer, Line } from './dialer';
import { LinkedQueue } from '../linked-queue';

/** Something that needs a connection. It gets exactly one of the two calls. */
export interface Borrower {
  /** It is not worth serving after this moment. */
  readonly startBy: number;
  /** The connection is the borrower's until it releases it. */
  start(connection: Connection): void;
  giveUp(reason: string): void;
}

interface Waiter {
  readonly borrower: Borrower;
  /** Takes it out of its queue. */
  readonly leave: () => void;
}

/** An origin as one caller uses it, with one client certificate or none. */
interface Origin {
  readonly dialer: Dialer;
  readonly waiting: LinkedQueue<Waiter>;
  /** Used from the end, so that the surplus of a burst stays idle and closes. */
  readonly idle: Connection[];
  connections: number;
}

/**
 * Lends connections. The bulkheads bound each caller, so a borrower waits here only when all callers
 * together have reached the limit on connections. An unused origin is forgotten.
 */
export class ConnectionPool {
  private readonly origins = new Map<string, Origin>();
  /** Most attempts go where the last one went, and this spares them building a key. */
  private lastUsed: Origin | undefined;
  /** Origins with borrowers that wait, in turn. */
  private readonly starved = new Set<Origin>();
  private readonly released: Connection[] = [];
  private isPassingOn = false;
  private connections = 0;

  constructor(
    private readonly maxConnections: number,
    private readonly dialerFor: (line: Line) => Dialer,
    private readonly clock: Clock,
  ) {}

  borrow(line: Line, borrower: Borrower): void {
    const origin = this.originOf(line);
    const connection = origin.idle.pop() ?? this.connectionFor(origin);
    if (connection === undefined) this.wait(origin, borrower);
    else borrower.start(connection);
  }

  release(connection: Connection): void {
    // A borrower can release its connection inside `start`. Releases are queued, since a long chain
    // of them would overflow the stack.
    this.released.push(connection);
    if (this.isPassingOn) return;
    this.isPassingOn = true;
    for (let next = this.released.pop(); next; next = this.released.pop()) this.passOn(next);
    this.isPassingOn = false;
  }

  giveUpWaiting(reason: string): void {
    for (const origin of this.starved) {
      for (let waiter = origin.waiting.first; waiter; waiter = origin.waiting.first) {
        waiter.leave();
        waiter.borrower.giveUp(reason);
      }
    }
  }

  closeIdle(): void {
    for (const origin of this.origins.values()) {
      for (const connection of origin.idle.splice(0)) this.discard(origin, connection);
    }
  }

  private originOf(line: Line): Origin {
    const { lastUsed } = this;
    if (lastUsed && isSame(lastUsed.dialer.line, line)) return lastUsed;
    const key = keyOf(line);
    let origin = this.origins.get(key);
    if (origin === undefined) {
      const dialer = this.dialerFor(line);
      origin = { dialer, waiting: new LinkedQueue(), idle: [], connections: 0 };
      this.origins.set(key, origin);
    }
    this.lastUsed = origin;
    return origin;
  }

  private connectionFor(origin: Origin): Connection | undefined {
    if (this.starved.size > 0) return undefined;
    const hasRoom = this.connections < this.maxConnections || this.closeOneIdle();
    return hasRoom ? this.add(origin) : undefined;
  }

  private closeOneIdle(): boolean {
    for (const origin of this.origins.values()) {
      const connection = origin.idle.shift();
      if (connection === undefined) continue;
      this.discard(origin, connection);
      return true;
    }
    return false;
  }

  private wait(origin: Origin, borrower: Borrower): void {
    const leave = (): void => {
      timer.cancel();
      origin.waiting.leave(node);
      if (origin.waiting.first !== undefined) return;
      this.starved.delete(origin);
      this.forgetIfUnused(origin);
    };
    const node = origin.waiting.join({ borrower, leave });
    const timer: Timer = this.clock.after(borrower.startBy - this.clock.now() + 1, () => {
      leave();
      borrower.giveUp('no connection came free in time');
    });
    this.starved.add(origin);
  }

  private passOn(connection: Connection): void {
    const origin = this.originOf(connection.dialer.line);
    const needy = this.starved.size === 0 ? undefined : this.nextStarved(origin);
    if (needy !== undefined) {
      this.discard(origin, connection);
      this.serve(needy, this.add(needy));
    } else if (origin.waiting.first !== undefined) {
      this.serve(origin, connection);
    } else if (connection.isOpen) {
      origin.idle.push(connection);
    } else {
      this.discard(origin, connection);
    }
  }

  /** The next waiting origin, if it needs a connection more than the origin that has this one. */
  private nextStarved(holder: Origin): Origin | undefined {
    const [next] = this.starved;
    if (next === undefined) return undefined;
    this.starved.delete(next);
    this.starved.add(next);
    // Moving a connection costs a handshake. So it is done only for an origin that has none, or to
    // make the shares more even.
    const isNeedier = next.connections === 0 || next.connections + 1 < holder.connections;
    return isNeedier || holder.waiting.first === undefined ? next : undefined;
  }

  private serve(origin: Origin, connection: Connection): void {
    const waiter = origin.waiting.first;
    waiter?.leave();
    waiter?.borrower.start(connection);
  }

  private add(origin: Origin): Connection {
    origin.connections++;
    this.connections++;
    return new Connection(origin.dialer, this.clock, (closed) => {
      const index = origin.idle.indexOf(closed);
      if (index < 0) return;
      origin.idle.splice(index, 1);
      this.discard(origin, closed);
    });
  }

  private discard(origin: Origin, connection: Connection): void {
    connection.sever();
    origin.connections--;
    this.connections--;
    this.forgetIfUnused(origin);
  }

  private forgetIfUnused(origin: Origin): void {
    if (origin.connections > 0 || origin.waiting.first !== undefined) return;
    this.lastUsed = undefined;
    this.origins.delete(keyOf(origin.dialer.line));
  }
}

const keyOf = ({ caller, origin, certificate }: Line): string =>
  `${origin} ${caller} ${certificate?.cert ?? ''}`;

const isSame = (one: Line, other: Line): boolean =>
  one.origin === other.origin &&
  one.caller === other.caller &&
  one.certificate === other.certificate;
