import { addressOf, hasEnded } from '@tocsin/domain';
import type { Evidence } from './evidence';
import { type Moment, rowBefore } from './ledger';
import { type Run, slotRunsOf } from './runs';
import { isSame } from './same';
import { isNamed, slotsOf, type Term } from './terms';

/** No policy may pass over a run that is less late than this. */
const GRACE_MS = 5000;

/** Under every policy: only a slot of the schedule as it then was, only once, and only so many. */
export function* noSlotRunsTwice({ runs, world }: Evidence): Iterable<string> {
  for (const run of runs) {
    const { triggerId, slotAt, term, use } = run;
    if (!term || !use) continue;
    const earlier = usedBefore(runs, term, use);
    const twin = earlier.find((one) => one.slotAt === slotAt);
    if (twin) yield `${triggerId} and ${twin.triggerId} both ran for the slot ${slotAt}`;
    if (term.isPaused) yield `${triggerId} ran while its schedule was paused`;

    const since = acceptedAtOf(openingOf(term, hasSameSlots)) - world.scenario.maxSkewMs;
    if (slotAt <= since || slotsOf(term, slotAt, slotAt).length === 0) {
      yield `${triggerId} ran for ${slotAt}, which is no slot of its schedule`;
    }
    const { maxRuns } = term.definition;
    if (earlier.length >= (maxRuns ?? Infinity)) yield `${triggerId} ran past maxRuns`;
    if (earlier.length + 1 === maxRuns) world.count('schedule reached maxRuns');
  }
}

/** Under `all`, or where nothing went wrong. `latest` owes at least the last slot. */
export function* noSlotIsMissing(evidence: Evidence): Iterable<string> {
  const { terms, world } = evidence;
  const { faults, hasOutages, maxSkewMs, queues, settings, workers } = world.scenario;
  const isSmooth =
    faults === 0 &&
    workers === 0 &&
    !hasOutages &&
    Object.keys(queues).length === 0 &&
    settings.maxInFlight > 100;
  for (const term of terms.filter(({ isPaused }) => !isPaused)) {
    const { catchUp, maxRuns, overlap } = term.definition;
    const runs = slotRunsOf(evidence.runs, term);
    const used = runs.filter(({ use }) => use);
    // A slot that is overdue when the schedule is paused, deleted or given other slots is dropped.
    const opening = openingOf(term, hasSameRules);
    const since = opening.previous
      ? opening.start.appendedAt + maxSkewMs
      : Math.max(acceptedAtOf(opening), ...slotsOfNamesakes(evidence, opening));
    const isCutShort = term.end !== undefined || used.length >= (maxRuns ?? Infinity);
    const reached = used.filter((run) => run.term === term).map(({ slotAt }) => slotAt);
    const slots = slotsOf(term, since + 1, isCutShort ? Math.max(since, ...reached) : Infinity);

    const owesLast = catchUp === 'latest' && overlap !== 'skip';
    const holds = holdsOf(evidence, term);
    const owed = slots.filter(
      (slotAt, index) =>
        catchUp === 'all' ||
        (owesLast && index === slots.length - 1) ||
        (isSmooth && !holds.some(({ from, to }) => from <= slotAt && slotAt <= to)),
    );
    const isSettled = (run: Run): boolean =>
      run.use !== undefined ||
      overlap === 'skip' ||
      evidence.cancelsOf(run.triggerId).length > 0 ||
      evidence.eventsOf(run.triggerId, 'TriggerExpired').length > 0;
    for (const slotAt of owed) {
      if (runs.some((run) => run.slotAt === slotAt && isSettled(run))) continue;
      yield `${term.start.caller}'s ${term.start.name} (${catchUp}, ${overlap}) has no run for ${slotAt}`;
    }
  }
}

