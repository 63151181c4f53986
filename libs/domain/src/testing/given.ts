import type { Command } from '../commands';
import { decide } from '../decide';
import type { DecisionContext, Decision } from '../decision';
import type { Event } from '../events';
import { evolve } from '../evolve';
import type { Row } from '../rows';
import { HOUR_MS, NOW } from './examples';

const hourBy = (moment: number): number => moment - (moment % HOUR_MS);
let drawn = 0;

export const DECISION_CONTEXT: DecisionContext = {
  now: NOW,
  random: () => 0.5,
  randomBytes(count) {
    const bytes = Buffer.alloc(count);
    bytes.writeUInt32BE(++drawn);
    return bytes;
  },
  // The domain cannot see the cron library. To it, every expression here means "on the hour".
  calendar: {
    nextRun: (_expression, _timezone, after) => hourBy(after) + HOUR_MS,
    latestRun: (_expression, _timezone, moment) => hourBy(moment),
  },
  // Nor can it see the library for URLs. Here a prefix is a matter of spelling.
  urls: {
    covers: (prefix, url) => url.startsWith(prefix),
    moved: (url, from, to) => (url.startsWith(from) ? to + url.slice(from.length) : undefined),
  },
  regions: {
    isOnDuty: () => true,
    otherActive: () => undefined,
    longestSilenceMs: () => 0,
    hashOf: (text) => Buffer.from(text.padStart(10).slice(-10)),
  },
  retention: { endedMs: 24 * HOUR_MS, deadLetterMs: 720 * HOUR_MS },
};

export function apply(rows: Map<string, Row>, events: readonly Event[], at: number): void {
  for (const event of events) {
    for (const { key, row } of evolve(rows, event, at)) {
      if (row) rows.set(key, row);
      else rows.delete(key);
    }
  }
}

interface Given {
  readonly rows: Map<string, Row>;
  when(command: Command, context?: Partial<DecisionContext>): Decision;
  /** Carries the commands out at `NOW`. */
  after(...commands: Command[]): Given;
}

/** The state after some events, all decided at `NOW`. */
export function given(...events: Event[]): Given {
  const rows = new Map<string, Row>();
  apply(rows, events, NOW);
  const state: Given = {
    rows,
    when: (command, overrides) => decide(rows, command, { ...DECISION_CONTEXT, ...overrides }),
    after(...commands) {
      for (const command of commands) apply(rows, state.when(command).events, NOW);
      return state;
    },
  };
  return state;
}
