import { byKey, partitionOfRef } from '@tocsin/domain';
import { testBrokers, uniquePrefix } from '../kafka';
import { kafkaAt } from './support/back-ends';
import { KafkaUser, messageOf } from './support/kafka-user';
import { PARTITIONS, sharedSite } from './support/site';
import { until } from './support/until';

const [RECORDS, PER_SEND] = process.env.TOCSIN_TEST_SOAK === 'true' ? [100_000, 1000] : [1800, 100];
const LIMIT_MS = 600_000;

const site = sharedSite();
const user = new KafkaUser();
const prefix = uniquePrefix();
const [requests, group] = [`${prefix}requests`, `${prefix}intake`];
const register = { type: 'register', caller: 'dev', delaySeconds: 0, queue: 'held' };
let tocsin, api;

beforeAll(async () => ({ tocsin, api } = await site.dev(kafkaAt(testBrokers(), prefix))));

/** Nothing is in flight when the process ends, so that no delivery has a reason to repeat. */
const pause = (paused) => api.call('PUT', '/v1/queues/held', { paused });

it('takes a register on a partition that its key does not hash to once, and a cancel after it', async () => {
  const receiver = await site.receiver();
  const elsewhere = (request) =>
    messageOf(request, (partitionOfRef('dev', byKey(request.key), PARTITIONS) + 1) % PARTITIONS);
  const pending = (key) => elsewhere({ ...register, key, callbackUrl: `${receiver.url}/${key}` });
  await pause(true);
  await user.send(requests, [
    pending('kept'),
    pending('dropped'),
    elsewhere({ type: 'cancel', caller: 'dev', key: 'dropped' }),
    messageOf({ ...register, callbackUrl: `${receiver.url}/keyless` }),
  ]);
  await user.drained(group, requests);

  expect(await tocsin.stop('SIGTERM')).toBe(0);
  // The worst restart reads everything again. A reset is refused while a member is in the group.
  await user.admin.resetOffsets({ groupId: group, topic: requests, earliest: true });
  await tocsin.start();
  await user.drained(group, requests);
  await tocsin.serving(PARTITIONS);
  await pause(false);
  await api.sentinel(receiver);

  const paths = receiver.arrivals.items.map(({ path }) => path);
  expect(paths.sort()).toEqual(['/kept', '/keyless', '/sentinel']);
});

it(
  'makes exactly one trigger of each record without a key, with the intake killed twice',
  async () => {
    const receiver = await site.receiver();
    const request = { ...register, callbackUrl: receiver.url, bodyFormat: 'raw' };
    let sent = 0;
    const sendUpTo = async (count) => {
      for (; sent < count; sent += PER_SEND) {
        const messages = Array.from({ length: PER_SEND }, (_, index) => ({
          value: JSON.stringify({ ...request, payload: sent + index }),
        }));
        await user.send(requests, messages);
      }
    };
    const killPast = async (position) => {
      await until(
        () => user.committed(group, requests),
        (committed) => committed > position,
      );
      await tocsin.stop('SIGKILL');
    };

    await pause(true);
    for (const share of [1 / 3, 2 / 3]) {
      await Promise.all([sendUpTo(share * RECORDS), killPast((share - 1 / 4) * RECORDS)]);
      await tocsin.start();
    }
    await sendUpTo(RECORDS);
    await pause(false);

    const payloads = new Set();
    const isLast = ({ body }) => payloads.add(String(body)).size === RECORDS;
    await receiver.arrivals.find(isLast, 'every record', LIMIT_MS);
    await user.drained(group, requests);
    await api.sentinel(await site.receiver());
    expect(new Set(receiver.arrivals.items.map(({ triggerId }) => triggerId)).size).toBe(RECORDS);
  },
  LIMIT_MS,
);
