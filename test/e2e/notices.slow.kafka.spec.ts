import { Tocsin, verifyWebhook } from '@tocsin/client';
import { testBrokers, uniquePrefix } from '../kafka';
import { kafkaAt } from './support/back-ends';
import { KafkaUser, messageOf } from './support/kafka-user';
import { answering, sharedSite } from './support/site';
import { listed } from './support/listed';
import { until } from './support/until';

const site = sharedSite();
const user = new KafkaUser();
const prefix = uniquePrefix();
let tocsin, auditor;

beforeAll(async () => {
  const flags = kafkaAt(testBrokers(), prefix);
  [{ tocsin }, { tocsin: auditor }] = await Promise.all(
    ['api,processor,dispatcher', 'audit'].map((roles) => site.dev([...flags, '--roles', roles])),
  );
});

/** A new caller that has asked for notices. */
async function listening(id, { on, respond, settings } = {}) {
  const apiKey = await site.admin(tocsin).createCaller(id, settings);
  const client = new Tocsin({ url: tocsin.url, apiKey });
  const receiver = await site.receiver(respond);
  await client.notices.put({ callbackUrl: receiver.url, on });
  const signingSecret = await client.signingSecret();
  const notices = () => [
    ...new Map(
      receiver.arrivals.items.map((arrival) => [
        arrival.triggerId,
        verifyWebhook(arrival, { signingSecret }).payload,
      ]),
    ).values(),
  ];
  const total = (kind) => notices().reduce((sum, { counts }) => sum + counts[kind], 0);
  const toldOf = (kind, count) =>
    receiver.arrivals.find(() => total(kind) >= count, `${count} of ${kind}`, 120_000);
  return { client, receiver, notices, total, toldOf };
}

it.concurrent(
  'sums up 10,000 dead letters in a few notices, through a crash of the audit role, and tells nobody else',
  async () => {
    const [shop, bank] = await Promise.all([listening('shop'), listening('bank')]);
    const gone = await site.receiver(answering(410));
    const fail = ({ client }, count) =>
      client.triggers.addMany(
        Array(count).fill({
          callbackUrl: `${gone.url}/hunter2?hunter2`,
          headers: { 'X-Token': 'hunter2' },
          payload: 'hunter2',
          delaySeconds: 0,
        }),
      );

    await fail(shop, 5000);
    await auditor.logged('A trigger was dead-lettered');
    const lines = auditor.log.items.slice();
    await auditor.stop('SIGKILL');
    await Promise.all([fail(shop, 5000), auditor.start()]);
    await shop.toldOf('deadLettered', 10_000);
    // By the time that this one is told, any repeat would have been too.
    await fail(bank, 1);
    await bank.toldOf('deadLettered', 1);
    await until(
      () => listed(shop.client.triggers.list({ queue: 'tocsin.notices', status: 'pending' })),
      ({ length }) => length === 0,
    );

    expect([shop.total('deadLettered'), bank.total('deadLettered')]).toEqual([10_000, 1]);
    expect(shop.notices().length).toBeLessThanOrEqual(5);
    expect(shop.notices()[0]).toMatchObject({
      caller: 'shop',
      examples: [{ kind: 'deadLettered', destination: gone.url }],
    });
    expect(lines).toContainEqual(
      expect.objectContaining({ caller: 'shop', destination: gone.url, attempts: 1 }),
    );
    expect(JSON.stringify([shop.notices(), lines, auditor.log.items])).not.toContain('hunter2');
  },
);

it.concurrent('tells of an expiry, an open breaker, and records that were refused', async () => {
  const mail = await listening('mail', { settings: { kafkaIntake: true } });
  const down = await site.receiver(answering(503, { 'retry-after': '60' }));
  await mail.client.triggers.add({
    callbackUrl: down.url,
    delaySeconds: 0,
    expiresAfterSeconds: 20,
  });
  const request = {
    type: 'register',
    caller: 'mail',
    key: 'a',
    callbackUrl: down.url,
    delaySeconds: 3600,
  };
  await user.send(
    `${prefix}requests`,
    [request, request, { ...request, delaySeconds: 'soon' }].map((each) => messageOf(each)),
  );

  await Promise.all([
    mail.toldOf('expired', 1),
    mail.toldOf('breakerOpened', 1),
    mail.toldOf('rejected', 2),
  ]);
  expect(['expired', 'breakerOpened', 'rejected', 'deadLettered'].map(mail.total)).toEqual([
    1, 1, 2, 0,
  ]);
});

it.concurrent(
  "makes no notice of a notice's own failure, or of a kind that was not asked for",
  async () => {
    const deaf = await listening('deaf', { on: ['deadLettered'], respond: answering(410) });
    const fail = () =>
      deaf.client.triggers.add({
        callbackUrl: 'http://127.0.0.1:9/',
        delaySeconds: 0,
        retry: { maxAttempts: 1 },
      });
    await fail();
    await deaf.toldOf('deadLettered', 1);
    await until(
      () => listed(deaf.client.deadLetters.list({ queue: 'tocsin.notices' })).catch(() => []),
      ({ length }) => length === 1,
    );
    await deaf.client.triggers.add({
      callbackUrl: deaf.receiver.url,
      fireAt: new Date(Date.now() - 60_000),
      expiresAfterSeconds: 1,
    });
    await fail();
    await deaf.toldOf('deadLettered', 2);
    expect(deaf.notices().map(({ counts }) => counts)).toEqual(
      Array(2).fill({ deadLettered: 1, expired: 0, rejected: 0, breakerOpened: 0 }),
    );
  },
);
