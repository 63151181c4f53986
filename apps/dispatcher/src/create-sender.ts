import assert from 'node:assert';
import type { CredentialStore } from '@tocsin/control';
import type { TargetOf, Targets, TargetType } from '@tocsin/domain';
import type { Context } from '@tocsin/runtime';
import type { Tracer } from '@tocsin/telemetry';
import { Bulkheads } from './bulkheads';
import type { CallerDirectory } from './caller-directory';
import { CredentialSender } from './credentials/credential-sender';
import type { Attempt, Sender, SendOutcome } from './sender';
import { SqsSender } from './sqs/sqs-sender';
import { TopicSender } from './topic/topic-sender';
import { traced } from './traced-sender';
import { WebhookSender } from './webhook';

export interface SenderOptions {
  readonly callers: CallerDirectory;
  readonly credentials: Pick<CredentialStore, 'open'>;
  /** Whether Tocsin keeps a topic, or takes requests from it. */
  readonly isOurs: (topic: string) => boolean;
  /** Certificates in PEM, trusted besides Node's own. */
  readonly webhookCa?: string;
  /** The URL of an HTTP proxy. */
  readonly webhookProxy?: string;
  /** Without one, no spans are made. */
  readonly tracer?: Tracer;
}

/**
 * The sender for every kind of target. Records pass no bulkhead: they hold no socket of their own,
 * and the lanes already bound how many are in flight.
 */
export function createSender(
  { callers, credentials, isOurs, webhookCa, webhookProxy, tracer }: SenderOptions,
  context: Context,
): Sender {
  const webhooks = new WebhookSender({ callers, ca: webhookCa, proxy: webhookProxy }, context);
  const bulkheads = new Bulkheads(webhooks, callers, context);
  const { requestToken } = webhooks;
  const topics = new TopicSender({ callers, isOurs, topics: context.log.foreign }, context);
  const sender = byTarget({
    Webhook: new CredentialSender(bulkheads, { callers, credentials, requestToken }, context),
    TopicTarget: topics,
    SqsTarget: new SqsSender(callers, context),
    Pull: NOT_SENT,
  });
  return tracer ? traced(sender, tracer) : sender;
}

/** A worker gets its lease from the owner, and the dispatcher passes over the event. */
export const NOT_SENT: Sender<Targets['Pull']> = {
  send: () => assert.fail('Expected no attempt for a trigger that is pulled'),
  close: () => Promise.resolve(),
};

type Senders = { readonly [Type in TargetType]: Sender<Targets[Type]> };

/** Gives each attempt to the sender for its kind of target. */
export function byTarget(senders: Senders): Sender {
  return {
    send<Type extends TargetType>(
      attempt: Attempt<TargetOf<Type>>,
      done: (outcome: SendOutcome) => void,
    ) {
      senders[attempt.delivery.target.type].send(attempt, done);
    },
    async close(graceMs) {
      await Promise.all(Object.values(senders).map((sender) => sender.close(graceMs)));
    },
  };
}
