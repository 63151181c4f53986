import { SAME_TARGET } from '@tocsin/domain';
import { readBody, readTriggerBody, type TriggerBody } from './json/body-reader';
import { payloadOf } from './payload';
import { refusal } from './problem';
import { timingOf } from './request-parser';
import { patchRequestSchema, triggerRequestSchema } from './request.schemas';
import { expectNoMask, statedTargetOf } from './targets';
import type { PatchRequest } from './trigger-request';
import { isGiven, validate } from './validation';
import { warningsOf } from './warnings';

const CHANGEABLE = Object.keys(patchRequestSchema.shape);
const UNCHANGEABLE = Object.keys(triggerRequestSchema.shape).filter(
  (name) => !CHANGEABLE.includes(name),
);

/** Where the path names a key, the body may repeat it. */
export function parsePatch(body: Buffer | undefined, keyInPath?: string): PatchRequest {
  const patch = readBody(body, (scanner) =>
    readTriggerBody(scanner, 'A change must be a JSON object, such as {"delaySeconds": 60}.'),
  );
  if (patch.fields.key === keyInPath) patch.fields.key = null;
  return patchRequestOf(patch);
}

export function patchRequestOf({ fields: given, payload: json }: TriggerBody): PatchRequest {
  for (const name of UNCHANGEABLE) {
    if (isGiven(given[name])) {
      const fix =
        name === 'region'
          ? "To reach another region's trigger, add ?region= to the URL."
          : "Leave it out, or register a trigger in this one's place.";
      const detail = `${name} cannot be changed: only the time, payload, target and priority can. ${fix}`;
      throw refusal('unchangeable_field', detail, name);
    }
    Reflect.deleteProperty(given, name);
  }
  const fields = validate(patchRequestSchema, given);
  const payload = payloadOf(fields, json);
  const patch = {
    timing: timingOf(fields),
    payload: payload.payload,
    target: statedTargetOf(fields, payload),
    priority: fields.priority ?? null,
  };
  if (Object.values(patch).every((value) => value === null || value === SAME_TARGET)) {
    const detail = `There is nothing to change. Give at least one of ${CHANGEABLE.join(', ')}.`;
    throw refusal('missing_field', detail);
  }
  expectNoMask(patch.target);
  return { ...patch, ...payload, warnings: warningsOf(fields, payload) };
}
