import type { PayloadType } from '../trigger';
import { type Pull, pullRules } from './pull';
import { sqsRules, type SqsTarget } from './sqs';
import type { SecretMapper, TargetRules } from './target-rules';
import { topicRules, type TopicTarget } from './topic';
import { type Webhook, webhookRules } from './webhook';

export * from './pull';
export * from './sqs';
export type { SecretMapper } from './target-rules';
export * from './topic';
export * from './webhook';

/**
 * Every kind of target. Whatever differs by kind is in a table with these keys, so a new line here
 * makes the compiler name each table that lacks an entry.
 */
export interface Targets {
  Webhook: Webhook;
  TopicTarget: TopicTarget;
  Pull: Pull;
  SqsTarget: SqsTarget;
}

export type TargetType = keyof Targets;

/** With its `type` stated, so that the compiler can pair a target with its entry in a table. */
export type TargetOf<Type extends TargetType> = Targets[Type] & { readonly type: Type };
export type Target = Targets[TargetType];

const RULES: { readonly [Type in TargetType]: TargetRules<Targets[Type]> } = {
  Webhook: webhookRules,
  TopicTarget: topicRules,
  Pull: pullRules,
  SqsTarget: sqsRules,
};

export function addressOf<Type extends TargetType>(target: TargetOf<Type>): string {
  return RULES[target.type].addressOf(target);
}

/** Such as `https://shop.example`, `kafka:orders` or `pull:mail`. */
export function destinationOf<Type extends TargetType>(
  target: TargetOf<Type>,
  queue: string,
): string {
  return RULES[target.type].destinationOf(target, queue);
}

export function takesPayload<Type extends TargetType>(target: TargetOf<Type>): boolean {
  return RULES[target.type].takesPayload(target);
}

/** The target as it must be for this type of payload: an envelope can hold only JSON. */
export function carrying<Type extends TargetType>(
  target: TargetOf<Type>,
  payloadType: PayloadType,
): Targets[Type] {
  return payloadType === 'json' ? target : RULES[target.type].withoutEnvelope(target);
}

export function mapSecrets<Type extends TargetType>(
  target: TargetOf<Type>,
  map: SecretMapper,
): Targets[Type] {
  return RULES[target.type].mapSecrets(target, map);
}