export function* overlapIsKept(evidence: Evidence): Iterable<string> {
  const { runs, world } = evidence;
  for (const run of runs) {
    const { ledgerEvents, slotAt, term, triggerId, use } = run;
    if (!term || !use) continue;
    if (use.event.type !== 'TriggerFired') {
      world.count('upcoming run moved');
      continue;
    }
    const { catchUp, overlap } = term.definition;
    const last = lastFiredBefore(runs, term, use);
    if (last?.term?.definition.overlap === overlap && overlap !== 'allow' && isOpen(last, use)) {
      yield `${triggerId} fired beside ${last.triggerId}, though overlap is ${overlap}`;
    }

    const [first] = ledgerEvents;
    const plannedFor = first?.after?.registration.schedule?.slotAt;
    if (plannedFor !== slotAt) world.count('run took the latest slot');
    if (catchUp === 'all' && use.decidedAfter > slotAt + GRACE_MS) world.count('slot caught up');
    if (!last?.use || !first) continue;
    if (last.use.takeoverAt < use.takeoverAt) world.count('schedule outlived its owner');
    if (overlap === 'queue' && first.decidedAfter > slotAt)
      world.count('run queued behind the last');
    if (rowBefore(last, use.order)?.status === 'failed') world.count('run after a dead letter');
  }
}

/** A run that no request named may be cancelled, or expire ahead of its time, only by a policy. */
export function* droppedRunsAreEarned(evidence: Evidence): Iterable<string> {
  const { runs, terms, world } = evidence;
  for (const run of runs) {
    const { cause, ledgerEvents, registration, triggerId, use } = run;
    const end = ledgerEvents.find(({ event }) => /^Trigger(Cancel|Expired)/.test(event.type));
    if (!end) continue;
    const isUpcoming = cause === 'slot' && !use;
    const own = terms.filter(({ start }) => isNamed(start, run));
    const term = own.findLast(({ start }) => start.order < end.order);

    if (end.event.type === 'TriggerExpired') {
      const latestAt = end.appendedAt + world.scenario.maxSkewMs;
      const isTime = end.event.failure !== null || latestAt >= (registration.expiresAt ?? Infinity);
      if (isTime) continue;
      world.count('run missed');
      const isMissed =
        term?.definition.catchUp === 'skip' && latestAt >= registration.fireAt + GRACE_MS;
      if (!isUpcoming || !isMissed) yield `${triggerId} expired before its time`;
    } else if (evidence.cancelsOf(triggerId).some(({ frame }) => frame <= end.frame)) {
      if (isUpcoming) world.count('upcoming run cancelled');
    } else if (!isUpcoming || !own.some((one) => one.end?.frame === end.frame)) {
      world.count('overlapping run skipped');
      const last = term?.definition.overlap === 'skip' && lastFiredBefore(runs, term, end);
      if (!isUpcoming || !last || !(isOpen(last, end) || wasWithWorkerAtSlot(last, run, evidence)))
        yield `${triggerId} was cancelled for no reason`;
    }
  }
}

/**
 * A 429 with Retry-After opens the breaker, which holds the runs as an outage does. It stays open
 * until a probe succeeds. Each processor has its own breaker, so the schedule's own next arrival that
 * succeeds is the first proof that its breaker has closed.
 */
function holdsOf(evidence: Evidence, term: Term): { from: number; to: number }[] {
  const { history, scenario } = evidence.world;
  const address = addressOf(term.definition.template.delivery.target);
  const arrivals = history.arrivals.filter(
    ({ caller, delivery }) =>
      caller === term.start.caller && addressOf(delivery.target) === address,
  );
  const ownIds = new Set(slotRunsOf(evidence.runs, term).map(({ triggerId }) => triggerId));
  return arrivals
    .filter(({ statusCode }) => statusCode === 429)
    .map(({ startedAt, delivery }) => {
      const success = arrivals.find(
        (later) =>
          later.statusCode === 200 &&
          ownIds.has(later.triggerId) &&
          later.startedAt > startedAt + delivery.timeoutMs,
      );
      const to = (success?.startedAt ?? Infinity) + (success?.delivery.timeoutMs ?? 0);
      return { from: startedAt - scenario.maxSkewMs, to: to + scenario.maxSkewMs };
    });
}

