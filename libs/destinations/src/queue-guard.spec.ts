import { refusalOfQueueUrl } from './queue-guard';

const SQS = 'https://sqs.eu-west-1.amazonaws.com';

it.each([
  [[`${SQS}/1`], 'public', `${SQS}/1/orders`, undefined],
  [[`${SQS}/1`], 'public', `${SQS}/12/orders`, 'allowedQueueUrls'],
  [[], 'private', `${SQS}/1/orders`, 'allowedQueueUrls'],
  [['*'], 'public', `${SQS}/1/orders`, undefined],
  [['*'], 'public', 'https://sqs.cn-north-1.amazonaws.com.cn/1/orders', undefined],
  [['*'], 'public', 'http://sqs.eu-west-1.amazonaws.com/1/orders', 'allowedQueueUrls'],
  [['*'], 'public', 'https://sqs.s3.amazonaws.com/1/orders', 'allowedQueueUrls'],
  [['*'], 'private', 'https://queues.shop.example/1/orders', 'allowedQueueUrls'],
  [['*'], 'public', 'http://127.0.0.1:9324/1/orders', 'allowedQueueUrls'],
  [['*'], 'loopback', 'http://127.0.0.1:9324/1/orders', undefined],
  [['http://169.254.0.7'], 'private', 'http://169.254.0.7/1/orders', 'linkLocal'],
])('with %j and a %s reach, judges %s', (allowedQueueUrls, reach, url, rule) => {
  expect(refusalOfQueueUrl(url, { allowedQueueUrls, reach })?.rule).toBe(rule);
});
