import { triggerViewOf } from '@tocsin/contracts';
import { type AttemptResult, newTrigger, type Registration } from '@tocsin/domain';

const STATE = [
  'status',
  'endedAt',
  'attempts',
  'nextAttemptAt',
  'lastError',
  'failures',
  'cancelRequested',
  'triggerId',
];

export function registrationViewOf(registration: Registration): object {
  const view = Object.entries(triggerViewOf(newTrigger('', registration)));
  return Object.fromEntries(view.filter(([name]) => !STATE.includes(name)));
}

export function attemptViewOf(result: AttemptResult): object {
  const { startedAt, response } = result;
  return { ...result, startedAt: new Date(startedAt).toISOString(), response: response.toString() };
}
