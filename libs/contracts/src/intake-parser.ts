import { byId, byKey, type TriggerRef } from '@tocsin/domain';
import { z } from 'zod';
import { unknownField } from './field-names';
import {
  flagSchema,
  idempotencyKeySchema,
  keySchema,
  nameSchema,
  scheduleNameSchema,
  tagSchema,
  triggerIdSchema,
} from './field.schemas';
import {
  collectScalars,
  type Fields,
  readBody,
  readTriggerBody,
  type TriggerBody,
} from './json/body-reader';
import { patchRequestOf } from './patch-parser';
import { orProblem, type ProblemError, refusal } from './problem';
import { regionSchema } from './region.schemas';
import { requestOf } from './request-parser';
import { batchItemSchema } from './request.schemas';
import { scheduleRequestOf } from './schedule-parser';
import { scheduleItemSchema } from './schedule.schemas';
import { type GivenTrace, traceOf } from './traceparent';
import type { IntakeRequest } from './trigger-request';
import { expectAtMostOne, isGiven, validate } from './validation';

const TYPES = ['register', 'upsert', 'update', 'cancel', 'schedule', 'unschedule'] as const;

/** What HTTP says with its method, key, path, query and headers. */
const envelopeSchema = z.object({
  type: z.enum(TYPES, `must be one of ${TYPES.join(', ')}.`),
  caller: nameSchema.optional(),
  region: regionSchema.optional(),
  triggerId: triggerIdSchema.optional(),
  key: keySchema.optional(),
  tag: tagSchema.optional(),
  purge: flagSchema.optional(),
  name: scheduleNameSchema.optional(),
  idempotencyKey: idempotencyKeySchema.optional(),
  traceparent: batchItemSchema.shape.traceparent,
  tracestate: batchItemSchema.shape.tracestate,
});

type Envelope = z.output<typeof envelopeSchema>;

const NAMES = ['caller', 'key', 'triggerId', 'name'] as const;
export type IntakeNames = Pick<Envelope, (typeof NAMES)[number]>;

const KNOWN_NAMES = Object.keys({
  ...envelopeSchema.shape,
  ...batchItemSchema.shape,
  ...scheduleItemSchema.shape,
});
const OF_SCHEDULES = Object.keys(scheduleItemSchema.shape).filter(
  (name) => !Object.hasOwn(batchItemSchema.shape, name),
);
const NOT_AN_OBJECT =
  'A request must be one JSON object, such as {"type": "cancel", "caller": "shop", "key": "hold-7"}, and not an array or a string that holds one.';

/** Fields that are easily taken for another. */
const FIXES: Partial<Record<string, string>> = {
  tag: 'It names what to cancel. A trigger is given its tags in tags, an array.',
  tags: 'To cancel by tag, give one in tag.',
  triggerId: 'Tocsin chooses ids. Name a trigger of your own with key.',
  key: 'A schedule is named by name.',
  name: 'It names a schedule. A trigger is named by key.',
};

/**
 * Reads a record's value, given the caller that its topic is bound to, if any. Whether the caller
 * exists and has opted in is not checked here. Throws a `ProblemError` for what it does not accept.
 */
export function parseIntakeRecord(
  json: Buffer,
  boundCaller?: string,
  traceHeaders: GivenTrace = {},
): IntakeRequest {
  const record = readBody(json, (scanner) => readTriggerBody(scanner, NOT_AN_OBJECT));
  const { envelope, fields } = split(record.fields);
  const request = intakeRequestOf(record, envelope, fields, boundCaller, traceHeaders);
  return envelope.region === undefined ? request : { ...request, region: envelope.region };
}

function intakeRequestOf(
  record: TriggerBody,
  envelope: Envelope,
  fields: Fields,
  boundCaller: string | undefined,
  traceHeaders: GivenTrace,
): IntakeRequest {
  const { type, key = null, idempotencyKey = null, region } = envelope;
  const body = { fields, payload: record.payload };
  const caller = callerOf(envelope.caller, boundCaller);
  if (type === 'schedule' || type === 'unschedule') return aboutSchedule(caller, envelope, body);

  const ofSchedule = OF_SCHEDULES.find((name) => isGiven(record.fields[name]));
  if (ofSchedule !== undefined) throw notWith(type, ofSchedule);
  if (type === 'cancel') return cancelOf(caller, envelope, body);

  expectNone(type, { tag: envelope.tag, purge: envelope.purge === true || undefined });
  if (type === 'update') {
    return { type, caller, ref: refOf(envelope, 'triggerId or key'), patch: patchRequestOf(body) };
  }
  expectNone(type, { triggerId: envelope.triggerId });
  if (type === 'upsert' && key === null) {
    throw refusal('missing_field', 'key is required for an upsert. Name the trigger.', 'key');
  }
  const request = requestOf(body, batchItemSchema, traceOf(envelope, traceOf(traceHeaders)));
  return { type, caller, request: { ...request, key, idempotencyKey, region } };
}

