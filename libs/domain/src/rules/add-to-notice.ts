import { type Decision, type DecisionContext, NOTHING } from '../decision';
import type { Event } from '../events';
import {
  type AddToNotice,
  type IncidentSum,
  type JournalMark,
  type LatestNotice,
  NOTICE_QUEUE,
  type NoticeSettings,
  sumOfBoth,
} from '../notices';
import { noticeKey } from '../row-keys';
import { rowAt, type State, triggerAt } from '../state';
import { DEFAULT_BODY_FORMAT, DEFAULT_METHOD, DEFAULT_PARTITIONER, type Target } from '../targets';
import { DEFAULT_PRIORITY, DEFAULT_RETRY, DEFAULT_TIMEOUT_MS, type Registration } from '../trigger';
import { ID_ENTROPY_BYTES, newTriggerId, shardOfKey } from '../trigger-id';
import { registeredBy } from './register';

const SHORTEST_GATHER_MS = 5000;
const LONGEST_GATHER_MS = 10 * 60_000;
/** With the default waits, these last for about four hours. */
const NOTICE_ATTEMPTS = 12;

/**
 * Adds incidents to the caller's latest notice if that has not fired, and otherwise begins the next.
 * While incidents keep coming, each notice gathers for twice as long as the one before. So a flood
 * of an hour makes about a dozen.
 */
export function addToNotice(state: State, input: AddToNotice, when: DecisionContext): Decision {
  const { caller, settings } = input;
  const { now } = when;
  const latest = rowAt(state, 'LatestNotice', noticeKey(caller));
  const marks = new Map(latest?.marks.map((mark) => [mark.partition, mark]));
  const sums = input.reports
    .filter(({ mark }) => !mark || takeMark(marks, mark))
    .map(({ sum }) => sum);
  if (sums.length === 0) return NOTHING;

  const trigger = latest && triggerAt(state, latest.triggerId);
  const isOpen = latest !== undefined && trigger?.status === 'pending' && trigger.leases === 0;
  const notice: LatestNotice = {
    ...(isOpen ? latest : nextAfter(latest, caller, when)),
    marks: [...marks.values()],
    sum: (isOpen ? [latest.sum, ...sums] : sums).reduce(sumOfBoth),
  };
  const change = {
    triggerId: notice.triggerId,
    registration: registrationOf(notice, settings, now),
  };
  const event: Event = isOpen
    ? {
        type: 'TriggerUpdated',
        ...change,
        jobsBefore: 0,
        nextAttemptAt: notice.dueAt,
        isReplacement: false,
      }
    : registeredBy(state, change);
  return { events: [event, { type: 'NoticeChanged', notice }] };
}

export function targetOfNotices({ url, credential, topic }: Omit<NoticeSettings, 'since'>): Target {
  if (url !== null) {
    const usual = { method: DEFAULT_METHOD, headers: [], bodyFormat: DEFAULT_BODY_FORMAT } as const;
    return { type: 'Webhook', url, credential, ...usual };
  }
  const usual = { key: null, headers: [], hasHeaderList: false, partition: null };
  return { type: 'TopicTarget', topic: topic ?? '', partitioner: DEFAULT_PARTITIONER, ...usual };
}

/** False if the frame has been counted. An old offset with a new time is from a journal that was made again. */
function takeMark(marks: Map<number, JournalMark>, mark: JournalMark): boolean {
  const { offset = -1, at = 0 } = marks.get(mark.partition) ?? {};
  if (mark.offset <= offset && mark.at <= at) return false;
  marks.set(mark.partition, { ...mark, at: Math.max(at, mark.at) });
  return true;
}

function nextAfter(
  latest: LatestNotice | undefined,
  caller: string,
  { now, randomBytes }: DecisionContext,
): Omit<LatestNotice, 'marks' | 'sum'> {
  const goesOn = latest !== undefined && now < latest.dueAt + 2 * latest.gatherMs;
  const gatherMs = goesOn ? Math.min(2 * latest.gatherMs, LONGEST_GATHER_MS) : SHORTEST_GATHER_MS;
  const triggerId = newTriggerId(
    now,
    shardOfKey(caller, NOTICE_QUEUE),
    randomBytes(ID_ENTROPY_BYTES),
  );
  return { type: 'LatestNotice', caller, triggerId, dueAt: now + gatherMs, gatherMs };
}

function registrationOf(
  { caller, dueAt, sum }: LatestNotice,
  settings: NoticeSettings,
  now: number,
): Registration {
  return {
    caller,
    acceptedAt: now,
    fireAt: dueAt,
    expiresAt: null,
    queue: NOTICE_QUEUE,
    priority: DEFAULT_PRIORITY,
    delivery: {
      target: targetOfNotices(settings),
      payload: payloadOf(caller, sum),
      payloadType: 'json',
      timeoutMs: DEFAULT_TIMEOUT_MS,
    },
    retry: { ...DEFAULT_RETRY, maxAttempts: NOTICE_ATTEMPTS },
    idempotency: null,
    key: null,
    tags: [],
    schedule: null,
    traceparent: null,
    tracestate: null,
    precise: false,
  };
}

function payloadOf(caller: string, { counts, examples, ...span }: IncidentSum): Buffer {
  // eslint-disable-next-line no-restricted-globals -- It spells a given time, and reads no clock.
  const [from, to] = [span.from, span.to].map((at) => new Date(at).toISOString());
  return Buffer.from(JSON.stringify({ type: 'Notice', caller, from, to, counts, examples }));
}
