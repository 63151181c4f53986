import { patchedDelivery, type ScheduleDefinition } from '@tocsin/domain';
import { type Fields, readBody } from './json/body-reader';
import { payloadOf } from './payload';
import { ProblemError, refusal } from './problem';
import { patchRequestSchema } from './request.schemas';
import { readScheduleBody, scheduleRequestOf } from './schedule-parser';
import { definitionViewOf } from './schedule-view';
import { statedTargetOf } from './targets';
import { problemOfVerdict } from './trigger-problems';
import type { ScheduleRequest } from './trigger-request';
import { isGiven, validate } from './validation';
import { allOf, warningsOf } from './warnings';
import { namesItsZone } from '@tocsin/cron';

const contentSchema = patchRequestSchema.omit({ delaySeconds: true, fireAt: true, priority: true });

/** Gives the request for a schedule as it would be after a change. The definition's secrets must be in the clear. */
export type ScheduleChange = (before: ScheduleDefinition) => ScheduleRequest;

/** It and its result throw a `ProblemError` for a change that they do not accept. */
export function parseScheduleChange(name: string, body: Buffer | undefined): ScheduleChange {
  const { fields, payload: json } = readBody(body, readScheduleBody);
  if (Object.keys(fields).length === 0 && json === null) {
    throw refusal(
      'missing_field',
      'There is nothing to change. Give at least one field of a schedule.',
    );
  }
  const [ofContent, others] = split(fields);
  const stated = validate(contentSchema, ofContent);
  const payload = payloadOf(stated, json);
  const patch = { ...payload, target: statedTargetOf(stated, payload) };

  return (before) => {
    const content = patchedDelivery(before.template.delivery, patch);
    if (typeof content === 'string') {
      throw new ProblemError(
        problemOfVerdict({ type: 'InvalidUpdate', triggerId: '', fault: content }),
      );
    }
    const request = scheduleRequestOf(
      { fields: merged(before, others), payload: null },
      name,
      content,
    );
    return { ...request, warnings: allOf(request.warnings, warningsOf(stated, payload)) };
  };
}

function split(fields: Fields): [ofContent: Fields, others: Fields] {
  const part = (isContent: boolean): Fields =>
    Object.fromEntries(
      Object.entries(fields).filter(
        ([name]) => Object.hasOwn(contentSchema.shape, name) === isContent,
      ),
    );
  return [part(true), part(false)];
}

/** One kind of recurrence takes the place of the other, and `retry` changes member by member. */
function merged(before: ScheduleDefinition, given: Fields): Fields {
  const view = definitionViewOf(before);
  const { cron, everySeconds, retry } = given;
  return {
    ...split(view)[1],
    ...(isGiven(everySeconds) && { cron: null, dialect: null, timezone: null }),
    ...(isGiven(cron) && { everySeconds: null }),
    ...(typeof cron === 'string' && namesItsZone(cron) && { timezone: null }),
    ...given,
    ...(isGiven(retry) &&
      typeof retry === 'object' &&
      !Array.isArray(retry) && { retry: { ...view.retry, ...retry } }),
  };
}
