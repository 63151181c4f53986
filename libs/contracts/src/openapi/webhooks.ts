import { text } from '../routes/parts';
import { referenceTo } from './components';
import type { Parameter, Tag, WebhookOperation, Webhooks } from './openapi.types';

export const WEBHOOKS_TAG: Tag = { name: 'webhooks', description: 'What Tocsin sends to you.' };

function header(name: string, required: boolean, description: string, schema = text): Parameter {
  return { name, in: 'header', required, description, schema };
}

const WEBHOOK_HEADERS = [
  header('X-Trigger-Id', true, "The trigger's id, the same for every attempt."),
  header('X-Trigger-Attempt', true, "The attempt's number.", { type: 'integer', minimum: 1 }),
  header('X-Trigger-Scheduled-At', true, "The trigger's `fireAt`, or the slot of a run.", {
    ...text,
    format: 'date-time',
  }),
  header('X-Trigger-Key', false, "The trigger's `key`, percent-encoded as UTF-8."),
  header('X-Schedule-Name', false, "The name of a run's schedule, percent-encoded as UTF-8."),
  header('webhook-id', true, 'The same as `X-Trigger-Id`.'),
  header('webhook-timestamp', true, 'When it was signed, in seconds since 1970.', {
    type: 'integer',
  }),
  header('webhook-signature', true, 'Standard Webhooks signatures over the raw body.'),
  header('traceparent', false, 'The W3C trace context, if the attempt has one.'),
  header('tracestate', false, "The vendors' part of that context."),
];

const DELIVERY =
  "The method is the trigger's own, `POST` by default, and its own headers are sent too. It can arrive twice, so drop an id that you have already handled.";

const EVERY_WEBHOOK: Pick<WebhookOperation, 'tags' | 'security' | 'parameters' | 'responses'> = {
  tags: [WEBHOOKS_TAG.name],
  security: [],
  parameters: WEBHOOK_HEADERS,
  responses: {
    '2XX': { description: 'The trigger is delivered.' },
    410: { description: 'The trigger fails and is dead-lettered, with no more attempts.' },
    default: {
      description: 'The trigger is retried while attempts remain. A redirect is never followed.',
      headers: {
        'Retry-After': {
          description: 'The least wait, in seconds or as a date. Over a day counts as a day.',
          schema: text,
        },
      },
    },
  },
};

export const WEBHOOKS: Webhooks = {
  trigger: {
    post: {
      operationId: 'receiveTrigger',
      summary: 'A trigger or a run of a schedule is due',
      description: `Sent to the \`callbackUrl\` if \`bodyFormat\` is \`envelope\`. ${DELIVERY}`,
      ...EVERY_WEBHOOK,
      requestBody: {
        required: true,
        content: {
          'application/json': {
            schema: {
              type: 'object',
              properties: {
                triggerId: text,
                payload: { description: 'As it was registered. It is left out if none was.' },
              },
              required: ['triggerId'],
            },
          },
        },
      },
    },
  },
  rawTrigger: {
    post: {
      operationId: 'receiveRawTrigger',
      summary: 'The same, with the payload alone as the body',
      description: `Sent to the \`callbackUrl\` if \`bodyFormat\` is \`raw\`. ${DELIVERY}`,
      ...EVERY_WEBHOOK,
      requestBody: {
        required: false,
        content: { '*/*': { schema: { description: 'The payload: JSON, text or bytes.' } } },
      },
    },
  },
  notice: {
    post: {
      operationId: 'receiveNotice',
      summary: 'Something has gone wrong',
      description:
        'Sent to the `callbackUrl` of `PUT /v1/notices`. It can arrive twice, with the same id.',
      ...EVERY_WEBHOOK,
      requestBody: {
        required: true,
        content: {
          'application/json': {
            schema: {
              type: 'object',
              properties: { triggerId: text, payload: referenceTo('Notice') },
              required: ['triggerId', 'payload'],
            },
          },
        },
      },
    },
  },
};
