import {
  MAX_RUNNING_JOBS,
  type RefusalReason,
  type Rejection,
  type RequestRefused,
  type TriggerRef,
  type Verdict,
} from '@tocsin/domain';
import { type Problem, problemOf } from './problem';
import { SCHEDULE_NOT_FOUND } from './schedule-problems';

/* What a partition's owner refuses, worded alike for HTTP and for the `rejections` topic. */

const PROBLEMS: Record<Exclude<RefusalReason, 'trigger_not_found'>, Problem> = {
  idempotency_key_reused: problemOf(
    'idempotency_key_reused',
    'This idempotency key was first used with a different request. Repeat that request, or use a new key.',
    'idempotencyKey',
  ),
  key_in_use: problemOf(
    'key_in_use',
    'An unfinished trigger has this key. Replace it with a PUT by key or an upsert, cancel it, or use another key.',
    'key',
  ),
  already_delivered: problemOf(
    'already_delivered',
    'The trigger has been delivered, so it is too late to cancel or change it.',
  ),
  already_rejected: problemOf(
    'already_rejected',
    'The trigger was rejected and never fires. Read it to see why.',
  ),
  not_updatable: problemOf(
    'not_updatable',
    'Only a pending or failed trigger can be changed, and this one is in flight or has ended. Read it, or register a new one.',
  ),
  payload_with_get: problemOf(
    'change_conflicts',
    'The change would leave the trigger with both a payload and GET, which sends no body. Use another method, or register a new trigger with no payload.',
    'method',
  ),
  envelope_without_json: problemOf(
    'change_conflicts',
    "bodyFormat cannot be envelope, since the trigger's payload is text or bytes. Leave bodyFormat out, or give JSON as payload too.",
    'bodyFormat',
  ),
  not_a_webhook: problemOf(
    'change_conflicts',
    'method, headers, bodyFormat and credential are for webhooks, and this trigger has another kind of target. Give callbackUrl too, or give kafka or sqs with all its fields.',
    'callbackUrl',
  ),
  internal_error: problemOf(
    'internal_error',
    "The service could not decide this request, so it has had no effect. The cause is in a processor's log.",
  ),
  schedule_not_found: SCHEDULE_NOT_FOUND,
  schedule_runs_elsewhere: problemOf(
    'change_conflicts',
    'This list takes the schedule from the region that runs it. Make the change in that region, which `tocsin cluster regions` names.',
    'regions',
  ),
  too_many_jobs: problemOf(
    'limit_reached',
    `This caller has ${MAX_RUNNING_JOBS} cancels by tag, deletes of schedules and backfills under way, so this one was not carried out in full. Repeat it when others have ended.`,
  ),
};

export const TOO_MANY_JOBS = PROBLEMS.too_many_jobs;
export const SCHEDULE_RUNS_ELSEWHERE = PROBLEMS.schedule_runs_elsewhere;
export const DECISION_FAILED = PROBLEMS.internal_error;

/** The same for another caller's trigger, so that its existence is not given away. */
export function notFound(ref: Pick<TriggerRef, 'type'>, idField = 'id'): Problem {
  return ref.type === 'ByKey'
    ? problemOf(
        'trigger_not_found',
        'This caller has no trigger with this key, or its last one has been forgotten. Check its spelling and, in a path, its percent-encoding.',
        'key',
      )
    : problemOf(
        'trigger_not_found',
        'This caller has no trigger with this id. Check the id, and which caller registered it.',
        idField,
      );
}

export type RefusingVerdict = Extract<
  Verdict,
  {
    type:
      | 'IdempotencyKeyReused'
      | 'KeyInUse'
      | 'NotUpdatable'
      | 'InvalidUpdate'
      | 'AlreadyDelivered'
      | 'AlreadyRejected';
  }
>;

export function problemOfVerdict(verdict: RefusingVerdict): Problem {
  switch (verdict.type) {
    case 'IdempotencyKeyReused':
      return PROBLEMS.idempotency_key_reused;
    case 'KeyInUse':
      return problemFor('key_in_use', verdict.triggerId);
    case 'NotUpdatable':
      return {
        ...PROBLEMS.not_updatable,
        detail: `Only a pending or failed trigger can be changed, and this one's status is ${verdict.status}. ${
          verdict.status === 'in_flight' ? 'Try again after the attempt.' : 'Register a new one.'
        }`,
      };
    case 'InvalidUpdate':
      return PROBLEMS[verdict.fault];
    case 'AlreadyDelivered':
      return PROBLEMS.already_delivered;
    case 'AlreadyRejected':
      return PROBLEMS.already_rejected;
  }
}

export function problemOfRejection(rejection: Pick<Rejection, 'reason' | 'holderId'>): Problem {
  return problemFor(rejection.reason, rejection.holderId);
}

export function problemOfRefusal({ reason, triggerId, key }: RequestRefused): Problem {
  if (reason !== 'trigger_not_found') return problemFor(reason, triggerId);
  return notFound({ type: key === null ? 'ById' : 'ByKey' }, 'triggerId');
}

function problemFor(reason: keyof typeof PROBLEMS, triggerId: string | null): Problem {
  const problem = PROBLEMS[reason];
  return reason === 'key_in_use' && triggerId !== null ? { ...problem, triggerId } : problem;
}
