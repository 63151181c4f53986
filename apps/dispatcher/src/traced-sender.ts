import type { TargetOf, Targets, TargetType } from '@tocsin/domain';
import type { SpanAttributes, Tracer } from '@tocsin/telemetry';
import type { Attempt, Sender, SendOutcome } from './sender';

/** A URL's user, path and query can each be a secret, so only its host and port are recorded. */
function serverOf(url: string): SpanAttributes {
  if (!URL.canParse(url)) return {};
  const { hostname, port, protocol } = new URL(url);
  const usualPort = protocol === 'https:' ? 443 : 80;
  return { 'server.address': hostname, 'server.port': port === '' ? usualPort : Number(port) };
}

const ATTRIBUTES: { readonly [Type in TargetType]: (target: Targets[Type]) => SpanAttributes } = {
  Webhook: ({ url, method }) => ({ 'http.request.method': method, ...serverOf(url) }),
  TopicTarget: ({ topic }) => ({
    'messaging.system': 'kafka',
    'messaging.destination.name': topic,
  }),
  SqsTarget: ({ queueUrl }) => ({ 'messaging.system': 'aws_sqs', ...serverOf(queueUrl) }),
  Pull: () => ({}),
};

function ofTarget<Type extends TargetType>(target: TargetOf<Type>): SpanAttributes {
  return ATTRIBUTES[target.type](target);
}

/** An error's words are left out, since they can quote the receiver. */
function ofOutcome({ delivery }: Attempt, outcome: SendOutcome): SpanAttributes {
  if (outcome.type === 'NotTried') return { 'tocsin.outcome': 'not_tried' };
  const { statusCode, error } = outcome.result;
  const status = delivery.target.type === 'Webhook' ? (statusCode ?? undefined) : undefined;
  return {
    'tocsin.outcome': error === null ? 'delivered' : 'failed',
    'http.response.status_code': status,
    'error.type': error === null ? undefined : String(status ?? '_OTHER'),
  };
}

/** Makes a span of each attempt, which the receiver gets as its parent. */
export function traced(sender: Sender, tracer: Tracer): Sender {
  return {
    send(attempt, done) {
      const { target } = attempt.delivery;
      const kind = target.type === 'Webhook' ? 'client' : 'producer';
      const span = tracer.start('tocsin attempt', kind, attempt);
      if (!span) {
        sender.send(attempt, done);
        return;
      }
      sender.send({ ...attempt, traceparent: span.traceparent }, (outcome) => {
        span.end({
          'tocsin.caller': attempt.caller,
          'tocsin.trigger.id': attempt.triggerId,
          'tocsin.attempt': attempt.attempt,
          ...ofTarget(target),
          ...ofOutcome(attempt, outcome),
        });
        done(outcome);
      });
    },
    close: (graceMs) => sender.close(graceMs),
  };
}
