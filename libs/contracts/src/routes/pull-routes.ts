import { referenceTo, type SchemaName } from '../openapi/components';
import { answer, body, pathParameter, problemWithRetry, upgradeNeeded } from './parts';
import type { Route } from './route';

const name = pathParameter('name', 'The queue that the triggers wait in.');
const receipts = ['the receipt that a pull gave'];

const SAFE_TO_REPEAT =
  'It is safe to repeat. A receipt that is forged, stale or for another caller or queue changes nothing, and its result says which.';

function reporting(word: string, summary: string, schema: SchemaName, example: object) {
  return {
    method: 'POST',
    path: `/v1/queues/{name}/${word}`,
    access: 'caller',
    summary,
    description: SAFE_TO_REPEAT,
    parameters: [name],
    body: body(schema, { receipts, ...example }),
    responses: {
      200: answer('A result for each receipt.', referenceTo('ReceiptResults')),
      409: upgradeNeeded,
    },
  } satisfies Route;
}

export const PULL_ROUTES = {
  pull: {
    method: 'POST',
    path: '/v1/queues/{name}/pull',
    access: 'caller',
    summary: 'Take due triggers from a queue',
    description:
      "It answers as soon as any trigger with `pull` is due, within the queue's priority, rate, concurrency and pause. A lease that runs out is a failed attempt, unless Tocsin was away.",
    parameters: [name],
    body: body('PullRequest', { max: 10, leaseSeconds: 60 }, false),
    responses: {
      200: answer('The triggers, each under a lease.', referenceTo('Pulled')),
      409: upgradeNeeded,
      429: problemWithRetry('Too many pulls are waiting in this API instance.'),
    },
  },
  ack: reporting('ack', 'Report pulled triggers as done', 'AckRequest', {}),
  nack: reporting('nack', 'Report pulled triggers as failed', 'NackRequest', { error: 'no stock' }),
  release: reporting('release', 'Give pulled triggers back untried', 'ReleaseRequest', {}),
  extend: reporting('extend', 'Extend leases', 'ExtendRequest', { leaseSeconds: 60 }),
} satisfies Record<string, Route>;
