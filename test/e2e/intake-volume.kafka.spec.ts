import { testBrokers, uniquePrefix } from '../kafka';
import { kafkaAt } from './support/back-ends';
import { KafkaUser } from './support/kafka-user';
import { sharedSite } from './support/site';
import { until } from './support/until';

const RECORDS = process.env.TOCSIN_TEST_SOAK === 'true' ? 100_000 : 3000;
const PER_SEND = 1000;
const LIMIT_MS = 600_000;

const site = sharedSite();
const user = new KafkaUser();

it(
  'makes exactly one trigger of each record without a key, with the intake killed twice',
  async () => {
    const prefix = uniquePrefix();
    const flags = kafkaAt(testBrokers(), prefix);
    const [requests, group] = [`${prefix}requests`, `${prefix}intake`];
    const [intake, receiver] = await Promise.all([
      site.dev([...flags, '--roles', 'api']),
      site.receiver(),
      site.dev([...flags, '--roles', 'processor,dispatcher']),
    ]);
    const request = { type: 'register', caller: 'dev', callbackUrl: receiver.url, delaySeconds: 0 };

    let sent = 0;
    const sendUpTo = async (count) => {
      for (; sent < count; sent += PER_SEND) {
        const messages = Array.from({ length: PER_SEND }, (_, index) => ({
          value: JSON.stringify({ ...request, bodyFormat: 'raw', payload: sent + index }),
        }));
        await user.send(requests, messages);
      }
    };
    for (const third of [1, 2]) {
      const midway = ((third - 0.75) * RECORDS) / 3;
      await Promise.all([
        sendUpTo((third * RECORDS) / 3),
        until(
          () => user.committed(group, requests),
          (committed) => committed > midway,
        ).then(() => intake.tocsin.stop('SIGKILL')),
      ]);
      await intake.tocsin.start();
    }
    await sendUpTo(RECORDS);

    const payloads = new Set();
    const isLast = ({ body }) => payloads.add(String(body)).size === RECORDS;
    await receiver.arrivals.find(isLast, 'every record', LIMIT_MS);
    await user.drained(group, requests);
    await intake.api.sentinel(await site.receiver());
    expect(new Set(receiver.arrivals.items.map(({ triggerId }) => triggerId)).size).toBe(RECORDS);
  },
  LIMIT_MS,
);