/** Whose a refused record was, as far as it can be read. It never throws a `ProblemError`. */
export function namesInIntakeRecord(json: Buffer): IntakeNames {
  const found: Fields = {};
  orProblem(() => readBody(json, (scanner) => collectScalars(scanner, NAMES, found)));
  const { caller, key, triggerId, name } = envelopeSchema.shape;
  return {
    caller: caller.safeParse(found.caller).data,
    key: key.safeParse(found.key).data,
    triggerId: triggerId.safeParse(found.triggerId).data,
    name: name.safeParse(found.name).data,
  };
}

/** A program that has one class for all its requests writes null for the fields of the others. */
function split(all: Fields): { envelope: Envelope; fields: Fields } {
  const envelope: Fields = {};
  const fields: Fields = {};
  for (const [name, value] of Object.entries(all)) {
    if (value === null) continue;
    if (!KNOWN_NAMES.includes(name)) {
      throw unknownField([name], KNOWN_NAMES);
    }
    (Object.hasOwn(envelopeSchema.shape, name) ? envelope : fields)[name] = value;
  }
  return { envelope: validate(envelopeSchema, envelope), fields };
}

export function callerOf(caller: string | undefined, boundCaller: string | undefined): string {
  const actor = boundCaller ?? caller;
  if (actor === undefined) {
    const detail = 'caller is required on the shared topic. Give the id of the caller to act as.';
    throw refusal('missing_field', detail, 'caller');
  }
  if (caller === undefined || caller === actor) return actor;
  const detail = 'caller is not the one that this topic is bound to. Leave it out.';
  throw refusal('forbidden', detail, 'caller');
}

/** Both are safe to repeat, so an idempotency key has nothing to do. */
function aboutSchedule(caller: string, envelope: Envelope, body: TriggerBody): IntakeRequest {
  const { type, name, key, triggerId, tag, purge } = envelope;
  expectNone(type, { key, triggerId, tag, purge: purge === true || undefined });
  if (name === undefined) {
    throw refusal('missing_field', `name is required for type ${type}. Name the schedule.`, 'name');
  }
  if (type === 'schedule') return { type, caller, request: scheduleRequestOf(body, name) };
  expectEmpty(type, body);
  return { type: 'unschedule', caller, name };
}

function cancelOf(caller: string, envelope: Envelope, body: TriggerBody): IntakeRequest {
  expectEmpty('cancel', body);
  const { tag, purge = false } = envelope;
  if (tag === undefined) {
    return { type: 'cancel', caller, ref: refOf(envelope, 'triggerId, key or tag'), purge };
  }
  expectNotBoth(envelope, 'triggerId', 'tag');
  expectNotBoth(envelope, 'key', 'tag');
  if (!purge) return { type: 'cancelTag', caller, tag };
  const detail = 'purge cannot go with tag. Purge each trigger by its triggerId or key.';
  throw refusal('conflicting_fields', detail, 'purge');
}

function expectEmpty(type: Envelope['type'], body: TriggerBody): void {
  const payload = body.payload?.toString() ?? 'null';
  expectNone(type, { ...body.fields, payload: payload === 'null' ? undefined : payload });
}

function expectNone(type: Envelope['type'], fields: Fields): void {
  const name = Object.keys(fields).find((each) => fields[each] !== undefined);
  if (name !== undefined) throw notWith(type, name);
}

function notWith(type: Envelope['type'], name: string): ProblemError {
  const fix = FIXES[name] ?? 'Leave it out.';
  return refusal('conflicting_fields', `${name} cannot go with type ${type}. ${fix}`, name);
}

function refOf(envelope: Envelope, names: string): TriggerRef {
  const { type, triggerId, key } = envelope;
  expectNotBoth(envelope, 'triggerId', 'key');
  if (triggerId !== undefined) return byId(triggerId);
  if (key !== undefined) return byKey(key);
  throw refusal('missing_field', `type ${type} needs to know which trigger. Give ${names}.`, 'key');
}

function expectNotBoth(envelope: Envelope, first: keyof Envelope, second: keyof Envelope): void {
  expectAtMostOne([first, envelope[first]], [second, envelope[second]]);
}
