import { backoffMs, type Host, sleep } from '@tocsin/system';

import { LogUnavailableError } from '../errors';
import type { TopicPartition } from '../log';
import type { Broker, Cluster } from './cluster';
import { REQUEST_LIMIT_MS } from './deadline';
import { Code, refusal } from './error-codes';
import { type FetchPoint, type FetchPoints, FetchSession, fullScope } from './fetch-session';
import type { Connection } from './network';
import { byName, getOrAdd, nameOf } from './partitions';
import type { FetchRequest, FetchResponse } from './protocol';

/** A cursor that holds this much is not fetched for. It can overshoot by one fetch. */
export const READ_AHEAD_BYTES = 1024 * 1024;

const LONG_POLL_MS = 1000;
const SHORT_POLL_MS = 10;
const MAX_RESPONSE_BYTES = 4 * 1024 * 1024;
const FIRST_BACKOFF_MS = 25;
const MAX_BACKOFF_MS = 250;

/** A position in a partition, with room for what is fetched from there. */
export abstract class FedCursor {
  readonly name: string;
  /** Set by the fetcher while it backs off, or looks into an error. */
  resting = false;
  failures = 0;
  /** Lets cursors at different offsets of one partition take turns. */
  lastTurn = 0;
  closed = false;

  constructor(
    readonly partition: TopicPartition,
    public offset: number,
  ) {
    this.name = nameOf(partition);
  }

  abstract get hasRoom(): boolean;
  abstract close(): void;
}

/** What differs between reading Tocsin's own topics and reading other programs'. */
export interface Reading<Cursor, Answer> {
  fetch(
    connection: Connection,
    request: FetchRequest,
    limitMs: number,
  ): Promise<FetchResponse<Answer>>;
  deliver(cursors: readonly Cursor[], fromOffset: number, answer: Answer): void;
  findLeader(cursor: Cursor): Promise<unknown>;
  /** Deals with the error code that a cursor's fetch got, or throws. */
  lookInto(cursor: Cursor, code: number): Promise<void>;
  /** Deals with what those two threw. False if it is an outage, to be tried again soon. */
  cope(cursor: Cursor, error: unknown): boolean | Promise<boolean>;
}

/** A connection with one fetch under way at most. */
interface Lane {
  readonly connection: Connection;
  readonly waitMs: number;
  readonly session?: FetchSession;
  underWay?: FetchPoints;
  failures: number;
}

/**
 * Fills every cursor, over two connections to each broker.
 *
 * The long poll waits at the furthest cursor of each partition. A request that has been sent cannot
 * be changed, so the short poll serves the cursors that it leaves out: those that are behind, and
 * those that opened or found room since. Whatever either brings is offered to all the partition's
 * cursors, so cursors that have caught up with each other cost one fetch.
 */
