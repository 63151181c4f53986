import { cp, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { KafkaUser, messageOf } from '../e2e/support/kafka-user';
import { sharedSite } from '../e2e/support/site';
import { until } from '../e2e/support/until';
import { testBrokers, uniquePrefix } from '../kafka';
import { releasedBin } from '../support/release';
import { Workbench } from '../tools/workbench';
import fingerprints from './fingerprints.json';
import { Stock, STOCK_CALLER } from './stock';

const STATUSES = ['pending', 'delivered', 'failed', 'cancelled', 'expired'];
const EMBEDDED = ['--embedded', '--partitions', '2'];

const site = sharedSite();
const kafka = new KafkaUser();
const bench = new Workbench();
let bin;
beforeAll(async () => void (bin = await releasedBin()));
afterAll(() => bench.dispose());

const rowsOf = (exported) => exported.trimEnd().split('\n').slice(1, -1).sort();
const exportOf = (flags, by) => bench.output(['export', ...flags], '', by);

async function formatOf(tocsin) {
  const { status, text, json } = await site.admin(tocsin).call('GET', '/v1/admin/cluster');
  if (status !== 200) throw new Error(`Expected 200, but found ${status}: ${text}`);
  return json.format;
}

/** Has the release write a stock and stop, and notes how it showed that. */
async function writtenByRelease(args, alsoWrite = async () => undefined) {
  const { tocsin } = await site.prepare({ args });
  const stock = new Stock(await site.receiver());
  await (await tocsin.start([], { bin })).serving(2);
  await stock.write(tocsin.url);
  await alsoWrite(tocsin);
  const state = await stock.readState(tocsin.url);
  const history = await stock.readHistory(tocsin.url, STATUSES);
  await tocsin.stop('SIGTERM');

  const expectState = async ({ url, log }) => {
    await stock.repeat(url);
    expect(await stock.readState(url)).toMatchObject(state);
    expect(log.items.filter(({ level }) => ['warn', 'error'].includes(level))).toEqual([]);
  };
  const expectWhole = async (reader) => {
    expect(await stock.readHistory(reader.url, STATUSES)).toMatchObject(history);
    await expectState(reader);
  };
  return { tocsin, stock, expectState, expectWhole };
}

describe('what the release wrote on Kafka', () => {
  const prefix = uniquePrefix();
  const log = ['--kafka', testBrokers().join(), '--topic-prefix', prefix, '--partitions', '2'];
  const archive = join(bench.directory, 'archive');
  const archiving = ['--archive', archive, '--archive-interval', '100ms', '--archive-payloads'];
  let written;
  let exported;
  let archived;

  async function archiveFiles() {
    const names = (await readdir(archive, { recursive: true })).filter((name) =>
      name.endsWith('.parquet'),
    );
    const files = names.map(async (name) => [name, await readFile(join(archive, name), 'base64')]);
    return Object.fromEntries(await Promise.all(files));
  }

  async function queryArchive(columns, rest) {
    const connection = await (await DuckDBInstance.create()).connect();
    const query = `SELECT ${columns} FROM read_parquet('${archive}/v1/*/*.parquet') ${rest}`;
    return (await connection.runAndReadAll(query).finally(() => connection.closeSync())).getRows();
  }

  async function importedInto(file, by) {
    const { tocsin } = await site.prepare({ args: ['serve', ...EMBEDDED] });
    await bench.output(['import', '-', ...EMBEDDED, '--data-dir', tocsin.dataDir], file, by);
    await (await tocsin.start([], { bin: by })).serving(2);
    return tocsin;
  }

  beforeAll(async () => {
    written = await writtenByRelease(['serve', ...log, ...archiving], async () => {
      const request = { type: 'register', caller: STOCK_CALLER, kafka: { topic: 'orders' } };
      await kafka.send(`${prefix}requests`, [messageOf({ ...request, delaySeconds: 86_400 })]);
      await kafka.drained(`${prefix}intake`, `${prefix}requests`);
    });
    exported = await exportOf(log, bin);
    archived = await archiveFiles();
  });

  it('has every kind of row, and the fingerprints that are pinned', () => {
    const rows = rowsOf(exported).map((line) => JSON.parse(line));
    expect(new Set(rows.map(({ type }) => type))).toEqual(
      new Set(['Alias', 'Caller', 'Rejection', 'Reservation', 'Schedule', 'Trigger']),
    );
    const keys = rows.flatMap(({ registration }) => registration?.idempotency ?? []);
    const schedules = rows.filter(({ type }) => type === 'Schedule');
    const found = {
      triggers: Object.fromEntries(keys.map(({ key, fingerprint }) => [key, fingerprint])),
      schedules: Object.fromEntries(schedules.map((row) => [row.name, row.definition.fingerprint])),
    };
    expect(found).toMatchObject(fingerprints);
  });

  it('is exported as the release exports it, and the release imports that', async () => {
    const again = await exportOf(log);
    expect(rowsOf(again)).toEqual(rowsOf(exported));
    await written.expectState(await importedInto(again, bin));
  });

  it("is imported from the release's export into a new cluster", async () => {
    const tocsin = await importedInto(exported);
    expect(await formatOf(tocsin)).toBe(2);
    await written.expectState(tocsin);
    await written.stock.fireOne(tocsin.url);
  });

  it('opens from its topics alone', async () => {
    const { tocsin } = await site.prepare({ args: ['serve', ...log, ...archiving] });
    await written.expectWhole(await tocsin.start());
    await tocsin.stop('SIGTERM');
  });

  it('opens with its data directory, before and after the format is raised', async () => {
    const { tocsin, stock, expectWhole } = written;
    await expectWhole(await tocsin.start());
    expect(await formatOf(tocsin)).toBe(1);
    expect((await site.admin(tocsin).call('POST', '/v1/admin/cluster/upgrade')).status).toBe(200);
    await expectWhole(tocsin);
    await stock.fireOne(tocsin.url);
  });

  it('has an archive that goes on, and that one query reads with the new files', async () => {
    const fired = "WHERE key = 'waiting' ORDER BY journal_offset, event_index";
    const events = await until(
      () => queryArchive('type, decode(payload)', fired),
      (rows) => rows.at(-1)[0] === 'TriggerDelivered',
    );
    expect(events.map(([type]) => type)).toEqual([
      ...['TriggerRegistered', 'TriggerUpdated', 'TriggerUpdated'],
      ...['TriggerFired', 'TriggerDelivered'],
    ]);
    expect([events[0][1], events[2][1]]).toEqual(Array(2).fill('{"id": 9007199254740993}'));
    expect(await queryArchive('event_id', 'GROUP BY ALL HAVING count(*) > 1')).toEqual([]);
    expect(Object.keys(archived)).not.toEqual([]);
    expect(await archiveFiles()).toMatchObject(archived);
  });
});

describe('what the release wrote in an embedded log', () => {
  let written;
  beforeAll(async () => void (written = await writtenByRelease(['serve', ...EMBEDDED])));

  async function copyFor(command) {
    const { tocsin } = await site.prepare({ args: [command, ...EMBEDDED] });
    await cp(written.tocsin.dataDir, tocsin.dataDir, { recursive: true });
    return tocsin;
  }

  it('stays at format 1 under `serve`, so that the release can open it again', async () => {
    const tocsin = await copyFor('serve');
    await written.expectWhole(await tocsin.start());
    expect(await formatOf(tocsin)).toBe(1);
    await tocsin.stop('SIGTERM');

    await written.expectWhole(await tocsin.start([], { bin }));
    await written.stock.fireOne(tocsin.url);
  });

  it('is raised to format 2 by `dev`', async () => {
    const tocsin = await copyFor('dev');
    await written.expectWhole(await tocsin.start());
    expect(await formatOf(tocsin)).toBe(2);
    await tocsin.stop('SIGTERM');

    await expect(tocsin.start([], { bin })).rejects.toThrow('did not start');
    await written.expectWhole(await tocsin.start());
  });
});

it("lets this code's client run and backfill a schedule of the release, which keeps no key", async () => {
  const { tocsin } = await site.prepare({ args: ['dev', ...EMBEDDED] });
  await (await tocsin.start([], { bin })).serving(2);
  const { schedules } = site.client(tocsin);
  await schedules.put('yearly', { cron: '0 0 1 1 *', callbackUrl: (await site.receiver()).url });
  expect(await schedules.run('yearly')).toMatchObject({ status: 'pending' });
  const range = { from: '2020-01-01T00:00:00Z', to: '2021-01-01T00:00:00Z' };
  expect(await schedules.backfill('yearly', range)).toEqual({ runs: 2 });
});
