import {
  carrying,
  mapPatchSecrets,
  mapSecrets,
  SAME_TARGET,
  type SecretMapper,
  type Target,
  type TargetOf,
  type TargetPatch,
  type Targets,
  type TargetType,
  webhookFrom,
} from '@tocsin/domain';
import { fieldName } from '../field-names';
import type { Payload } from '../payload';
import { type Problem, refusal } from '../problem';
import type { PatchFields } from '../request.schemas';
import type { RunView } from '../response.schemas';
import { isGiven } from '../validation';
import { MASKED_VALUE } from './headers';
import type { ChosenPartition, Permissions, TargetContract } from './target-contract';
import { pullContract } from './pull/contract';
import { sqsContract } from './sqs/contract';
import { topicContract } from './topic/contract';
import { problemOfWebhook, webhookContract } from './webhook/contract';

const CONTRACTS: { readonly [Type in TargetType]: TargetContract<Targets[Type]> } = {
  Webhook: webhookContract,
  TopicTarget: topicContract,
  Pull: pullContract,
  SqsTarget: sqsContract,
};

const KINDS = Object.values(CONTRACTS);

/** A read has these fields whatever its target is. */
const NO_TARGET = { callbackUrl: null, method: null, headers: null, bodyFormat: null, kafka: null };

/** `"pull": false` says no more than leaving it out. */
const isStated = (value: unknown): boolean => isGiven(value) && value !== false;

/** As much of a target as the fields state, with no defaults. */
export function statedTargetOf(fields: PatchFields, payload: Payload): TargetPatch {
  const chosen = KINDS.findLast(({ field }) => isStated(fields[field])) ?? webhookContract;
  for (const other of KINDS) {
    if (other !== chosen) refuseBeside(chosen.field, other.adviceOnConflict, fields);
  }
  return chosen.parse(fields, payload) ?? SAME_TARGET;
}

export function targetOf(fields: PatchFields, payload: Payload): Target {
  const stated = statedTargetOf(fields, payload);
  const target = stated.type === 'WebhookPatch' ? webhookFrom(stated) : stated;
  if (target) return carrying(target, payload.payloadType);
  const detail =
    'A target is required. Give callbackUrl, the http or https URL to call; kafka, the topic to publish to; sqs, the queue to send to; or pull, to have a worker fetch it.';
  throw refusal('missing_field', detail, 'callbackUrl');
}

/** Why the caller may not use the target, if it may not. */
export function problemOfTarget(
  target: Target | TargetPatch,
  permissions: Permissions,
): Problem | undefined {
  return target.type === 'WebhookPatch'
    ? problemOfWebhook(target, permissions)
    : guarded(target, permissions);
}

function guarded<Type extends TargetType>(
  target: TargetOf<Type>,
  permissions: Permissions,
): Problem | undefined {
  return CONTRACTS[target.type].guard(target, permissions);
}

export function chosenPartitionOf(target: Target | TargetPatch): ChosenPartition | undefined {
  return target.type === 'WebhookPatch' ? undefined : partitionChosenBy(target);
}

function partitionChosenBy<Type extends TargetType>(
  target: TargetOf<Type>,
): ChosenPartition | undefined {
  return CONTRACTS[target.type].chosenPartition(target);
}

export function targetViewOf<Type extends TargetType>(
  target: TargetOf<Type>,
): Pick<RunView, keyof typeof NO_TARGET> {
  return { ...NO_TARGET, ...CONTRACTS[target.type].view(target) };
}

/** Whoever edits what a read showed, and sends it back, would overwrite a credential. */
export function expectNoMask(target: Target | TargetPatch): void {
  if (target.type === 'WebhookPatch')
    mapPatchSecrets(target, refusingMask(webhookContract.secretsPath));
  else mapSecrets(target, refusingMask(CONTRACTS[target.type].secretsPath));
}

export function refusingMask(path: readonly string[]): SecretMapper {
  return (value, name) => {
    if (value !== MASKED_VALUE) return value;
    const field = fieldName([...path, name]);
    const detail = `${field} is ${MASKED_VALUE}, which reads show in place of a value. Give the real value.`;
    throw refusal('invalid_field', detail, field);
  };
}

function refuseBeside(
  chosen: string,
  advice: Record<string, string>,
  fields: Record<string, unknown>,
): void {
  for (const name in advice) {
    if (!isStated(fields[name])) continue;
    throw refusal(
      'conflicting_fields',
      `${name} cannot go with ${chosen}. ${advice[name] ?? ''}`,
      name,
    );
  }
}
