import { addressOf, homeOfQueue, type Registration } from '@tocsin/domain';
import { type Period, queueKey } from '../world/control';
import { URLS } from '../world/receivers';
import type { Evidence } from './evidence';
import type { LedgerEvent } from './ledger';

/** A token bucket saves up this much of its rate. */
const BURST_SECONDS = 0.25;
/** With more latency a partition can miss a round of offers, and so its place in the order. */
const PROMPT_LATENCY_MS = 10;
/** A partition tells a queue's home of its triggers at least this often, and takes this to do it. */
const NEWS_WITHIN_MS = 2000;

/** A lease, from its frame's append to that of the frame that ended it. */
interface Issue extends LedgerEvent {
  readonly triggerId: string;
  readonly registration: Registration;
  readonly endedAt: number;
}

interface SettingsPeriod extends Period {
  readonly name: string;
  readonly before: Period | undefined;
  /** Every lease that the queue ever had, and those decided when all knew these settings. */
  readonly all: readonly Issue[];
  readonly issues: readonly Issue[];
}

export function* pausedQueuesIssueNothing(evidence: Evidence): Iterable<string> {
  for (const { name, settings, issues, all, from, until } of settingsPeriodsOf(evidence)) {
    if (!settings.paused) continue;
    for (const { triggerId } of issues) yield `${triggerId} was issued while ${name} was paused`;
    const waited = ({ registration: { fireAt }, appendedAt }: Issue): boolean =>
      fireAt > from && fireAt < until && appendedAt > until;
    if (all.some(waited)) evidence.world.count('trigger waited out a pause');
  }
}

export function* concurrencyHolds(evidence: Evidence): Iterable<string> {
  const { world } = evidence;
  for (const { name, settings, all, issues, from } of settingsPeriodsOf(evidence)) {
    const { concurrency } = settings;
    if (concurrency === null) continue;
    for (const issue of issues) {
      const { appendedAt, triggerId } = issue;
      // Leases from before the limit count too, once their partitions must have told the home.
      const isKnown = world.scenario.faults === 0 && appendedAt > from + NEWS_WITHIN_MS;
      const others = (isKnown ? all : issues).filter(
        (one) => one !== issue && one.appendedAt <= appendedAt && appendedAt < one.endedAt,
      );
      if (others.length === concurrency - 1) world.count('queue at its concurrency');
      if (others.length < concurrency) continue;
      const open = others.map((one) => one.triggerId).join(', ');
      yield `${triggerId} was issued from ${name}, of concurrency ${concurrency}, beside ${open}`;
    }
  }
}

export function* rateHolds(evidence: Evidence): Iterable<string> {
  const { history, scenario } = evidence.world;
  for (const { name, settings, issues } of settingsPeriodsOf(evidence)) {
    const { ratePerSecond } = settings;
    if (ratePerSecond === null) continue;
    const burst = Math.max(1, ratePerSecond * BURST_SECONDS);
    // A fault can hold up one offer to each partition for any time. Otherwise, a few round trips.
    const heldUp = scenario.faults > 0 ? scenario.partitions * Math.floor(burst) : 0;
    const transitMs = 10 * scenario.maxLatencyMs;
    for (const [index, first] of issues.entries()) {
      const { caller, queue } = first.registration;
      const home = homeOfQueue(caller, queue, scenario.partitions);
      let from = Infinity;
      for (const [more, last] of issues.slice(index).entries()) {
        from = Math.min(from, last.decidedAfter - transitMs);
        const newHomes = history.owners.filter(
          ({ partition, at }) => partition === home && at >= from && at <= last.appendedAt,
        );
        const earned = (ratePerSecond * (last.appendedAt - from)) / 1000;
        if (more > burst && more + 1 > earned) evidence.world.count('queue at its rate');
        if (more + 1 <= burst + earned + heldUp + newHomes.length) continue;
        const span = `${last.appendedAt - first.appendedAt} ms from ${first.triggerId}`;
        yield `${name}, of rate ${ratePerSecond}, issued ${more + 1} in ${span}`;
        break;
      }
    }
  }
}

export function* resumeGoesByPriority(evidence: Evidence): Iterable<string> {
  const { world } = evidence;
  const { history, scenario } = world;
  const mayBeHeldBack = scenario.hasOutages || scenario.settings.maxInFlight < 1000;
  if (scenario.faults > 0 || scenario.maxLatencyMs > PROMPT_LATENCY_MS || mayBeHeldBack) return;

  for (const { name, settings, before, all, from, until } of settingsPeriodsOf(evidence)) {
    if (settings.concurrency !== 1 || settings.paused || !before?.settings.paused) continue;
    const readyBy = from - NEWS_WITHIN_MS;
    if (before.from > readyBy || history.owners.some(({ at }) => at > readyBy)) continue;
    const waited = all.filter(({ event, triggerId, appendedAt, order, registration }) => {
      // That receiver asks for pauses, and other destinations do not wait for it.
      if (addressOf(registration.delivery.target) === URLS.busy) return false;
      // Before its first lease, all that happens to a trigger is its register and its changes.
      const changes = evidence.stories.get(triggerId)?.ledgerEvents ?? [];
      const changedAt = changes.findLast((one) => one.order < order)?.appendedAt ?? Infinity;
      const isFirst = event.type === 'TriggerFired' && event.lease.number === 1;
      const wasDue = isFirst && Math.max(event.dueAt, changedAt) < readyBy;
      return wasDue && appendedAt >= from && appendedAt < until;
    });
    for (const [index, { triggerId, registration }] of waited.entries()) {
      const next = waited[index + 1];
      if (!next || next.registration.priority === registration.priority) continue;
      world.count('priority kept after a resume');
      if (next.registration.priority < registration.priority) continue;
      yield `${triggerId} left ${name} before ${next.triggerId}, whose priority is higher`;
    }
  }
}

function* settingsPeriodsOf({ triggers, world }: Evidence): Iterable<SettingsPeriod> {
  for (const [name, periods] of world.control.periods) {
    const all = triggers
      .filter(({ registration: { caller, queue } }) => queueKey(caller, queue) === name)
      .flatMap(({ triggerId, ledgerEvents }) =>
        ledgerEvents.flatMap((ledgerEvent, index) => {
          const registration = ledgerEvent.after?.registration;
          if (ledgerEvent.event.type !== 'TriggerFired' || !registration) return [];
          const end = ledgerEvents
            .slice(index + 1)
            .find(({ event }) => !['TriggerCancelRequested', 'LeaseExtended'].includes(event.type));
          return { ...ledgerEvent, triggerId, registration, endedAt: end?.appendedAt ?? Infinity };
        }),
      )
      .sort((one, other) => one.appendedAt - other.appendedAt);
    for (const [index, period] of periods.entries()) {
      const heardAt = period.from + world.scenario.maxControlLagMs;
      const issues = all.filter(
        ({ decidedAfter, appendedAt }) => decidedAfter > heardAt && appendedAt < period.until,
      );
      yield { ...period, name, before: periods[index - 1], all, issues };
    }
  }
}
