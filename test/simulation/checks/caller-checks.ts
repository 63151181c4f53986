import { partitionOf } from '@tocsin/domain';
import { wasAccepted } from '../history';
import type { Evidence } from './evidence';
import type { Story } from './ledger';

const EVENT_OF_VERDICT: Readonly<Record<string, string>> = {
  Registered: 'TriggerRegistered',
  Repeated: 'TriggerAliased',
  IdempotencyKeyReused: 'TriggerRejected',
};

export function* acceptedIsJournaled(evidence: Evidence): Iterable<string> {
  for (const call of evidence.world.history.registers) {
    const { triggerId } = call.input;
    const first = evidence.stories.get(triggerId)?.happenings[0]?.event.type;
    const told = call.answer?.result.type ?? 'nothing';
    const expected = EVENT_OF_VERDICT[told];
    if (expected ? first !== expected : wasAccepted(call) && !first) {
      yield `${triggerId} was answered ${told}, but the journal has ${first ?? 'nothing'}`;
    }
  }
}

export function* cancelIsFinal(evidence: Evidence): Iterable<string> {
  for (const { answer } of evidence.world.history.cancels) {
    if (answer?.result.type === 'InFlight') evidence.world.count('cancel in flight');
    if (answer?.result.type !== 'Cancelled') continue;
    evidence.world.count('cancel answered 200');
    const { triggerId } = answer.result;
    if (evidence.arrivalsOf(triggerId).some(({ startedAt }) => startedAt > answer.at)) {
      yield `${triggerId} was sent after its cancel was answered 200`;
    }
    if (evidence.eventsOf(triggerId, 'TriggerCancelled').length === 0) {
      yield `the cancel of ${triggerId} was answered 200, but is not in the journal`;
    }
  }
}

/** A new owner must read the inbox before it fires, since nobody was there to say "too late". */
export function* cancelBeforeTakeoverWins(evidence: Evidence): Iterable<string> {
  const { ledgers, world } = evidence;
  for (const trigger of evidence.triggers) {
    const { triggerId, happenings } = trigger;
    const ledger = ledgers[partitionOf(triggerId, ledgers.length)];
    for (const { answer } of evidence.cancelsOf(trigger)) {
      if (!answer || answer.result.type === 'Unavailable') continue;
      if (answer.result.type === 'Undecided' && ledger?.takeoversAt.some((at) => at > answer.at)) {
        world.count('undecided cancel before a takeover');
      }
      const lost = happenings.some(
        ({ event, takeoverAt }) => event.type === 'TriggerFired' && takeoverAt > answer.at,
      );
      if (lost) yield `${triggerId} was fired by an owner that took over after its cancel`;
    }
  }
}

export function* oneTriggerPerKey(evidence: Evidence): Iterable<string> {
  const { stories, world } = evidence;
  const holders = new Map<string, Required<Story>>();
  for (const trigger of evidence.triggers) {
    const { triggerId, registration } = trigger;
    if (evidence.eventsOf(triggerId, 'TriggerRegistered').length > 1) {
      yield `${triggerId} was registered twice`;
    }
    if (!registration.idempotency) continue;
    const key = `${registration.caller}:${registration.idempotency.key}`;
    const holder = holders.get(key);
    holders.set(key, trigger);
    if (!holder) continue;
    world.count('key taken again');
    // What counts is when the request was logged, however late an owner came to read it.
    if ((evidence.loggedAt.get(triggerId) ?? 0) < evidence.keptUntil(holder)) {
      yield `${triggerId} took the key ${key} while ${holder.triggerId} held it`;
    }
  }
  for (const { triggerId, happenings } of stories.values()) {
    const holder = stories.get(evidence.resolve(triggerId));
    if (holder?.triggerId === triggerId) continue;
    const end = holder?.happenings.find(({ event }) => event.type === 'TriggerDelivered');
    const freeAt = (end?.appendedAt ?? Infinity) + world.scenario.settings.retention.endedMs;
    if ((happenings[0]?.appendedAt ?? 0) > freeAt) world.count('repeat read after the retention');
  }
  for (const { input, answer } of world.history.registers) {
    if (answer?.result.type === 'IdempotencyKeyReused') world.count('key reused');
    if (answer?.result.type !== 'Repeated') continue;
    world.count('key repeated');
    const [asked, first] = [input, stories.get(answer.result.triggerId)].map((one) =>
      JSON.stringify([one?.registration?.caller, one?.registration?.idempotency]),
    );
    if (asked !== first) yield `${input.triggerId} was taken for a repeat of another request`;
  }
}

export function* writesNeedOnlyTheLog({ world }: Evidence): Iterable<string> {
  for (const { input, answer } of [...world.history.registers, ...world.history.cancels]) {
    if (answer?.result.type === 'Unavailable' && !answer.wasHindered) {
      yield `${input.type} ${input.triggerId} was refused, but no log call had failed`;
    }
  }
}

export function* readsSeeEarlierWrites(evidence: Evidence): Iterable<string> {
  const { stories, world } = evidence;
  for (const { input, sentAt, answer } of world.history.lookUps) {
    if (!answer || answer.result.type === 'Unavailable') continue;
    world.count('look-up answered');
    const { result } = answer;
    const story = stories.get(evidence.resolve(input.triggerId));
    if (!story?.registration) continue;
    const trigger = { ...story, registration: story.registration };
    const { triggerId } = trigger;

    if (input.caller !== trigger.registration.caller) {
      if (result.type !== 'NotFound') yield `${input.caller} could read ${triggerId}`;
    } else if (result.type !== 'Trigger') {
      if (answer.at < evidence.keptUntil(trigger)) yield `${triggerId} was ${result.type}`;
    } else if (result.triggerId !== triggerId) {
      yield `a look-up of ${input.triggerId} found ${result.triggerId}`;
    } else if (
      result.status === 'pending' ||
      (result.status === 'in_flight' && !result.cancelRequested)
    ) {
      const missed = evidence
        .cancelsOf(trigger)
        .some(({ answer }) => answer && answer.at < sentAt && answer.result.type !== 'Unavailable');
      if (missed) yield `${triggerId} was ${result.status} after its cancel was accepted`;
    }
  }
}
