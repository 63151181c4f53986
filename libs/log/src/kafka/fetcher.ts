import { backoffMs, type Host, OperatorError, sleep } from '@tocsin/system';

import { OffsetOutOfRangeError } from '../errors';
import type { Cursor, TopicPartition } from '../log';
import type { Broker, Cluster } from './cluster';
import { REQUEST_LIMIT_MS } from './deadline';
import { Code, refusal } from './error-codes';
import { type FetchPoint, type FetchPoints, FetchSession, fullScope } from './fetch-session';
import { KafkaCursor, stretchOf } from './kafka-cursor';
import type { Connection } from './network';
import type { Offsets } from './offsets';
import { byName, getOrAdd } from './partitions';

const LONG_POLL_MS = 1000;
const SHORT_POLL_MS = 10;
const MAX_RESPONSE_BYTES = 4 * 1024 * 1024;
const FIRST_BACKOFF_MS = 25;
const MAX_BACKOFF_MS = 250;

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
export class Fetcher {
  private readonly cursors = new Map<string, KafkaCursor[]>();
  private readonly lanes = new Map<Broker, { long: Lane; short: Lane }>();
  private scheduled = false;
  private closed = false;
  private turn = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly offsets: Offsets,
    private readonly host: Host,
  ) {
    cluster.onRefresh(this.schedule);
  }

  follow(partition: TopicPartition, fromOffset: number): Cursor {
    const cursor: KafkaCursor = new KafkaCursor(partition, fromOffset, () => {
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

  private forget(cursor: KafkaCursor): void {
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

  private hungryByLeader(): Map<Broker, KafkaCursor[]> {
    const hungry = new Map<Broker, KafkaCursor[]>();
    for (const cursors of this.cursors.values()) {
      for (const cursor of cursors) {
        if (!cursor.hasRoom || cursor.resting) continue;
        const leader = this.cluster.knownLeader(cursor.partition);
        if (leader) getOrAdd(hungry, leader, () => []).push(cursor);
        else void this.rest(cursor, () => this.cluster.leader(cursor.partition));
      }
    }
    return hungry;
  }

  private poll(leader: Broker, cursors: readonly KafkaCursor[]): void {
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

  private async fetch(lane: Lane, cursors: readonly KafkaCursor[]): Promise<void> {
    const points = new Map<string, FetchPoint>();
    for (const { name, partition, offset } of cursors) {
      points.set(name, { topic: partition.topic, partition: partition.partition, offset });
    }
    lane.underWay = points;
    try {
      await this.request(lane, points);
      lane.failures = 0;
    } catch {
      // The network has logged the outage, and cursors ride it out.
      lane.session?.restart();
      this.cluster.doubt();
      await this.backOff(lane.failures++);
    }
    lane.underWay = undefined;
    this.schedule();
  }

  private async request({ connection, session, waitMs }: Lane, points: FetchPoints): Promise<void> {
    const response = await connection.request(
      'Fetch',
      {
        ...(session?.scopeFor(points) ?? fullScope(points.values())),
        isolationLevel: 0,
        maxWaitTime: waitMs,
        minBytes: 1,
        maxBytes: MAX_RESPONSE_BYTES,
      },
      waitMs + REQUEST_LIMIT_MS,
    );
    if (response.errorCode !== Code.none) throw refusal(response.errorCode, 'fetch');
    session?.advance(response.sessionId);
    for (const [name, { errorCode, messages }] of byName(response.responses)) {
      const point = points.get(name);
      const cursors = this.cursors.get(name);
      if (!point || !cursors) continue;
      if (errorCode === Code.none) {
        const stretch = stretchOf(point.offset, messages);
        for (const cursor of cursors) cursor.offer(stretch);
        continue;
      }
      for (const cursor of cursors) {
        if (cursor.offset !== point.offset || cursor.resting) continue;
        void this.rest(cursor, () => this.lookInto(cursor, errorCode));
      }
    }
  }

  /** Always throws: the error says whether the cursor is to fail or to try again. */
  private async lookInto({ partition, name, offset }: KafkaCursor, code: number): Promise<never> {
    if (code === Code.offsetOutOfRange) {
      // A replica that has just won or lost the lead can be wrong about where the log ends. The
      // offset queries go to the current leader, which refuses them until it is sure.
      await this.cluster.describe([partition.topic]);
      const trimmed = offset < (await this.offsets.start(partition));
      if (trimmed || offset > (await this.offsets.end(partition))) {
        throw new OffsetOutOfRangeError(partition, offset);
      }
    }
    this.cluster.doubt();
    throw refusal(code, `read ${name}`);
  }

  /** Keeps a cursor out of fetches, so that its trouble does not cut short everyone's poll. */
  private async rest(cursor: KafkaCursor, work: () => Promise<unknown>): Promise<void> {
    cursor.resting = true;
    try {
      await work();
    } catch (error) {
      const final = error instanceof OffsetOutOfRangeError || error instanceof OperatorError;
      if (final) cursor.fail(error);
      else await this.backOff(cursor.failures++);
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

type Preference = (cursor: KafkaCursor, rival: KafkaCursor) => boolean;

const isFurther: Preference = (cursor, rival) => cursor.offset > rival.offset;
const hasWaitedLonger: Preference = (cursor, rival) => cursor.lastTurn < rival.lastTurn;

/** A fetch can name a partition only once. */
function onePerPartition(cursors: readonly KafkaCursor[], isBetter: Preference): KafkaCursor[] {
  const chosen = new Map<string, KafkaCursor>();
  for (const cursor of cursors) {
    const rival = chosen.get(cursor.name);
    if (!rival || isBetter(cursor, rival)) chosen.set(cursor.name, cursor);
  }
  return [...chosen.values()];
}
