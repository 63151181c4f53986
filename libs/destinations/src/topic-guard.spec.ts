import { DEFAULT_CALLER_SETTINGS } from '@tocsin/domain';
import { refusalOfTopic } from './topic-guard';

const isOurs = (topic) => topic.startsWith('tocsin.') || topic === 'shop.in';

it.each([
  [[], 'orders', 'allowedTopics'],
  [['orders'], 'orders', undefined],
  [['orders'], 'Orders', 'allowedTopics'],
  [['orders'], 'orders.eu', 'allowedTopics'],
  [['a', 'orders.*'], 'orders.eu', undefined],
  [['orders.*'], 'orders', 'allowedTopics'],
  [['orders.*'], 'orders_eu', 'allowedTopics'],
  [['*'], '_private', undefined],
  [['*'], 'tocsin.requests', 'reservedTopics'],
  [['shop.in'], 'shop.in', 'reservedTopics'],
  [['bank.*'], 'shop.in', 'allowedTopics'],
  [['*'], '__consumer_offsets', 'reservedTopics'],
  [['_schemas'], '_schemas', 'reservedTopics'],
  [['*'], '_confluent-metrics', 'reservedTopics'],
])('with %j, %s is refused by %s', (allowedTopics, topic, rule) => {
  const settings = { ...DEFAULT_CALLER_SETTINGS, allowedTopics };
  expect(refusalOfTopic(topic, settings, isOurs)?.rule).toBe(rule);
});
