import { PROBLEM_KINDS } from '@tocsin/contracts';
import { kafkaClassPath, testBrokers, uniquePrefix } from '../kafka';
import { FRAGILE_PAYLOAD, withFragilePayload } from './scenarios/delivery';
import { kafkaAt } from './support/back-ends';
import { expectExamplesToWork, pageOf } from './support/examples';
import { KafkaUser } from './support/kafka-user';
import { describeWith, run } from './support/programs';
import { sharedSite } from './support/site';

const site = sharedSite();
const user = new KafkaUser();
const [prefix, theirs] = [uniquePrefix(), uniquePrefix()];
const requests = `${prefix}requests`;
const brokers = testBrokers().join();
let tocsin, api, receiver;

beforeAll(async () => {
  ({ tocsin, api } = await site.dev(kafkaAt(testBrokers(), prefix)));
  receiver = await site.receiver();
});

const drained = () => user.drained(`${prefix}intake`, requests);

/** Lines of `key|value`: one trigger to be delivered, and one to be cancelled. */
function linesFor(client) {
  const line = (request) => `${client}|${request}\n`;
  const register = (name, delaySeconds) =>
    withFragilePayload({
      type: 'register',
      caller: 'dev',
      key: `${client}-${name}`,
      callbackUrl: receiver.url,
      bodyFormat: 'raw',
      delaySeconds,
    });
  const cancel = JSON.stringify({ type: 'cancel', caller: 'dev', key: `${client}-dropped` });
  return [register('kept', 0), register('dropped', 3600), cancel].map(line).join('');
}

async function expectTakenFrom(client) {
  const kept = ({ headers }) => headers['x-trigger-key'] === `${client}-kept`;
  expect(String((await receiver.arrivals.find(kept, client)).body)).toBe(FRAGILE_PAYLOAD);
  await drained();
  const dropped = await api.decided(() => api.call('GET', `/v1/triggers/by-key/${client}-dropped`));
  expect(dropped.json).toMatchObject({ status: 'cancelled', attempts: 0 });
}

it("Kafka's Java console producer registers and cancels triggers", async () => {
  const java = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-cp', await kafkaClassPath()];
  const keys = ['parse.key=true', 'key.separator=|'].flatMap((each) => ['--reader-property', each]);
  const flags = ['--bootstrap-server', brokers, '--topic', requests, ...keys];
  await run(
    'java',
    [...java, 'org.apache.kafka.tools.ConsoleProducer', ...flags],
    linesFor('java'),
  );
  await expectTakenFrom('java');
});

describeWith(['kcat'], 'kcat', () => {
  const kcat = (args, input?) => run('kcat', ['-b', brokers, ...args], input);

  it.each(['none', 'gzip', 'snappy', 'lz4', 'zstd'])(
    'registers and cancels triggers, with %s as its codec',
    async (codec) => {
      const flags = ['-P', '-t', requests, '-K', '|', '-z', codec, '-X', 'linger.ms=200'];
      const { stderr } = await kcat([...flags, '-d', 'msg'], linesFor(codec));
      // librdkafka sends a batch as it is when it cannot compress it.
      const sentAs = codec === 'none' ? 'uncompressed' : codec;
      expect(String(stderr)).toMatch(new RegExp(`Produce MessageSet .*, ${sentAs}\\)`));
      await expectTakenFrom(codec);
    },
  );

  it("reads a Kafka target's message byte for byte, and not early", async () => {
    const topic = `${theirs}bytes`;
    await user.createTopic(topic, { 'message.timestamp.type': 'LogAppendTime' });
    const payload = `{ "id":3889108265204450030,\n\t"é":"\\u00e9🔔", "1":1.0 }`;
    const reading = kcat(['-C', '-t', topic, '-o', 'beginning', '-c', '1', '-f', '%T|%h|%s']);
    const trigger = JSON.stringify({ kafka: { topic }, delaySeconds: 1 });
    const { triggerId, fireAt } = await api.add(trigger.replace(/}$/, `,"payload":${payload}}`));

    const [appendedAt, headers, value] = (await reading).stdout.toString('latin1').split('|');
    expect(Buffer.from(value, 'latin1')).toEqual(Buffer.from(payload));
    expect(headers).toContain(`x-trigger-id=${triggerId}`);
    expect(Number(appendedAt)).toBeGreaterThanOrEqual(Date.parse(fireAt));
  });
});

describeWith(['kcat', 'curl'], 'the page on Kafka', () => {
  const page = pageOf('kafka.md');

  it('has examples that work, and print what it says', async () => {
    await Promise.all([user.createTopic(`${theirs}requests`), user.createTopic(`${theirs}due`)]);
    const withOurTopics = page
      .replaceAll('127.0.0.1:9092', brokers)
      .replace(/\btocsin\.(?=\w)/g, prefix)
      .replace(/\bshop\.(?=\w)/g, theirs);
    await expectExamplesToWork(withOurTopics, tocsin, drained);
  });

  it('names only problem codes that exist', () => {
    const table = page.slice(page.indexOf('| Code'), page.indexOf('## Kafka targets'));
    const codes = table.match(/(?<=`)[a-z]+(_[a-z]+)+(?=`)/g);
    expect(codes.filter((code) => !(code in PROBLEM_KINDS))).toEqual([]);
  });
});
