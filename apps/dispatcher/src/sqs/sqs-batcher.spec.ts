import { SendMessageBatchCommand, SQSClient } from '@aws-sdk/client-sqs';
import { ManualClock } from '@tocsin/system/testing';
import { SqsApi } from './sqs-api';
import { SqsBatcher } from './sqs-batcher';

const queue = { queueUrl: 'http://127.0.0.1:9/1/orders', timeoutMs: 5000 };
const messageOf = (bytes) => ({ entry: { MessageBody: 'x' }, bytes });

let clock, request, batcher;
beforeEach(async () => {
  clock = new ManualClock();
  request = jest.spyOn(SQSClient.prototype, 'send').mockReturnValue(new Promise(() => undefined));
  const { signal } = new AbortController();
  batcher = new SqsBatcher(
    new SqsApi({ SQSClient, SendMessageBatchCommand }),
    queue,
    clock,
    signal,
    jest.fn(),
  );
});
afterEach(() => jest.restoreAllMocks());

async function send(sizes, whyNotNow = () => undefined) {
  const outcomes = Promise.all(sizes.map((bytes) => batcher.send(messageOf(bytes), whyNotNow)));
  await clock.advance(10);
  return { outcomes, batches: request.mock.calls.map(([{ input }]) => input.Entries.length) };
}

it.each([
  ['ten to a request', Array(23).fill(1), [10, 10, 3]],
  ['by their bytes, and all requests at once', Array(5).fill(100_000), [2, 2, 1]],
])('sends messages %s', async (_, sizes, expected) => {
  expect((await send(sizes)).batches).toEqual(expected);
});

it('gives each message of a batch that failed in part its own outcome', async () => {
  request.mockResolvedValue({
    Successful: [{ Id: '1', MessageId: 'm' }],
    Failed: [
      { Id: '0', Code: 'InvalidMessageContents', SenderFault: true },
      { Id: '2', Code: 'RequestThrottled', SenderFault: true },
    ],
  });
  const { outcomes } = await send([1, 1, 1, 1]);
  expect((await outcomes).map(({ result }) => [result.statusCode, result.error])).toEqual([
    [400, 'SQS refused the message (InvalidMessageContents)'],
    [null, null],
    [429, 'SQS refused the message (RequestThrottled)'],
    [500, 'SQS refused the message (no result for the message)'],
  ]);
});

it.each([
  [{ name: 'ExpiredTokenException' }, 'NotTried'],
  [{ code: 'EAI_AGAIN' }, 'NotTried'],
  [{ code: 'ECONNREFUSED' }, 'Tried'],
])('counts the error %j as %s', async (fields, type) => {
  request.mockRejectedValue(Object.assign(new Error('secret'), fields));
  const [outcome] = await (await send([1])).outcomes;
  expect(outcome.type).toBe(type);
  expect(JSON.stringify(outcome)).not.toContain('secret');
});

it('fails what SQS does not answer in time', async () => {
  const { outcomes } = await send([1]);
  await clock.advance(queue.timeoutMs);
  expect(await outcomes).toMatchObject([
    { result: { error: expect.stringContaining('timed out') } },
  ]);
});

it('sends nothing that may no longer start', async () => {
  const { outcomes, batches } = await send([1], () => 'too late');
  expect([await outcomes, batches]).toEqual([[{ type: 'NotTried', reason: 'too late' }], []]);
});
