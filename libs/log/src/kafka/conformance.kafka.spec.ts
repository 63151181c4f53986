import { testHost } from '@tocsin/system/testing';
import { testBrokers } from '../../../../test/kafka';
import { describeLogConformance } from '../testing/conformance';
import { KafkaLog } from './kafka-log';

describeLogConformance('The Kafka log', async () => {
  const settings = { brokers: testBrokers(), createTopics: true, sessionTimeoutMs: 6000 };
  const reopen = async () => new KafkaLog(settings, testHost());
  return { log: await reopen(), reopen };
});