export class Fetcher<Cursor extends FedCursor, Answer> {
  private readonly cursors = new Map<string, Cursor[]>();
  private readonly lanes = new Map<Broker, { long: Lane; short: Lane }>();
  private scheduled = false;
  private closed = false;
  private turn = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly reading: Reading<Cursor, Answer>,
    private readonly host: Host,
  ) {
    cluster.onRefresh(this.schedule);
  }

  /** @param create Its cursor calls `onChange` when it has room again, or has closed. */
  follow(create: (onChange: () => void) => Cursor): Cursor {
    const cursor: Cursor = create(() => {
      if (cursor.closed) this.forget(cursor);
      else this.schedule();
    });
    getOrAdd(this.cursors, cursor.name, () => []).push(cursor);
    if (this.closed) cursor.close();
    this.schedule();
    return cursor;
  }

  close(): void {
    this.closed = true;
    for (const cursor of [...this.cursors.values()].flat()) cursor.close();
  }

  private forget(cursor: Cursor): void {
    const others = this.cursors.get(cursor.name)?.filter((other) => other !== cursor) ?? [];
    if (others.length > 0) this.cursors.set(cursor.name, others);
    else this.cursors.delete(cursor.name);
  }

  private readonly schedule = (): void => {
    if (this.scheduled || this.cursors.size === 0) return;
    this.scheduled = true;
    this.host.clock.after(0, () => {
      this.scheduled = false;
      this.cluster.refreshIfOld();
      for (const [leader, cursors] of this.hungryByLeader()) this.poll(leader, cursors);
    });
  };

  private hungryByLeader(): Map<Broker, Cursor[]> {
    const hungry = new Map<Broker, Cursor[]>();
    for (const cursors of this.cursors.values()) {
      for (const cursor of cursors) {
        if (!cursor.hasRoom || cursor.resting) continue;
        const leader = this.cluster.knownLeader(cursor.partition);
        if (leader) getOrAdd(hungry, leader, () => []).push(cursor);
        else void this.rest(cursor, () => this.reading.findLeader(cursor));
      }
    }
    return hungry;
  }

  private poll(leader: Broker, cursors: readonly Cursor[]): void {
    const { long, short } = getOrAdd(this.lanes, leader, () => lanesTo(leader));
    if (!long.underWay) {
      void this.fetch(long, onePerPartition(cursors, isFurther));
    }
    if (short.underWay) return;
    const leftOut = cursors.filter(
      ({ name, offset }) => long.underWay?.get(name)?.offset !== offset,
    );
    if (leftOut.length === 0) return;
    const chosen = onePerPartition(leftOut, hasWaitedLonger);
    for (const cursor of chosen) cursor.lastTurn = ++this.turn;
    // Without a session the broker fills its response in the order asked, so the order must vary.
    const first = Math.floor(this.host.random.fraction() * chosen.length);
    void this.fetch(short, [...chosen.slice(first), ...chosen.slice(0, first)]);
  }

  private async fetch(lane: Lane, cursors: readonly Cursor[]): Promise<void> {
    const points = new Map<string, FetchPoint>();
    for (const { name, partition, offset } of cursors) {
      points.set(name, { topic: partition.topic, partition: partition.partition, offset });
    }
    lane.underWay = points;
    try {
      await this.request(lane, points);
      lane.failures = 0;
    } catch (error) {
      // The network has logged an outage, and cursors ride it out.
      const isOutage = error instanceof LogUnavailableError;
      if (!isOutage && lane.failures === 0) this.host.logger.warn({ error }, 'A fetch failed');
      lane.session?.restart();
      this.cluster.doubt();
      await this.backOff(lane.failures++);
    }
    lane.underWay = undefined;
    this.schedule();
  }

  private async request({ connection, session, waitMs }: Lane, points: FetchPoints): Promise<void> {
    const request = {
      ...(session?.scopeFor(points) ?? fullScope(points.values())),
      maxWaitTime: waitMs,
      minBytes: 1,
      maxBytes: MAX_RESPONSE_BYTES,
    };
    const response = await this.reading.fetch(connection, request, waitMs + REQUEST_LIMIT_MS);
    if (response.errorCode !== Code.none) throw refusal(response.errorCode, 'fetch');
    session?.advance(response.sessionId);
    for (const [name, answer] of byName(response.responses)) {
      const { errorCode } = answer;
      const point = points.get(name);
      const cursors = this.cursors.get(name);
      if (!point || !cursors) continue;
      if (errorCode === Code.none) {
        this.reading.deliver(cursors, point.offset, answer);
        continue;
      }
      for (const cursor of cursors) {
        if (cursor.offset !== point.offset || cursor.resting) continue;
        void this.rest(cursor, () => this.reading.lookInto(cursor, errorCode));
      }
    }
  }

  /** Keeps a cursor out of fetches, so that its trouble does not cut short everyone's poll. */
  private async rest(cursor: Cursor, work: () => Promise<unknown>): Promise<void> {
    cursor.resting = true;
    try {
      await work();
    } catch (error) {
      if (!(await this.reading.cope(cursor, error))) await this.backOff(cursor.failures++);
    }
    cursor.resting = false;
    this.schedule();
  }

  private backOff(failures: number): Promise<void> {
    const delayMs = backoffMs(failures, FIRST_BACKOFF_MS, MAX_BACKOFF_MS);
    return sleep(this.host.clock, delayMs, this.cluster.closed);
  }
}

function lanesTo(leader: Broker): { long: Lane; short: Lane } {
  const session = new FetchSession();
  return {
    long: {
      connection: leader.connectionFor('long poll'),
      waitMs: LONG_POLL_MS,
      session,
      failures: 0,
    },
    short: { connection: leader.connectionFor('short poll'), waitMs: SHORT_POLL_MS, failures: 0 },
  };
}

type Preference = (cursor: FedCursor, rival: FedCursor) => boolean;

const isFurther: Preference = (cursor, rival) => cursor.offset > rival.offset;
const hasWaitedLonger: Preference = (cursor, rival) => cursor.lastTurn < rival.lastTurn;

/** A fetch can name a partition only once. */
function onePerPartition<Cursor extends FedCursor>(
  cursors: readonly Cursor[],
  isBetter: Preference,
): Cursor[] {
  const chosen = new Map<string, Cursor>();
  for (const cursor of cursors) {
    const rival = chosen.get(cursor.name);
    if (!rival || isBetter(cursor, rival)) chosen.set(cursor.name, cursor);
  }
  return [...chosen.values()];
}
