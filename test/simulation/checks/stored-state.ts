import { entryOn, indexEntriesOf, type IndexEntry, type IndexName } from '@tocsin/domain';
import { ClusterFormat, NEWEST_FORMAT, rowCodec } from '@tocsin/formats';
import { type Checkpoint, PartitionStore } from '@tocsin/store';
import type { Cluster } from '../world/cluster';
import type { World } from '../world/world';
import { Ledger } from './ledger';

const INDEXES: readonly IndexName[] = [
  'due',
  'expiry',
  'leased',
  'ended',
  'dead',
  'writers',
  'jobs',
  'asleep',
  'global',
];
const EVERYTHING = { count: Infinity, bytes: Infinity };

/** Compares each sample of an owner's or a standby's store with the journal up to its checkpoint. */
export async function replayPastStores(cluster: Cluster, partition: number): Promise<Ledger> {
  const { broker, samples, world } = cluster;
  const saved = [];
  for (const sample of samples) {
    const store = new PartitionStore(sample.store, partition, new ClusterFormat(NEWEST_FORMAT));
    const checkpoint = await store.checkpoint();
    if (checkpoint && !checkpoint.restoring) saved.push({ ...sample, store, checkpoint });
  }
  saved.sort((one, other) => one.checkpoint.offset - other.checkpoint.offset);

  const ledger = new Ledger(broker.partition(world.topics.journal(partition)).records, world);
  for (const { machine, store, checkpoint } of saved) {
    world.count('store compared');
    const difference = await differenceOf(
      world,
      store,
      checkpoint,
      ledger.readTo(checkpoint.offset),
    );
    if (difference === undefined) continue;
    const where = `${machine}'s store at journal[${partition}]@${checkpoint.offset}`;
    world.violate('diverged state', `${where} is wrong about ${difference}`);
  }
  return ledger.readTo();
}

async function differenceOf(
  world: World,
  store: PartitionStore,
  { inbox, liveBytes }: Checkpoint,
  ledger: Ledger,
): Promise<string | undefined> {
  const { rows: stored } = await store.rowsAfter('', EVERYTHING);
  for (const { key, value } of stored) {
    const row = ledger.rows.get(key);
    if (!row || !rowCodec.encode(row, rowCodec.versionOf(value)).equals(value)) return key;
  }
  const formats = new Set(stored.map(({ value }) => rowCodec.versionOf(value)));
  if (formats.size > 1) world.count('store with rows of both formats');
  if (stored.length !== ledger.rows.size) return 'the number of rows';
  if (stored.reduce((sum, { value }) => sum + value.length, 0) !== liveBytes) return 'its size';
  if (inbox.offset !== ledger.inbox.offset || inbox.index !== ledger.inbox.index) {
    return 'the inbox position';
  }

  const lists = [...INDEXES.map((index) => entryOn(index)), ...ledger.lists.values()];
  const indexed = await Promise.all(
    lists.map((start) => store.scanIndex(start, Infinity, Infinity)),
  );
  const expected = [...ledger.rows].flatMap(([key, row]) => indexEntriesOf(row, key));
  return textOf(indexed.flat()) === textOf(expected) ? undefined : 'the indexes';
}

function textOf(entries: readonly IndexEntry[]): string {
  return entries
    .map(({ index, at, key, lane, priority }) => `${index} ${at} ${key} ${lane} ${priority}`)
    .sort()
    .join();
}
