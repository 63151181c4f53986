import { problemOf } from '@tocsin/contracts';
import { NEWEST_FORMAT, OLDEST_FORMAT } from '@tocsin/formats';

export const REGISTER_UNAVAILABLE = problemOf(
  'unavailable',
  'The log did not confirm the write in time, though it may still take effect. Try again; with an idempotency key, a repeat cannot make a second trigger.',
);

export const CHANGE_UNAVAILABLE = problemOf(
  'unavailable',
  'The log did not confirm the change in time, though it may still take effect. Try again.',
);

export const CANCEL_UNAVAILABLE = problemOf(
  'unavailable',
  'The log did not confirm the cancel in time, though it may still take effect. Try again.',
);

export const READ_UNAVAILABLE = problemOf(
  'unavailable',
  'The process that holds this trigger did not answer in time. Try again.',
);

export const UPGRADE_NEEDED = problemOf(
  'upgrade_needed',
  `This request needs stored format ${NEWEST_FORMAT}, and the cluster still writes format ${OLDEST_FORMAT}. Ask the admin to finish the upgrade with \`tocsin cluster upgrade\`.`,
);
