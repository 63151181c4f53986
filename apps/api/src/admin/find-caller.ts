import { type CallerAdmin, UnknownCallerError } from '@tocsin/control';
import type { CallerSettings } from '@tocsin/domain';
import { catchUp } from '../catch-up';

/** It always catches up, so that what follows sees every change made through any instance. */
export async function findCaller(control: CallerAdmin, id: string): Promise<CallerSettings> {
  await catchUp(control);
  const settings = control.caller(id);
  if (settings !== undefined) return settings;
  throw new UnknownCallerError(id);
}
