import { type Problem, type ProblemCode, problemOf } from '@tocsin/contracts';
import type { Unreadable } from '@tocsin/log';

export const CALLER_NOT_FOUND = problemOf(
  'caller_not_found',
  'No caller has this id. Check it, or ask the admin to create the caller.',
  'caller',
);

export const INTAKE_NOT_ALLOWED = problemOf(
  'intake_not_allowed',
  'This caller takes no requests from the shared topic. Ask the admin to set its kafkaIntake, or to bind a topic to it.',
  'caller',
);

export const EMPTY_RECORD = problemOf(
  'empty_record',
  'The record is a tombstone or has an empty value. To cancel a trigger, send a request whose type is cancel.',
);

export const INTERNAL_ERROR = problemOf(
  'internal_error',
  "The record failed through a fault of the service. The cause is in the service's log.",
);

const UNREADABLE_CODES: Record<Unreadable['reason'], ProblemCode> = {
  corrupt: 'unreadable_batch',
  unsupported: 'unreadable_batch',
  too_large: 'record_too_large',
  deleted: 'records_deleted',
};

export function problemOfUnreadable({ reason, detail, offset, lastOffset }: Unreadable): Problem {
  const extent = lastOffset > offset ? ` This covers offsets ${offset} to ${lastOffset}.` : '';
  return problemOf(UNREADABLE_CODES[reason], `${detail}.${extent}`);
}
