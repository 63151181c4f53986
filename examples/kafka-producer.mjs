// Any Kafka producer can register and cancel, by writing JSON to the requests topic.
import { Kafka, logLevel, Partitioners } from 'kafkajs';
import { receiveOne } from './receiver.mjs';

const { TOCSIN_KAFKA = '127.0.0.1:9092', TOCSIN_TOPIC_PREFIX = 'tocsin.' } = process.env;
const kafka = new Kafka({ brokers: TOCSIN_KAFKA.split(','), logLevel: logLevel.ERROR });
const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
const { callbackUrl, arrival } = await receiveOne();

// Records with one key stay in order, so a cancel cannot overtake its register.
function request(type, key, fields) {
  const value = JSON.stringify({ type, caller: 'dev', key, ...fields });
  return producer.send({ topic: `${TOCSIN_TOPIC_PREFIX}requests`, messages: [{ key, value }] });
}

await producer.connect();
await request('register', 'invoice-1', { callbackUrl, delaySeconds: 3, payload: { invoice: 1 } });
await request('cancel', 'invoice-1');
await request('register', 'invoice-2', { callbackUrl, delaySeconds: 4, payload: { invoice: 2 } });
await producer.disconnect();

const { payload } = await arrival;
console.log(`Invoice ${payload.invoice} is due for another try`);
