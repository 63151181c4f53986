import { DEFAULT_CALLER_SETTINGS, originIn, type Webhook } from '@tocsin/domain';
import type { Host, Timer } from '@tocsin/system';
import type { CallerDirectory } from './caller-directory';
import { notTried, SHUTTING_DOWN } from './outcomes';
import type { Attempt, Sender, SendOutcome } from './sender';
import { LinkedQueue, type QueueNode } from './linked-queue';

/**
 * A destination may start a call only while its running calls are fewer than this many times its
 * caller's unused ones. With a limit of 100, the first destination that hangs gets 80 and the
 * second 16, so there is room for the others.
 */
const RUNNING_PER_FREE_CALL = 4;

const MAX_CACHED_ORIGINS = 10_000;

const CLOSING = notTried(SHUTTING_DOWN);
const NO_ROOM = notTried("the caller's limit on concurrent calls left no room in time");

interface Waiter {
  readonly attempt: Attempt<Webhook>;
  readonly done: (outcome: SendOutcome) => void;
  /** Undefined once it has left the queue. */
  node: QueueNode<Waiter> | undefined;
}

interface Destination {
  readonly origin: string;
  readonly waiting: LinkedQueue<Waiter>;
  /** Its node in the rotation of its caller's destinations, while anything waits. */
  turn: QueueNode<Destination> | undefined;
  /** One timer for all that wait, since few ever wait that long. It is set for the earliest. */
  deadline: { readonly startBy: number; readonly timer: Timer } | undefined;
  running: number;
}

interface Bulkhead {
  readonly caller: string;
  readonly destinations: Map<string, Destination>;
  readonly turns: LinkedQueue<Destination>;
  running: number;
  isServing: boolean;
}

/** Holds each caller to its `maxConcurrentCalls`, and shares those among its destinations. */
export class Bulkheads implements Sender<Webhook> {
  private readonly bulkheads = new Map<string, Bulkhead>();
  private readonly origins = new Map<string, string>();
  private isClosing = false;

  constructor(
    private readonly inner: Sender<Webhook>,
    private readonly callers: Pick<CallerDirectory, 'caller'>,
    private readonly host: Pick<Host, 'clock'>,
  ) {}

  send(attempt: Attempt<Webhook>, done: (outcome: SendOutcome) => void): void {
    if (this.isClosing) {
      done(CLOSING);
      return;
    }
    const bulkhead = this.bulkheadOf(attempt.caller);
    const destination = destinationOf(bulkhead, this.originOf(attempt.delivery.target.url));
    const waiter = waiterIn(destination, attempt, done);
    destination.turn ??= bulkhead.turns.join(destination);
    this.serve(bulkhead);
    if (waiter.node !== undefined) this.limitWait(bulkhead, destination, attempt.startBy);
  }

  async close(graceMs: number): Promise<void> {
    this.isClosing = true;
    for (const bulkhead of this.bulkheads.values()) {
      for (const destination of bulkhead.destinations.values()) {
        for (let waiter = destination.waiting.first; waiter; waiter = destination.waiting.first) {
          this.giveUp(bulkhead, destination, waiter, CLOSING);
        }
      }
    }
    await this.inner.close(graceMs);
  }

  private limitWait(bulkhead: Bulkhead, destination: Destination, startBy: number): void {
    if (startBy >= (destination.deadline?.startBy ?? Infinity)) return;
    const { clock } = this.host;
    destination.deadline?.timer.cancel();
    const timer = clock.after(startBy - clock.now() + 1, () => {
      destination.deadline = undefined;
      for (const waiter of [...destination.waiting]) {
        if (waiter.node === undefined) continue;
        if (waiter.attempt.startBy <= startBy) this.giveUp(bulkhead, destination, waiter, NO_ROOM);
        else this.limitWait(bulkhead, destination, waiter.attempt.startBy);
      }
    });
    destination.deadline = { startBy, timer };
  }

  /**
   * `inner.send` may call `done` before it returns, and `done` may send again. The loop that is
   * already running then serves that attempt too.
   */
  private serve(bulkhead: Bulkhead): void {
    if (bulkhead.isServing) return;
    bulkhead.isServing = true;
    try {
      for (let next = this.nextInTurn(bulkhead); next; next = this.nextInTurn(bulkhead)) {
        this.startFirst(bulkhead, next);
      }
    } finally {
      bulkhead.isServing = false;
      this.forgetIfIdle(bulkhead);
    }
  }