/** What a deleted schedule of the same name has used or skipped is not run again, whenever the PUT was accepted. */
function slotsOfNamesakes(evidence: Evidence, term: Term): number[] {
  const { runs, world } = evidence;
  const { start } = term;
  const wasSkipped = (run: Run): boolean =>
    (run.term?.start.order ?? Infinity) < start.order &&
    (evidence.eventsOf(run.triggerId, 'TriggerExpired').length > 0 ||
      (evidence.eventsOf(run.triggerId, 'TriggerCancelled').length > 0 &&
        (evidence.cancelsOf(run.triggerId).length > 0 ||
          runs.some((next) => next.term === run.term && next.slotAt > run.slotAt))));
  const used = runs
    .filter((run) => isNamed(start, run) && run.cause === 'slot')
    .filter((run) => (run.use ? run.use.order < start.order : wasSkipped(run)))
    .filter(({ slotAt }) => slotAt <= start.appendedAt + world.scenario.maxSkewMs);
  for (const { slotAt, use } of used) {
    if (!use || slotAt <= acceptedAtOf(term) || slotsOf(term, slotAt, slotAt).length === 0)
      continue;
    const wasFired = use.event.type === 'TriggerFired';
    world.count(`slot was used by ${wasFired ? 'a' : 'a moved run of a'} namesake`);
  }
  // A resume drops every slot up to its own time.
  const resumes = evidence.terms.filter(
    (one) =>
      one.input.type === 'ResumeSchedule' &&
      isNamed(start, one.start) &&
      one.start.order < start.order,
  );
  return [...used.map(({ slotAt }) => slotAt), ...resumes.map(acceptedAtOf)];
}

function usedBefore(runs: readonly Run[], term: Term, { order }: Moment): Run[] {
  return slotRunsOf(runs, term).filter(({ use }) => use && use.order < order);
}

function lastFiredBefore(runs: readonly Run[], term: Term, moment: Moment): Run | undefined {
  return usedBefore(runs, term, moment).findLast(({ use }) => use?.event.type === 'TriggerFired');
}

/** A run that its caller has moved is no longer in the way. */
function isOpen(run: Run, { order }: Moment): boolean {
  const row = rowBefore(run, order);
  return row?.registration.schedule?.cause === 'slot' && !hasEnded(row);
}

/** A pulled run is decided when a worker asks, which may be after the last has ended. Its slot's time counts. */
function wasWithWorkerAtSlot(last: Run, { registration }: Run, { world }: Evidence): boolean {
  const ending = last.ledgerEvents.findLast(({ event }) =>
    /^Trigger(Deliv|DeadL|Cancelled|Expired)/.test(event.type),
  );
  const endedBy = (ending?.appendedAt ?? -Infinity) + world.scenario.maxSkewMs;
  const wasPulled = last.ledgerEvents.some(
    ({ event }) => event.type === 'TriggerFired' && event.delivery.target.type === 'Pull',
  );
  return wasPulled && endedBy > (registration.schedule?.slotAt ?? Infinity);
}

/** The first of the unbroken line of terms that are like this one. */
function openingOf(term: Term, isLike: (one: Term, other: Term) => boolean): Term {
  const { previous } = term;
  return previous && !previous.isPaused && isLike(previous, term)
    ? openingOf(previous, isLike)
    : term;
}

function hasSameSlots({ definition: one }: Term, { definition: other }: Term): boolean {
  return isSame([one.recurrence, one.startAt], [other.recurrence, other.startAt]);
}

function hasSameRules({ definition: one }: Term, { definition: other }: Term): boolean {
  return isSame({ ...one, template: other.template, fingerprint: other.fingerprint }, other);
}

function acceptedAtOf({ input }: Term): number {
  return 'acceptedAt' in input ? input.acceptedAt : NaN;
}
