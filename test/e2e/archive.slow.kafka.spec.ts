import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { testBrokers, uniquePrefix } from '../kafka';
import { kafkaAt } from './support/back-ends';
import { idsOf } from './support/caller';
import { JournalView } from './support/journal';
import { ObjectStore } from './support/object-store';
import { describeWith } from './support/programs';
import { answering, sharedSite } from './support/site';
import { until } from './support/until';

const site = sharedSite();
const OFTEN = ['--archive-interval', '100ms', '--log-level', 'debug'];
const ARCHIVED = / Trigger(Registered|Fired|Delivered|Retried|DeadLettered|Cancelled)$/;
const RELEASED_COLUMNS = [
  ...['event_id', 'type', 'decided_at', 'caller', 'trigger_id', 'key', 'fire_at', 'destination'],
  ...['started_at', 'duration_ms', 'status_code', 'error', 'details', 'payload'],
  ...['journal_partition', 'journal_offset', 'event_index'],
];
let root;
let duck;
beforeAll(async () => {
  root = await mkdtemp(join(tmpdir(), 'tocsin-archive-'));
  duck = await DuckDBInstance.create();
});
afterAll(() => rm(root, { recursive: true, force: true }));

async function select(columns, directory, rest = '') {
  const files = `read_parquet('${directory}/**/*.parquet')`;
  const connection = await duck.connect();
  try {
    return (await connection.runAndReadAll(`SELECT ${columns} FROM ${files} ${rest}`)).getRows();
  } catch (error) {
    if (/No files found/.test(error.message)) return [];
    throw error;
  } finally {
    connection.closeSync();
  }
}

/** Runs a mixed load while the archiving process is killed twice, each time just after a file. */
async function expectTheJournalArchived(env, readableDirectory) {
  const prefix = uniquePrefix();
  const flags = kafkaAt(testBrokers(), prefix);
  const [{ api }, { tocsin: archiver }, good, bad] = await Promise.all([
    site.dev([...flags, '--roles', 'api,processor,dispatcher']),
    site.dev([...flags, '--roles', 'audit', ...OFTEN], { env }),
    site.receiver(),
    site.receiver(answering(500)),
  ]);
  const retry = { maxAttempts: 2, backoffSeconds: [0.05] };
  for (const isLast of [false, false, true]) {
    const spread = Array.from({ length: 200 }, (_, index) => ({
      callbackUrl: index % 100 === 0 ? bad.url : good.url,
      delaySeconds: index / 200,
      payload: 'kept out',
      retry,
    }));
    const ids = idsOf(await api.addAll(spread));
    await archiver.logged('Archived');
    if (!isLast) await archiver.stop('SIGKILL').then(() => archiver.start());
    await Promise.all(ids.map((triggerId) => api.ended(triggerId)));
  }

  const journal = new JournalView(prefix);
  const held = (await journal.events()).filter((event) => ARCHIVED.test(event));
  await journal.close();
  const rows = await until(
    async () =>
      select('journal_partition, journal_offset, event_index, type', await readableDirectory()),
    (found) => found.length >= held.length,
  );
  expect(held.length).toBeGreaterThan(1800);
  expect(rows.map((row) => row.join(' ')).sort()).toEqual(held.sort());
  const leaks = `WHERE payload IS NOT NULL OR details LIKE '%kept out%'`;
  expect(await select('event_id', await readableDirectory(), leaks)).toEqual([]);
}

it.concurrent('has each event of the journal once, in a directory, across crashes', async () => {
  const directory = join(root, 'plain');
  await expectTheJournalArchived({ TOCSIN_ARCHIVE: directory }, () => directory);
  const misfiled = 'WHERE CAST(decided_at AS DATE) <> day';
  expect(await select('event_id', directory, misfiled)).toEqual([]);
});

it.concurrent('keeps any payload exactly, in the columns that files have always had', async () => {
  const directory = join(root, 'payloads');
  const flags = [...OFTEN, '--archive', directory, '--archive-payloads'];
  const { api } = await site.dev([...kafkaAt(testBrokers(), uniquePrefix()), ...flags]);
  const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  // Repeats make the writer use a dictionary. The two short ones are the same when read as UTF-8.
  const binaries = [everyByte, Buffer.from([0xfe]), Buffer.from([0xff]), Buffer.alloc(0)];
  const cases = [
    [{ payload: 'é' }, Buffer.from('"é"'), null],
    [{ payloadText: 'é\0' }, Buffer.from('é\0'), 'text'],
    ...binaries.map((bytes) => [{ payloadBase64: bytes.toString('base64') }, bytes, 'binary']),
  ].flatMap((each) => Array(20).fill(each));
  const later = { callbackUrl: 'http://127.0.0.1:9/', delaySeconds: 3600 };
  const ids = idsOf(await api.addAll(cases.map(([fields]) => ({ ...later, ...fields }))));

  const rows = await until(
    () => select(`trigger_id, to_base64(payload), details::JSON->>'payloadType'`, directory),
    ({ length }) => length >= cases.length,
  );
  const expected = cases.map(([, bytes, type], at) => [ids[at], bytes.toString('base64'), type]);
  expect(rows.sort()).toEqual(expected.sort());
  // A query over old and new files together needs them to have the same columns.
  const [row] = await select('*', directory, 'LIMIT 1');
  expect(row).toHaveLength(RELEASED_COLUMNS.length + ['day'].length);
  expect(await select(RELEASED_COLUMNS.join(), directory)).toHaveLength(cases.length);
});

describeWith(['weed'], 'on an S3-compatible server', () => {
  let store;
  afterAll(() => store?.stop());

  it('has each event of the journal once, across crashes', async () => {
    store = await ObjectStore.start();
    const copies = await mkdtemp(join(root, 'bucket-'));
    await expectTheJournalArchived(store.settings, () => store.download(copies).then(() => copies));
  });
});

it.concurrent('keeps the journal for as long as the archive cannot be written', async () => {
  const prefix = uniquePrefix();
  const directory = join(root, 'blocked');
  await mkdir(directory);
  await writeFile(join(directory, 'v1'), 'a file where the archive needs a directory');
  const trimming = [
    '--history-retention',
    '0s',
    '--retention',
    '0s',
    '--snapshot-min-size',
    '1KiB',
  ];
  const [{ api, tocsin }, receiver] = await Promise.all([
    site.dev([...kafkaAt(testBrokers(), prefix), ...trimming, ...OFTEN, '--archive', directory]),
    site.receiver(),
  ]);
  await api.addAll(Array(100).fill({ callbackUrl: receiver.url, delaySeconds: 0 }));
  await Promise.all([tocsin.logged('The archive is waiting'), tocsin.logged('Snapshot taken')]);
  // Longer than the other readers take to commit, and the owner to trim.
  await api.sentinel(receiver, 4);
  const journal = new JournalView(prefix);
  expect(await journal.startOffsets()).toEqual([0, 0]);
  expect(await api.metric('tocsin_archive_waiting_seconds')).toBeGreaterThan(1);

  await rm(join(directory, 'v1'));
  await until(
    () => journal.startOffsets(),
    (offsets) => offsets.every((offset) => offset > 0),
  );
  await journal.close();
  const delivered = await until(
    () => select('trigger_id', directory, `WHERE type = 'TriggerDelivered'`),
    (rows) => rows.length >= 101,
  );
  expect(delivered).toHaveLength(101);
});
