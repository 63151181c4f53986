import { traced } from './traced-sender';

const tried = (statusCode, error) => ({ type: 'Tried', result: { statusCode, error } });
const queueUrl = 'https://sqs.example/123/secret';
const webhook = { type: 'Webhook', method: 'PUT', url: 'http://me:secret@a.example/secret?secret' };
const ofWebhook = {
  'http.request.method': 'PUT',
  'server.address': 'a.example',
  'server.port': 80,
};

it.each([
  [
    webhook,
    tried(null, 'secret'),
    { ...ofWebhook, 'tocsin.outcome': 'failed', 'error.type': '_OTHER' },
  ],
  [
    webhook,
    { type: 'NotTried', reason: 'secret' },
    { ...ofWebhook, 'tocsin.outcome': 'not_tried' },
  ],
  [
    { type: 'SqsTarget', queueUrl },
    tried(200, null),
    {
      'messaging.system': 'aws_sqs',
      'server.address': 'sqs.example',
      'server.port': 443,
      'tocsin.outcome': 'delivered',
    },
  ],
])('records %j ending in %j, and nothing else of it', (target, outcome, attributes) => {
  const [end, done] = [jest.fn(), jest.fn()];
  const send = jest.fn((_, report) => report(outcome));
  const attempt = {
    caller: 'shop',
    triggerId: 'trg_1',
    attempt: 2,
    key: 'secret',
    traceparent: 'stored',
    tracestate: 'a=1',
    delivery: { target },
  };
  traced({ send }, { start: () => ({ traceparent: 'own', end }) }).send(attempt, done);
  expect(send.mock.calls[0][0]).toEqual({ ...attempt, traceparent: 'own' });
  expect(done.mock.calls).toEqual([[outcome]]);
  expect(end.mock.calls).toEqual([
    [{ 'tocsin.caller': 'shop', 'tocsin.trigger.id': 'trg_1', 'tocsin.attempt': 2, ...attributes }],
  ]);
});
