import { scheduleKey } from '@tocsin/domain';
import { hexTime, type KeyRange } from '@tocsin/store';

/** Shifts times, so that those before 1970 sort first. */
const TIME_BIAS = 2 ** 47;
const TIME_DIGITS = 12;
/** It sorts after every character that can follow a key's beginning. */
const LAST = '~';

export type RetentionName = 'history' | 'deadLetters' | 'rollUps';

export const storedTime = (at: number): number =>
  Math.min(Math.max(at + TIME_BIAS, 0), 2 * TIME_BIAS - 1);

export const timeText = (at: number): string => hexTime(storedTime(at));

export const timeIn = (text: string): number =>
  parseInt(text.slice(0, TIME_DIGITS), 16) - TIME_BIAS;

export const afterTime = (text: string): string => text.slice(TIME_DIGITS);

export const allUnder = (prefix: string): KeyRange => ({ after: prefix, before: prefix + LAST });

/** The keys under a prefix whose times lie between two others, both included. */
export function timesUnder(prefix: string, from = -Infinity, to = Infinity): KeyRange {
  return { after: prefix + timeText(from - 1) + LAST, before: prefix + timeText(to) + LAST };
}

/**
 * One partition's keys. Each starts with the partition's number in three hex digits. A method that
 * takes no id gives the prefix that is shown here before the bar:
 *
 *     c                                        the checkpoint
 *     r <id>, b <name>                         records, as `Table` keeps them
 *     l <caller> <facet> | <time> <id>         an entry in a list
 *     x <retention> | <time> <offset>          keys to look at when a retention from that time ends
 *     s <the schedule's own key>               how its runs have ended lately
 *
 * The rest are tallies:
 *
 *     n <caller>                               triggers, by status
 *     w <caller> | <destination>               unfinished and failed triggers, by status
 *     g <caller> | <destination and error>     dead letters
 *     h <caller> | <hour>                      pending triggers, by the minute in which they are due
 *     m <caller> | <minute> <destination>      the same, by the second
 *     u <caller> | <queue>                     as w, by queue. Under everyone, a queue is `<caller> <queue>`.
 *     v <caller> | <minute> <queue>            as m, by queue
 *     a <caller> <step> | <time>               what happened in a step
 */
export class Keys {
  readonly prefix: string;
  readonly checkpoint: string;

  constructor(partition: number) {
    this.prefix = partition.toString(16).padStart(3, '0');
    this.checkpoint = `${this.prefix}c`;
  }

  list(caller: string, facet: string): string {
    return `${this.prefix}l${caller} ${facet} `;
  }

  expiries(retention: RetentionName): string {
    return `${this.prefix}x${retention} `;
  }

  counts(caller: string): string {
    return `${this.prefix}n${caller}`;
  }

  destinations(caller: string): string {
    return `${this.prefix}w${caller} `;
  }

  groups(caller: string): string {
    return `${this.prefix}g${caller} `;
  }

  dueInHours(caller: string): string {
    return `${this.prefix}h${caller} `;
  }

  dueInMinutes(caller: string): string {
    return `${this.prefix}m${caller} `;
  }

  queues(caller: string): string {
    return `${this.prefix}u${caller} `;
  }

  dueInQueues(caller: string): string {
    return `${this.prefix}v${caller} `;
  }

  /** All that `queues` and `dueInQueues` have, for every caller. */
  get queueTallies(): KeyRange {
    return { after: `${this.prefix}u`, before: `${this.prefix}v${LAST}` };
  }

  runResults(caller: string, name: string): string {
    return `${this.prefix}s${scheduleKey(caller, name)}`;
  }

  steps(caller: string, stepMs: number): string {
    return `${this.prefix}a${caller} ${stepMs} `;
  }
}
