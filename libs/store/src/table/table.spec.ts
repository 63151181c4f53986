import fc from 'fast-check';
import { hexTime } from '../codecs';
import { StoreDamagedError } from '../key-value-store';
import { MemoryStore } from '../testing';
import { isDirectoryKey } from './directories';
import { Table } from './table';

const START = Date.UTC(2027, 0, 1);
const END = hexTime(START + 10_000);
const FILINGS = [
  { name: 'a', lists: ['0d', '0qa'], note: 'a' },
  { name: 'b', lists: ['0d', '0qb'], note: 'b' },
  undefined,
];

/** Ids come from three different seconds, as far as a directory can tell. */
const idOf = (number) => `trg_01mg0fc${number % 3}${String(number).padStart(18, '0')}`;
const positionOf = ({ at, id }) => hexTime(at) + id;

/** A table, and a map that it must agree with. */
class Pair {
  store = new MemoryStore();
  table = new Table(this.store, '0');
  rows = new Map();

  async write(rows, mayUseBlocks = true) {
    const changes = rows.map((row) => ({
      ...row,
      before: this.rows.get(row.id),
      block: undefined,
    }));
    await this.table.commit(changes, [], mayUseBlocks);
    for (const change of changes) {
      if (change.value) this.rows.set(change.id, change);
      else this.rows.delete(change.id);
    }
  }

  listed(list) {
    return [...this.rows.values()]
      .filter(({ filing }) => filing?.lists.includes(list))
      .map(({ at, id, filing }) => ({ at, id, note: filing.note }))
      .sort((a, b) => (positionOf(a) < positionOf(b) ? -1 : 1));
  }

  scanAll(list) {
    return this.table.scan({ list, after: hexTime(0), before: END, count: Infinity });
  }
}

function rowsOf({ first, count, at = 0, gapMs = 0, filing = 0, bytes = 20, isRemoval = false }) {
  return Array.from({ length: count }, (_, index) => ({
    id: idOf(first + index),
    at: START + at + ((index * gapMs) % 1000),
    filing: isRemoval ? undefined : FILINGS[filing],
    value: isRemoval ? undefined : Buffer.alloc(bytes, `row ${first + index} at ${at}`),
  }));
}

const run = fc.record({
  first: fc.nat(400),
  count: fc.integer({ min: 1, max: 300 }),
  at: fc.nat(600),
  gapMs: fc.constantFrom(0, 0, 1, 7, 251),
  filing: fc.nat(2),
  bytes: fc.constantFrom(20, 20, 20, 1500, 5000),
  isRemoval: fc.constantFrom(false, false, false, true),
});
/** At a row, or just before the time of one, or at an end of the list. */
const bound = fc.option(fc.record({ place: fc.nat(), isExact: fc.boolean() }));
const query = fc.record({
  list: fc.constantFrom('0d', '0qa', '0qb'),
  from: bound,
  to: bound,
  count: fc.constantFrom(1, 3, 50, 200, Infinity),
  fromEnd: fc.boolean(),
  willLoad: fc.boolean(),
});
const step = fc.record({
  run,
  mayUseBlocks: fc.constantFrom(true, true, true, false),
  isReopened: fc.boolean(),
  queries: fc.array(query, { minLength: 1, maxLength: 4 }),
});

async function expectScan(pair, { from, to, ...rest }) {
  const all = pair.listed(rest.list);
  const textOf = (edge) => {
    const entry = edge && all[edge.place % all.length];
    return entry && (edge.isExact ? positionOf(entry) : hexTime(entry.at));
  };
  const [after, before] = [textOf(from) ?? hexTime(0), textOf(to) ?? END].sort();
  const within = all.filter((entry) => positionOf(entry) > after && positionOf(entry) < before);
  const expected = (rest.fromEnd ? within.reverse() : within).slice(0, rest.count);
  expect(JSON.stringify(await pair.table.scan({ ...rest, after, before }))).toBe(
    JSON.stringify(expected),
  );
}

async function pagesAfter(pair, id, count) {
  const { rows, isCut } = await pair.table.rowsBetween(id, '\x7f', { count, bytes: Infinity });
  return isCut ? [rows, ...(await pagesAfter(pair, rows.at(-1).key, count))] : [rows];
}

async function expectRows(pair) {
  const ids = Array.from({ length: 700 }, (_, number) => idOf(number)).sort();
  const textOf = (row) => row && `${row.block} ${row.value}`;
  expect((await pair.table.load(ids)).map(textOf)).toEqual(
    ids.map((id) => textOf(pair.rows.get(id))),
  );
  const following = ids.slice(101).filter((id) => pair.rows.has(id));
  const pages = await pagesAfter(pair, ids[100], 60);
  expect(pages.flat().map(({ key, value }) => key + value)).toEqual(
    following.map((id) => id + pair.rows.get(id).value),
  );
}

