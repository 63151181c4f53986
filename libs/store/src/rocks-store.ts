import { mkdir, rm } from 'node:fs/promises';
import { type Logger, messageOf, OperatorError } from '@tocsin/system';
import RocksDB from 'rocksdb-native';
import {
  assertWritable,
  type Entry,
  type KeyRange,
  type KeyValueStore,
  type ScanLimit,
  StoreDamagedError,
  type Write,
} from './key-value-store';

const OPTIONS = {
  writeBufferSize: 32 * 1024 * 1024,
  maxWriteBufferNumber: 3,
  maxBackgroundJobs: 2,
  maxOpenFiles: 512,
};

/** Entries fetched in one trip to the native side. */
const SCAN_STRIDE = 256;
const NO_BYTES = Buffer.alloc(0);

/**
 * The binding gives RocksDB no bounds, so a scan steps over every deleted key between its range and
 * the next key that is there, and a flood leaves millions. A stopper is a key that is put just
 * outside a range for the length of a scan. It ends in this byte, which no other key has.
 */
const STOPPER_END = 0;
const stopperAfter = (key: string): string => key + String.fromCharCode(STOPPER_END);

/** The last of these is how RocksDB puts it when CURRENT is missing. */
const DAMAGE =
  /corrupt|checksum|no such file|bad table|sst file|manifest|current file|existing log file/i;
const DISK_FULL = /no space left|quota exceeded|file too large/i;
const LOCKED = /\block\b/i;

export class RocksStore implements KeyValueStore {
  /** The stoppers of finished scans. The next scan deletes them in the write that adds its own. */
  private readonly spentStoppers: string[] = [];

  private constructor(
    private readonly directory: string,
    private database: RocksDB,
  ) {}

  /** A directory that is too damaged to open is emptied, since the log can fill it again. */
  static async open(directory: string, logger: Logger): Promise<RocksStore> {
    try {
      return new RocksStore(directory, await openDatabase(directory));
    } catch (error) {
      if (!(error instanceof StoreDamagedError)) throw error;
      logger.warn({ directory, error }, 'The local state is damaged; rebuilding it from the log');
      await rm(directory, { recursive: true, force: true });
      return new RocksStore(directory, await openDatabase(directory));
    }
  }

  /** For a store that may be the last copy: damage is an error, and nothing is emptied. */
  static async openExisting(directory: string): Promise<RocksStore> {
    return new RocksStore(directory, await openDatabase(directory));
  }

  get(keys: readonly string[]): Promise<(Buffer | undefined)[]> {
    return explaining(this.directory, async () => {
      if (keys.length === 0) return [];
      const batch = this.database.read({ capacity: keys.length, autoDestroy: true });
      const values = keys.map((key) => batch.get(key));
      batch.tryFlush();
      return (await Promise.all(values)).map((value) => value ?? undefined);
    });
  }

  write(writes: readonly Write[]): Promise<void> {
    assertWritable(writes);
    return this.writeBatch(writes);
  }

  async scan({ after, before }: KeyRange, limit: ScanLimit): Promise<Entry[]> {
    const stoppers = (limit.fromEnd ? [after, before] : [before]).map(stopperAfter);
    await this.writeBatch([
      ...this.spentStoppers.splice(0).map((key) => ({ key, value: undefined })),
      ...stoppers.map((key) => ({ key, value: NO_BYTES })),
    ]);
    const range = { gt: stopperAfter(after), lt: before };
    const entries = await explaining(this.directory, () => this.entriesIn(range, limit));
    this.spentStoppers.push(...stoppers);
    return entries;
  }

  clear({ after, before }: KeyRange): Promise<void> {
    return explaining(this.directory, () => {
      const batch = this.database.write({ capacity: 1, autoDestroy: true });
      batch.tryDeleteRange(`${after}\0`, before);
      return batch.flush();
    });
  }

  async reset(): Promise<void> {
    await this.close();
    await rm(this.directory, { recursive: true, force: true });
    this.database = await openDatabase(this.directory);
  }

  /** A failure to close loses at most the newest writes, which the log still has. */
  async close(): Promise<void> {
    await this.database.close({ force: true }).catch(() => undefined);
  }

  private writeBatch(writes: readonly Write[]): Promise<void> {
    return explaining(this.directory, () => {
      const batch = this.database.write({ capacity: writes.length, autoDestroy: true });
      for (const { key, value } of writes) {
        if (value) batch.tryPut(key, value);
        else batch.tryDelete(key);
      }
      return batch.flush();
    });
  }

  /** Other scans' stoppers count against the binding's limit, so it may take several iterators. */
  private async entriesIn(range: RocksDB.Range, limit: ScanLimit): Promise<Entry[]> {
    const { count, fromEnd: reverse } = limit;
    const entries: Entry[] = [];
    let bytes = 0;
    for (let rest = range; entries.length < count;) {
      let left = count - entries.length;
      const options = { limit: left, reverse, capacity: SCAN_STRIDE };
      for await (const { key, value } of this.database.iterator(rest, options)) {
        if (--left === 0) rest = reverse ? { ...rest, lt: key } : { ...rest, gt: key };
        if (key[key.length - 1] === STOPPER_END) continue;
        entries.push({ key: key.toString(), value });
        bytes += value.length;
        if (bytes >= limit.bytes) return entries;
      }
      if (left > 0) break;
    }
    return entries;
  }
}

function openDatabase(directory: string): Promise<RocksDB> {
  return explaining(directory, async () => {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    const database = new RocksDB(directory, OPTIONS);
    await database.ready();
    return database;
  });
}

/** RocksDB's errors have no codes, so their messages decide which error is thrown. */
async function explaining<T>(directory: string, call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    const reason = messageOf(cause);
    const words = reason.replaceAll(directory, '');
    if (DISK_FULL.test(words)) {
      throw new OperatorError(
        `The disk under ${directory} is full (${reason}). Nothing is lost: make room and start again.`,
      );
    }
    if (LOCKED.test(words)) {
      throw new OperatorError(
        `Another process is using ${directory}. Give each process a --data-dir of its own.`,
      );
    }
    if (DAMAGE.test(words)) throw new StoreDamagedError(reason, { cause });
    throw new OperatorError(`Cannot use the local state in ${directory}: ${reason}`, { cause });
  }
}
