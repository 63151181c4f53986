import type { DeleteSchedule, PutSchedule } from '../schedules/commands';
import type { RunTemplate, ScheduleDefinition } from '../schedules/schedule';
import { aRegistration, NOW } from './examples';

export const digest = { caller: 'shop', name: 'digest' };

export function aTemplate(overrides: Partial<RunTemplate> = {}): RunTemplate {
  const { queue, priority, delivery, retry, tags } = aRegistration();
  return {
    queue,
    priority,
    delivery,
    retry,
    tags,
    jitterMs: 0,
    expiresAfterMs: null,
    ...overrides,
  };
}

/** Every 15 seconds. */
export function aDefinition(overrides: Partial<ScheduleDefinition> = {}): ScheduleDefinition {
  return {
    recurrence: { type: 'Interval', everyMs: 15_000 },
    startAt: null,
    endAt: null,
    maxRuns: null,
    overlap: 'allow',
    catchUp: 'latest',
    template: aTemplate(),
    owner: null,
    regions: null,
    fingerprint: 'first',
    ...overrides,
  };
}

export function putOf(overrides: Partial<ScheduleDefinition> = {}, acceptedAt = NOW): PutSchedule {
  return { type: 'PutSchedule', ...digest, acceptedAt, definition: aDefinition(overrides) };
}

export const deleteOf = (jobId = 'delete'): DeleteSchedule => ({
  type: 'DeleteSchedule',
  ...digest,
  jobId,
});
