// Loaded into every thread of a Tocsin of any release, with `--require`. It counts what that thread
// allocates and asks of RocksDB, and keeps the totals in a file.
const { renameSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { GCProfiler, getHeapStatistics } = require('node:v8');
const { threadId } = require('node:worker_threads');

const REPORT_EVERY_MS = 500;
const { PROBED_BIN = '', PROBE_DIRECTORY = '' } = process.env;

const RocksDB = createRequire(PROBED_BIN)('rocksdb-native');
const { iterator, ready } = RocksDB.prototype;
const databases = new Set();
let scanSteps = 0;

RocksDB.prototype.ready = function () {
  databases.add(this);
  return ready.call(this);
};
RocksDB.prototype.iterator = function (/** @type {unknown[]} */ ...parameters) {
  const stream = iterator.apply(this, parameters);
  const { push } = stream;
  stream.push = (/** @type {unknown} */ entry) => {
    if (entry) scanSteps++;
    return push.call(stream, entry);
  };
  return stream;
};

// All that was ever allocated is what is on the heap now, and what each collection took off it.
const profiler = new GCProfiler();
let collectedBytes = 0;
profiler.start();

setInterval(() => {
  for (const { beforeGC, afterGC } of profiler.stop().statistics) {
    collectedBytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  }
  profiler.start();
  let storeOperations = scanSteps;
  for (const { stats } of databases) {
    storeOperations += stats.gets + stats.puts + stats.deletes + stats.rangeDeletes;
  }
  const heapBytes = collectedBytes + getHeapStatistics().used_heap_size;
  const file = join(PROBE_DIRECTORY, String(threadId));
  writeFileSync(`${file}.new`, JSON.stringify({ heapBytes, storeOperations }));
  renameSync(`${file}.new`, `${file}.json`);
}, REPORT_EVERY_MS).unref();
