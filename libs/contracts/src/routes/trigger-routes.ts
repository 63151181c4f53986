import { MAX_BATCH_TRIGGERS, MAX_BODY_BYTES, MAX_KEY_LENGTH } from '../limits';
import { referenceTo } from '../openapi/components';
import type { Parameter } from '../openapi/openapi.types';
import {
  answer,
  body,
  idempotencyKey,
  pathParameter,
  problem,
  targetRefused,
  text,
  tooFast,
  triggerId,
  upgradeNeeded,
} from './parts';
import type { Route } from './route';

const key = pathParameter(
  'key',
  `The trigger's \`key\`, of up to ${MAX_KEY_LENGTH} characters, percent-encoded as UTF-8. It names the latest trigger that took it.`,
);

const purge: Parameter = {
  name: 'purge',
  in: 'query',
  description:
    'Also erases the trigger, whatever its status. One in flight goes after its attempt.',
  schema: { type: 'boolean', default: false },
};

const traceparent: Parameter = {
  name: 'traceparent',
  in: 'header',
  description: 'A W3C trace context, which the target gets as a header. An invalid one is ignored.',
  schema: text,
};

const tracestate: Parameter = {
  name: 'tracestate',
  in: 'header',
  description: 'Passed on with a valid `traceparent`.',
  schema: text,
};

const example = {
  callbackUrl: 'https://billing.example/trials/end',
  delaySeconds: 3600,
  payload: { accountId: 42 },
};

const registerResponses = {
  201: answer('Registered.', referenceTo('Registered')),
  202: answer('In the log, with its keys not yet checked.', referenceTo('UndecidedRegister')),
  422: problem('The idempotency key was first used with a different request.'),
  403: targetRefused,
  409: upgradeNeeded,
  429: tooFast,
};

/** The same three for either way of naming a trigger. */
function routesOn(path: string, name: Parameter, by: string) {
  const noSuchTrigger = problem(
    `The caller has no trigger with this ${name.name}, or does not exist.`,
  );
  return {
    get: {
      method: 'GET',
      path,
      access: 'caller',
      summary: `Read a trigger${by}`,
      description: 'Reflects every write that was answered before this call.',
      parameters: [name],
      responses: {
        200: answer('The trigger.', {
          anyOf: [referenceTo('Trigger'), referenceTo('RejectedTrigger')],
        }),
        404: noSuchTrigger,
      },
    },
    update: {
      method: 'PATCH',
      path,
      access: 'caller',
      summary: `Change a trigger${by}`,
      description:
        'Changes the time, payload, target or priority of a pending or failed trigger. `delaySeconds: 0` runs a pending one now.',
      parameters: [name],
      body: body('TriggerChange', { delaySeconds: 7200 }),
      responses: {
        200: answer('Changed.', referenceTo('Updated')),
        202: answer('In the log. Read the trigger to see the result.', referenceTo('Undecided')),
        409: problem(
          'The trigger is neither pending nor failed, the change does not fit it, or it needs a newer stored format.',
        ),
        404: noSuchTrigger,
        403: targetRefused,
      },
    },
    cancel: {
      method: 'DELETE',
      path,
      access: 'caller',
      summary: `Cancel a trigger${by}`,
      description:
        'Safe to repeat. It also works between retries and after the last one has failed.',
      parameters: [name, purge],
      responses: {
        200: answer('Cancelled for good, or purged.', {
          anyOf: [referenceTo('Cancelled'), referenceTo('Purged')],
        }),
        202: answer('In the log, but an attempt may still arrive.', referenceTo('CancelAccepted')),
        409: problem('The trigger was delivered or rejected, and this is not a purge.'),
        404: noSuchTrigger,
      },
    },
  } satisfies Record<string, Route>;
}

const byId = routesOn('/v1/triggers/{id}', triggerId, '');
const byKey = routesOn('/v1/triggers/by-key/{key}', key, ' by its key');

export const TRIGGER_ROUTES = {
  registerTrigger: {
    method: 'POST',
    path: '/v1/triggers',
    access: 'caller',
    summary: 'Register a trigger',
    description: 'The answer comes once the trigger is durable in the log.',
    parameters: [idempotencyKey, traceparent, tracestate],
    body: body('TriggerRequest', example),
    responses: {
      200: {
        ...answer('A repeat of an earlier request, with its answer.', referenceTo('Registered')),
        headers: { 'Idempotent-Replayed': { description: 'Always `true`.', schema: text } },
      },
      ...registerResponses,
      409: problem(
        'An unfinished trigger has the `key`, and the problem has its `triggerId`. Or the request needs a newer stored format.',
      ),
    },
  },

  registerBatch: {
    method: 'POST',
    path: '/v1/triggers/batch',
    access: 'caller',
    summary: 'Register many triggers',
    description: `Takes up to ${MAX_BATCH_TRIGGERS} triggers in ${MAX_BODY_BYTES} bytes. A bad item does not affect the others.`,
    parameters: [traceparent, tracestate],
    body: body('BatchRequest', { triggers: [{ ...example, idempotencyKey: 'trial-42' }] }),
    responses: {
      200: answer('The result of each item.', referenceTo('BatchResponse')),
      429: tooFast,
    },
  },

  getFingerprints: {
    method: 'POST',
    path: '/v1/triggers/fingerprints',
    access: 'caller',
    summary: 'See which idempotency keys are taken',
    description:
      'Gives a digest of the request that holds each key, equal for requests that mean the same. It changes nothing, and reflects every write that was answered before this call.',
    body: body('FingerprintsRequest', { requests: [{ idempotencyKey: 'trial-42' }] }),
    responses: {
      200: answer('One for each key.', referenceTo('Fingerprints')),
      409: upgradeNeeded,
    },
  },

  putTriggerByKey: {
    method: 'PUT',
    path: '/v1/triggers/by-key/{key}',
    access: 'caller',
    summary: "Register a trigger in the place of its key's",
    description:
      "A debounce. It replaces the key's trigger if no attempt at that has been issued. Otherwise a new trigger takes the key, and the old one is not retried.",
    parameters: [key, idempotencyKey, traceparent, tracestate],
    body: body('TriggerRequest', example),
    responses: {
      ...registerResponses,
      200: {
        ...answer('Replaced, with the same id, or a repeat.', referenceTo('Registered')),
        headers: { 'Idempotent-Replayed': { description: '`true` for a repeat.', schema: text } },
      },
    },
  },

  cancelTag: {
    method: 'POST',
    path: '/v1/triggers/cancel',
    access: 'caller',
    summary: 'Cancel every trigger that meets a filter',
    description:
      'Covers the triggers that were registered before this call, and answers when all of them are cancelled.',
    body: body('CancelTagRequest', { tag: 'account-42' }),
    responses: {
      200: answer('Done.', referenceTo('TagCancelled')),
      202: answer('In the log, but not known to have finished.', referenceTo('BulkUndecided')),
      409: problem(
        'The caller has as many of these under way as it may, or the cluster needs an upgrade.',
      ),
    },
  },

  getTrigger: byId.get,
  updateTrigger: byId.update,
  cancelTrigger: byId.cancel,
  getTriggerByKey: byKey.get,
  updateTriggerByKey: byKey.update,
  cancelTriggerByKey: byKey.cancel,
} satisfies Record<string, Route>;
