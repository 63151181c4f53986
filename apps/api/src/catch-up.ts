import { ProblemError, refusal } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { OLDEST_FORMAT } from '@tocsin/formats';
import { UPGRADE_NEEDED } from './triggers/trigger-problems';

/**
 * Hears of every change made through any instance. If it cannot, the answer is a 503: clients try
 * that again, whereas they take a 401 or a 404 as final.
 */
export async function catchUp(control: CallerAdmin): Promise<void> {
  if (await control.catchUp()) return;
  throw refusal(
    'unavailable',
    'The latest callers and keys could not be read from the log in time. Try again.',
  );
}

export async function callerExists(control: CallerAdmin, caller: string): Promise<boolean> {
  if (control.caller(caller) === undefined) await catchUp(control);
  return control.caller(caller) !== undefined;
}

/** Whether the stored format has been raised, so that no process of the first release is left. */
export async function isUpgraded(control: CallerAdmin): Promise<boolean> {
  if (control.format === OLDEST_FORMAT) await catchUp(control);
  return control.format !== OLDEST_FORMAT;
}

/** For a call that a process of the first release would not understand. */
export async function expectUpgraded(control: CallerAdmin): Promise<void> {
  if (!(await isUpgraded(control))) throw new ProblemError(UPGRADE_NEEDED);
}

const LATER_FILTERS = ['urlPrefix', 'acceptedFrom', 'acceptedTo', 'key', 'idSuffix'];

/** A process of the first release would pass over these filters, and answer with too much. */
export async function expectFilterKnown(control: CallerAdmin, filter: object): Promise<void> {
  if (LATER_FILTERS.some((name) => name in filter)) await expectUpgraded(control);
}
