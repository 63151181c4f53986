import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { entryOn, entryOnList, LEAD_MS, tagKey } from '@tocsin/domain';
import { fired, given, LEASE_END, NOW, registered, triggerId } from '@tocsin/domain/testing';
import { ClusterFormat, NEWEST_FORMAT, rowCodec } from '@tocsin/formats';
import { silentLogger } from '@tocsin/system';
import { StoreDamagedError } from './key-value-store';
import { PartitionStore } from './partition-store';
import { RocksStore } from './rocks-store';
import { MemoryStore } from './testing';

const checkpoint = { offset: 9, liveBytes: 0 };
const due = (key, fireAt, more = {}) => ({
  key,
  row: given({ ...registered({ fireAt, ...more }), triggerId: key }).rows.get(key),
  footprint: undefined,
});
const startOf = entryOn;
const place = { lane: 'shop default https://shop.example', priority: 0 };

describe.each([
  ['RocksDB', (directory) => RocksStore.open(directory, silentLogger)],
  ['memory', () => new MemoryStore()],
])('on %s', (_, open) => {
  let directory, keyValues, store;
  beforeEach(async () => {
    directory = await mkdtemp(join(tmpdir(), 'tocsin-store-'));
    keyValues = await open(directory);
    store = new PartitionStore(keyValues, 1, new ClusterFormat(NEWEST_FORMAT));
  });
  afterEach(async () => {
    await keyValues.close();
    await rm(directory, { recursive: true });
  });
  const keysOn = async (after, beforeAt = Infinity, count = Infinity) =>
    (await store.scanIndex(after, beforeAt, count)).map(({ key }) => key);

  it('pages through an index by time and then key', async () => {
    await store.commit(
      [due('c', NOW + LEAD_MS), due('a', NOW + 2 ** 32), due('b', NOW + LEAD_MS), due('d', -5)],
      checkpoint,
    );
    expect(await keysOn(startOf('due'))).toEqual(['d', 'b', 'c', 'a']);
    expect(await keysOn(startOf('due'), NOW)).toEqual(['d']);
    expect(await store.scanIndex({ index: 'due', at: NOW, key: 'b' }, Infinity, 1)).toEqual([
      { index: 'due', at: NOW, key: 'c', ...place },
    ]);
  });

  it("lists each caller's tags apart, whatever their text", async () => {
    const tags = ['a', 'a 0', 'a\0', 'A', 'a:', '🏷', '\uffff'];
    const rows = tags.map((tag, index) => due(`t${index}`, NOW, { tags: [tag] }));
    await store.commit([...rows, due('z', NOW, { tags, caller: 'shop2' })], checkpoint);
    const lists = await Promise.all(
      tags.map((tag) => keysOn(entryOnList(tagKey('shop', tag), 0, ''))),
    );
    expect(lists).toEqual(rows.map(({ key }) => [key]));
  });

  it('lists each lane and priority apart', async () => {
    const others = [due('c', NOW, { priority: 1 }), due('d', NOW, { queue: 'default2' })];
    await store.commit([due('b', NOW), due('a', NOW + 1), ...others], checkpoint);
    expect(await keysOn({ ...startOf('lane'), ...place })).toEqual(['b', 'a']);
    expect(await keysOn({ ...startOf('lane'), ...place, priority: 1 })).toEqual(['c']);
    expect(
      (await store.scanIndex(startOf('due'), Infinity, 9)).map(({ priority }) => priority),
    ).toEqual([0, 1, 0, 0]);
  });

  it("moves a row's entry with the row, and leaves nothing of a forgotten one", async () => {
    await store.commit([due(triggerId, NOW)], checkpoint);
    const [{ footprint }] = await store.load([triggerId]);
    const update = {
      key: triggerId,
      row: given(registered(), fired()).rows.get(triggerId),
      footprint,
    };
    const liveBytes = await store.commit([update], await store.checkpoint());
    expect(liveBytes).toBe(rowCodec.encode(update.row, NEWEST_FORMAT).length);
    expect(await keysOn(startOf('due'))).toEqual([]);
    expect(await store.scanIndex(startOf('leased'), Infinity, 9)).toEqual([
      { index: 'leased', at: LEASE_END, key: triggerId, ...place },
    ]);

    expect(await store.commit([{ ...update, row: undefined }], await store.checkpoint())).toBe(0);
    const left = await keyValues.scan({ after: '0', before: '~' }, { count: 9, bytes: Infinity });
    expect(left.map(({ key }) => key)).toEqual(['001c']);
  });

  it('limits a page of rows by count and by size', async () => {
    await store.commit([due('a', NOW), due('b', NOW), due('c', NOW)], checkpoint);
    const keysAfter = async (key, limit) =>
      (await store.rowsAfter(key, limit)).rows.map((entry) => entry.key);
    expect(await keysAfter('', { count: 2, bytes: Infinity })).toEqual(['a', 'b']);
    expect(await keysAfter('a', { count: 9, bytes: 1 })).toEqual(['b']);
  });

  it('clears one partition and not its neighbours', async () => {
    const stores = [0, 1, 2, 16].map(
      (partition) => new PartitionStore(keyValues, partition, new ClusterFormat(NEWEST_FORMAT)),
    );
    for (const each of stores) await each.commit([due('a', NOW)], checkpoint);
    await store.clear();
    expect(
      await Promise.all(stores.map(async (each) => (await each.checkpoint())?.offset)),
    ).toEqual([9, undefined, 9, 9]);
    expect([await store.load(['a']), await keysOn(startOf('due'))]).toEqual([[undefined], []]);
  });

  it('takes a checkpoint in another format for none, and a row it cannot read for damage', async () => {
    await keyValues.write([
      { key: '001c', value: Buffer.from(JSON.stringify({ format: '0/x', checkpoint })) },
      { key: '001ra', value: Buffer.from('nonsense') },
    ]);
    expect(await store.checkpoint()).toBeUndefined();
    await expect(store.load(['a'])).rejects.toThrow(StoreDamagedError);
  });
});