it('gives the rows and lists that a map would, and leaves nothing of removed rows', async () => {
  let blockCount = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 8 }), async (steps) => {
      const pair = new Pair();
      for (const { run, mayUseBlocks, isReopened, queries } of steps) {
        await pair.write(rowsOf(run), mayUseBlocks);
        if (isReopened) pair.table = new Table(pair.store, '0');
        for (const each of queries) await expectScan(pair, each);
      }
      await expectRows(pair);
      blockCount += new Set([...pair.rows.values()].flatMap(({ block }) => block ?? [])).size;
      await pair.write(rowsOf({ first: 0, count: 700, isRemoval: true }));
      const countOfBlocks = '0b';
      expect([...pair.store.values.keys()].filter((key) => key !== countOfBlocks)).toEqual([]);
    }),
    { seed: 16, numRuns: 150 },
  );
  expect(blockCount).toBeGreaterThan(300);
});

it('needs about one key for each row of a burst, and three without blocks', async () => {
  const keysPerRow = async (mayUseBlocks) => {
    const pair = new Pair();
    await pair.write(rowsOf({ first: 0, count: 600 }), mayUseBlocks);
    return pair.store.values.size / 600;
  };
  expect(await keysPerRow(true)).toBeLessThan(1.05);
  expect(await keysPerRow(false)).toBe(3);
});

it('stores rows on their own once their directory is full', async () => {
  const pair = new Pair();
  for (let first = 0; first < 5 * 130; first += 5) {
    await pair.write(rowsOf({ first, count: 5, gapMs: 3 }));
  }
  expect([...pair.rows.values()].filter(({ block }) => block === undefined)).toHaveLength(10);
  expect(await pair.scanAll('0d')).toEqual(pair.listed('0d'));
});

it('cuts a page short sooner than read a block for each of its rows', async () => {
  const pair = new Pair();
  for (let offset = 0; offset < 40; offset++) {
    const rows = rowsOf({ first: 0, count: 10, at: offset });
    await pair.write(rows.map((row, index) => ({ ...row, id: idOf(3 * (40 * index + offset)) })));
  }
  const pages = await pagesAfter(pair, '', 80);
  expect(pages.map(({ length }) => length)).toEqual(Array(40).fill(10));
});

it('keeps no more blocks in memory than fit, however many a scan reads', async () => {
  const pair = new Pair();
  await pair.write(rowsOf({ first: 0, count: 3000, bytes: 1500 }));
  pair.table = new Table(pair.store, '0');
  const query = { list: '0d', after: hexTime(0), before: END, count: 3000, willLoad: true };
  await pair.table.scan(query);
  const reads = jest.spyOn(pair.store, 'get');
  await pair.table.scan({ ...query, count: 1 });
  expect(reads.mock.calls.flat(2)).toContain(`0b${pair.rows.get(idOf(0)).block}`);
});

it('lists blocks again whose directory was lost', async () => {
  const pair = new Pair();
  await pair.write(rowsOf({ first: 0, count: 100, gapMs: 1 }));
  const names = new Set([...pair.rows.values()].map(({ block }) => block));
  expect(await pair.table.restoreBlocks(names)).toEqual(new Set());

  for (const key of pair.store.values.keys()) {
    if (isDirectoryKey(key) && key.startsWith('0d')) pair.store.values.delete(key);
  }
  expect(await pair.scanAll('0d')).toEqual([]);
  expect(await pair.table.restoreBlocks(names)).toEqual(names);
  for (const list of ['0d', '0qa']) expect(await pair.scanAll(list)).toEqual(pair.listed(list));
});

it('takes a missing block for damage', async () => {
  const pair = new Pair();
  await pair.write(rowsOf({ first: 0, count: 30 }));
  pair.store.values.delete(`0b${pair.rows.get(idOf(0)).block}`);
  await expect(pair.table.load([idOf(0)])).rejects.toThrow(StoreDamagedError);
});

it('still has the rows of a commit that failed', async () => {
  const pair = new Pair();
  await pair.write(rowsOf({ first: 0, count: 30 }));
  jest.spyOn(pair.store, 'write').mockRejectedValueOnce(new Error('disk'));
  await expect(pair.write(rowsOf({ first: 0, count: 9, isRemoval: true }))).rejects.toThrow('disk');
  await expectRows(pair);
});
