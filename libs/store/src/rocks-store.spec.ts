import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { silentLogger } from '@tocsin/system';
import fc from 'fast-check';
import RocksDB from 'rocksdb-native';
import { RocksStore } from './rocks-store';
import { MemoryStore } from './testing';

const EVERYTHING = { after: '0', before: '~' };
const NO_LIMIT = { count: Infinity, bytes: Infinity };

describe('RocksStore', () => {
  let directory, store;
  beforeEach(async () => {
    directory = await mkdtemp(join(tmpdir(), 'tocsin-store-'));
    store = await RocksStore.open(directory, silentLogger);
  });
  afterEach(async () => {
    await store.close();
    await rm(directory, { recursive: true });
  });

  it('refuses a key that ends in NUL, which no scan would find, and writes nothing', async () => {
    const writes = ['a', 'b\0'].map((key) => ({ key, value: Buffer.from('x') }));

    expect(() => store.write(writes)).toThrow('Expected a key that does not end in NUL');
    expect(await store.get(['a'])).toEqual([undefined]);
  });

  it('scans as a sorted map does, whatever other scans are under way', async () => {
    const key = fc.stringMatching(/^[a-c]{1,3}$/);
    const value = fc.constantFrom(Buffer.from('x'), Buffer.from('long'), undefined);
    const limit = fc.record({
      count: fc.constantFrom(0, 1, 2, 5, Infinity),
      bytes: fc.constantFrom(3, Infinity),
      fromEnd: fc.boolean(),
    });
    const scans = fc.array(fc.tuple(fc.record({ after: key, before: key }), limit));
    const map = new MemoryStore();

    await fc.assert(
      fc.asyncProperty(fc.array(fc.record({ key, value })), scans, async (writes, asked) => {
        await Promise.all([store.write(writes), map.write(writes)]);
        const scanAll = (of) => Promise.all(asked.map(([range, most]) => of.scan(range, most)));
        expect(await scanAll(store)).toEqual(await scanAll(map));
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  it('keeps only the stoppers of its last scan, and shows none after a restart', async () => {
    await store.write([{ key: 'b', value: Buffer.from('x') }]);
    await store.scan({ after: 'k', before: 'm' }, NO_LIMIT);
    await store.scan({ after: 'a', before: 'c' }, { ...NO_LIMIT, fromEnd: true });
    await store.close();

    const database = new RocksDB(directory, {});
    const stored = [];
    for await (const key of database.keys({})) stored.push(key.toString());
    await database.close();
    expect(stored).toEqual(['a\0', 'b', 'c\0']);

    store = await RocksStore.open(directory, silentLogger);
    expect(await store.scan(EVERYTHING, { ...NO_LIMIT, count: 1 })).toEqual([
      { key: 'b', value: Buffer.from('x') },
    ]);
  });
});
