import { testBrokers, uniquePrefix } from '../kafka';
import { kafkaAt } from './support/back-ends';
import { KafkaUser, messageOf } from './support/kafka-user';
import { putSchedule, runFrom, schedulePath, slotOf } from './support/schedules';
import { PARTITIONS, sharedSite } from './support/site';
import { until } from './support/until';

const site = sharedSite();
const user = new KafkaUser();
const prefix = uniquePrefix();
let api, tocsin;

beforeAll(async () => {
  ({ api, tocsin } = await site.dev(kafkaAt(testBrokers(), prefix)));
  await tocsin.serving(PARTITIONS);
});

const put = async (name, fields) => (await putSchedule(api, name, { pull: true, ...fields })).json;
const patch = async (name, fields) => (await api.call('PATCH', schedulePath(name), fields)).json;
const weekdaysOf = ({ nextRuns }) => nextRuns.map((at) => new Date(at).getUTCDay()).sort();

it('plans by the dialect, and plans again when only that changes', async () => {
  const cron = '0 0 9 ? * 2-6';
  const plain = await put('weekdays', { cron });
  expect([weekdaysOf(plain), plain.dialect, plain.warnings]).toEqual([
    [2, 3, 4, 5, 6],
    undefined,
    [expect.objectContaining({ code: 'cron_may_be_quartz' })],
  ]);
  const quartz = await patch('weekdays', { dialect: 'quartz' });
  expect([weekdaysOf(quartz), quartz.dialect, quartz.warnings]).toEqual([
    [1, 2, 3, 4, 5],
    'quartz',
    undefined,
  ]);
  expect(quartz.nextRunAt).toBe(quartz.nextRuns[0]);
  expect(await patch('weekdays', { cron: 'CRON_TZ=Asia/Tokyo 0 0 9 ? * 2' })).toMatchObject({
    dialect: 'quartz',
    timezone: 'Asia/Tokyo',
  });
  expect(await patch('weekdays', { everySeconds: 3600 })).not.toHaveProperty('dialect');
});

it('fires a schedule from a record, with its dialect and years', async () => {
  const receiver = await site.receiver();
  const year = new Date().getUTCFullYear();
  const record = { type: 'schedule', caller: 'dev', callbackUrl: receiver.url };
  const rejections = await user.rejections(prefix);
  await user.send(`${prefix}requests`, [
    messageOf({
      ...record,
      name: 'ticks',
      dialect: 'quartz',
      cron: `1/2 * * ? * 1-7 ${year}-${year + 1}`,
      maxRuns: 1,
    }),
    messageOf({ ...record, name: 'pasted', cron: '0/5 * * * ? *' }),
  ]);
  expect(slotOf(await runFrom(receiver, 'ticks')) % 2000).toBe(1000);
  expect((await rejections.find(() => true)).problem).toMatchObject({
    code: 'invalid_cron',
    detail: expect.stringContaining('"aws"'),
  });
});

it('takes an interval, and previews it from a moment', async () => {
  const rate = { cron: 'rate(5 minutes)', dialect: 'aws', timezone: 'Europe/Paris' };
  expect(await put('rate', rate)).toMatchObject({ cron: null, everySeconds: 300 });
  const { json } = await api.call('POST', '/v1/cron/preview', {
    ...rate,
    after: '2027-01-01T00:01:00Z',
    count: 2,
  });
  expect(json).toEqual({ runs: ['2027-01-01T00:06:00.000Z', '2027-01-01T00:11:00.000Z'] });
  expect((await put('rate', { ...rate, cron: 'rate(9999 days)' })).code).toBe('invalid_cron');
  expect((await put('rate', { everySeconds: 300, dialect: 'aws' })).code).toBe(
    'conflicting_fields',
  );
});

it("refuses EventBridge's expression with no dialect, on every path, unless the schedule has it already", async () => {
  const cron = '0 10 * * ? *';
  const refused = { code: 'invalid_cron', detail: expect.stringContaining('"aws"') };
  const apply = async (name) =>
    (
      await api.call('POST', '/v1/apply', {
        owner: 'o',
        dryRun: true,
        callers: { dev: { schedules: { [name]: { cron, pull: true } } } },
      })
    ).json;
  const batch = await api.call('POST', '/v1/schedules/batch', {
    schedules: [{ name: 'new', cron, pull: true }],
  });
  const preview = await api.call('POST', '/v1/cron/preview', { cron });
  expect([
    await put('new', { cron }),
    await apply('new'),
    batch.json.results[0].error,
    preview.json,
  ]).toMatchObject(Array(4).fill(refused));

  const { nextRunAt, updatedAt } = await put('hourly', { cron, dialect: 'debian' });
  const warnings = [expect.objectContaining({ code: 'cron_may_be_aws' })];
  expect(await put('hourly', { cron })).toMatchObject({ nextRunAt, updatedAt, warnings });
  expect((await apply('hourly')).changes).toMatchObject([{ warnings }]);
  expect(await put('hourly', { cron: '0 11 * * ? *' })).toMatchObject(refused);

  await put('daily', { cron, dialect: 'aws' });
  expect(await put('daily', { cron })).toMatchObject(refused);
  const { json } = await until(
    () => api.call('GET', schedulePath('daily')),
    ({ status }) => status === 200,
  );
  expect(json.nextRunAt).toMatch(/T10:00:00.000Z$/);
});