  /** The search is short: a destination is skipped only if it has several calls running. */
  private nextInTurn({ caller, turns, running }: Bulkhead): Destination | undefined {
    if (turns.first === undefined || this.isClosing) return undefined;
    const { maxConcurrentCalls } = this.callers.caller(caller) ?? DEFAULT_CALLER_SETTINGS;
    const share = (maxConcurrentCalls - running) * RUNNING_PER_FREE_CALL;
    return share > 0 ? turns.find((destination) => destination.running < share) : undefined;
  }

  private startFirst(bulkhead: Bulkhead, destination: Destination): void {
    const waiter = destination.waiting.first;
    if (waiter === undefined) return;
    if (this.host.clock.now() > waiter.attempt.startBy) {
      this.giveUp(bulkhead, destination, waiter, NO_ROOM);
      return;
    }
    bulkhead.running++;
    destination.running++;
    leaveQueue(bulkhead, destination, waiter);
    if (destination.turn !== undefined) {
      bulkhead.turns.leave(destination.turn);
      destination.turn = bulkhead.turns.join(destination);
    }
    this.inner.send(waiter.attempt, (outcome) => {
      bulkhead.running--;
      destination.running--;
      forgetIfUnused(bulkhead, destination);
      try {
        waiter.done(outcome);
      } finally {
        this.serve(bulkhead);
      }
    });
  }

  private giveUp(
    bulkhead: Bulkhead,
    destination: Destination,
    waiter: Waiter,
    outcome: SendOutcome,
  ): void {
    leaveQueue(bulkhead, destination, waiter);
    forgetIfUnused(bulkhead, destination);
    this.forgetIfIdle(bulkhead);
    waiter.done(outcome);
  }

  private bulkheadOf(caller: string): Bulkhead {
    let bulkhead = this.bulkheads.get(caller);
    if (bulkhead === undefined) {
      const turns = new LinkedQueue<Destination>();
      bulkhead = { caller, destinations: new Map(), turns, running: 0, isServing: false };
      this.bulkheads.set(caller, bulkhead);
    }
    return bulkhead;
  }

  private forgetIfIdle(bulkhead: Bulkhead): void {
    if (bulkhead.isServing || bulkhead.destinations.size > 0) return;
    // A `done` that sent again may have put a newer one in its place.
    if (this.bulkheads.get(bulkhead.caller) === bulkhead) this.bulkheads.delete(bulkhead.caller);
  }

  /** Each spelling of an origin is parsed once, however many paths follow it. */
  private originOf(url: string): string {
    const spelling = originIn(url);
    let origin = this.origins.get(spelling);
    if (origin === undefined) {
      origin = parseOrigin(spelling);
      if (this.origins.size >= MAX_CACHED_ORIGINS) this.origins.clear();
      this.origins.set(spelling, origin);
    }
    return origin;
  }
}

function destinationOf({ destinations }: Bulkhead, origin: string): Destination {
  let destination = destinations.get(origin);
  if (destination === undefined) {
    destination = {
      origin,
      waiting: new LinkedQueue(),
      turn: undefined,
      deadline: undefined,
      running: 0,
    };
    destinations.set(origin, destination);
  }
  return destination;
}

function leaveQueue({ turns }: Bulkhead, destination: Destination, waiter: Waiter): void {
  if (waiter.node !== undefined) destination.waiting.leave(waiter.node);
  waiter.node = undefined;
  if (destination.waiting.first !== undefined || destination.turn === undefined) return;
  turns.leave(destination.turn);
  destination.deadline?.timer.cancel();
  destination.turn = destination.deadline = undefined;
}

function forgetIfUnused({ destinations }: Bulkhead, { origin, running, turn }: Destination): void {
  if (running === 0 && turn === undefined) destinations.delete(origin);
}

/** URLs that do not parse share one destination, and the sender fails them. */
function parseOrigin(url: string): string {
  try {
    return new URL(url).origin;
  } catch {
    return '';
  }
}

function waiterIn(
  { waiting }: Destination,
  attempt: Attempt<Webhook>,
  done: Waiter['done'],
): Waiter {
  const waiter: Waiter = { attempt, done, node: undefined };
  waiter.node = waiting.join(waiter);
  return waiter;
}
