import { problemOf } from '@tocsin/contracts';

/** The same for another caller's trigger, so that its existence is not given away. */
export const TRIGGER_NOT_FOUND = problemOf(
  'trigger_not_found',
  'This caller has no trigger with this id. Check the id, and the key that registered it.',
  'id',
);

export const ALREADY_DELIVERED = problemOf(
  'already_delivered',
  'The trigger has been delivered, so it is too late to cancel it.',
);

export const ALREADY_REJECTED = problemOf(
  'already_rejected',
  'The trigger was rejected and never fires. Read it to see why.',
);

export const REGISTER_UNAVAILABLE = problemOf(
  'unavailable',
  'The log did not confirm the write in time, though it may still take effect. Try again; with an idempotency key, a repeat cannot make a second trigger.',
);

export const CANCEL_UNAVAILABLE = problemOf(
  'unavailable',
  'The log did not confirm the cancel in time, though it may still take effect. Try again.',
);

export const READ_UNAVAILABLE = problemOf(
  'unavailable',
  'The process that holds this trigger did not answer in time. Try again.',
);
