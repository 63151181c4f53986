import { SAME_TARGET, type Target, type WebhookPatch } from '@tocsin/domain';
import { fieldName } from './field-names';
import { readBody, readTriggerBody, type TriggerBody } from './json/body-reader';
import { refusal } from './problem';
import { timingOf } from './request-parser';
import { patchRequestSchema, triggerRequestSchema } from './request.schemas';
import { statedTargetOf } from './target-parser';
import type { PatchRequest } from './trigger-request';
import { MASKED_VALUE } from './trigger-view';
import { isGiven, validate } from './validation';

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

export function patchRequestOf({ fields: given, payload }: TriggerBody): PatchRequest {
  for (const name of UNCHANGEABLE) {
    if (isGiven(given[name])) {
      const detail = `${name} cannot be changed: only the time, payload, target and priority can. Leave it out, or register a trigger in this one's place.`;
      throw refusal('unchangeable_field', detail, name);
    }
    Reflect.deleteProperty(given, name);
  }
  const fields = validate(patchRequestSchema, given);
  const patch = {
    timing: timingOf(fields),
    payload,
    target: statedTargetOf(fields, payload),
    priority: fields.priority ?? null,
  };
  if (Object.values(patch).every((value) => value === null || value === SAME_TARGET)) {
    const detail = `There is nothing to change. Give at least one of ${CHANGEABLE.join(', ')}.`;
    throw refusal('missing_field', detail);
  }
  expectNoMask(patch.target);
  return patch;
}

/** Whoever edits what a read showed, and sends it back, would overwrite a credential. */
export function expectNoMask(target: Target | WebhookPatch): void {
  const masked = target.headers?.find(({ value }) => value === MASKED_VALUE);
  if (masked === undefined) return;
  const parent = target.type === 'TopicTarget' ? ['kafka'] : [];
  const field = fieldName([...parent, 'headers', masked.name]);
  const detail = `${field} is ${MASKED_VALUE}, which reads show in place of a value. Give the real value.`;
  throw refusal('invalid_field', detail, field);
}
