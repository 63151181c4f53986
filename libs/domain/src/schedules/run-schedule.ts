import type { DecisionContext, Decision } from '../decision';
import { asRepeat, registeredBy } from '../rules/register';
import type { State } from '../state';
import type { RunSchedule } from './commands';
import { NO_SUCH_SCHEDULE } from './outcomes';
import { registrationOfRun, scheduleAt } from './runs';

/** A request for a run says nothing but its schedule, so two with one key never differ. */
const FINGERPRINT = 'run';

/** The run is outside the schedule's slots: no pause, policy or count has a say in it. */
export function runSchedule(state: State, command: RunSchedule, when: DecisionContext): Decision {
  const schedule = scheduleAt(state, command);
  if (!schedule) return NO_SUCH_SCHEDULE;

  const { triggerId, acceptedAt: at, idempotencyKey: key } = command;
  const registration = {
    ...registrationOfRun(schedule, { slotAt: at, cause: 'manual' }, at, when.now),
    idempotency: key === null ? null : { key, fingerprint: FINGERPRINT },
  };
  const run = { triggerId, registration };
  return (
    asRepeat(state, run, when) ?? {
      events: [registeredBy(state, run)],
      verdict: { type: 'RunStarted', triggerId },
    }
  );
}
