import { refusal, type ScheduleRequest } from '@tocsin/contracts';
import type { CallerAdmin } from '@tocsin/control';
import { mapSecrets, type Schedule, type ScheduleDefinition } from '@tocsin/domain';
import { fingerprintOfSchedule } from '@tocsin/formats';
import { type Acceptance, expectPayloadToFit, expectWithinReach } from '../triggers/registration';

/** Holds a request to its caller's settings, as `registrationOf` does for a trigger. */
export function definitionOf(request: ScheduleRequest, acceptance: Acceptance): ScheduleDefinition {
  const { recurrence, startAt, endAt, maxRuns, overlap, catchUp, owner, regions } = request;
  const { delivery, jitterMs } = request.template;
  const { settings } = acceptance;
  expectPayloadToFit(delivery, settings.maxPayloadBytes);
  if (startAt !== null) expectWithinReach(startAt, 'startAt', acceptance);

  // The caller's jitter is in the fingerprint, so that the same PUT picks up a change to it.
  const template = { ...request.template, jitterMs: jitterMs ?? settings.jitterMs };
  const clear = { recurrence, startAt, endAt, maxRuns, overlap, catchUp, owner, regions, template };
  const target = mapSecrets(delivery.target, acceptance.seal);
  return {
    fingerprint: fingerprintOfSchedule(clear),
    ...clear,
    template: { ...template, delivery: { ...delivery, target } },
  };
}

/** The definition with its secrets in the clear. */
export function opened({ caller, definition }: Schedule, control: CallerAdmin): ScheduleDefinition {
  const { template } = definition;
  const target = mapSecrets(template.delivery.target, (sealed) => {
    const value = control.openHeader(caller, sealed);
    if (value !== undefined) return value;
    throw refusal(
      'unavailable',
      "This process lacks the cluster secret that opens the schedule's headers.",
    );
  });
  return { ...definition, template: { ...template, delivery: { ...template.delivery, target } } };
}
