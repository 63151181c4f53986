import { mkdir, rm } from 'node:fs/promises';
import { type Logger, messageOf, OperatorError } from '@tocsin/system';
import RocksDB from 'rocksdb-native';
import {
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

/** The last of these is how RocksDB puts it when CURRENT is missing. */
const DAMAGE =
  /corrupt|checksum|no such file|bad table|sst file|manifest|current file|existing log file/i;
const DISK_FULL = /no space left|quota exceeded|file too large/i;
const LOCKED = /\block\b/i;

export class RocksStore implements KeyValueStore {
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
    return explaining(this.directory, () => {
      const batch = this.database.write({ capacity: writes.length, autoDestroy: true });
      for (const { key, value } of writes) {
        if (value) batch.tryPut(key, value);
        else batch.tryDelete(key);
      }
      return batch.flush();
    });
  }

  scan({ after, before }: KeyRange, limit: ScanLimit): Promise<Entry[]> {
    return explaining(this.directory, async () => {
      const entries: Entry[] = [];
      let bytes = 0;
      const range = { gt: after, lt: before, limit: limit.count, reverse: limit.fromEnd };
      for await (const { key, value } of this.database.iterator(range, { capacity: SCAN_STRIDE })) {
        entries.push({ key: key.toString(), value: value ?? NO_BYTES });
        bytes += value?.length ?? 0;
        if (bytes >= limit.bytes) break;
      }
      return entries;
    });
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
}

function openDatabase(directory: string): Promise<RocksDB> {
  return explaining(directory, async () => {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    const database = new RocksDB(directory, OPTIONS);
    await database.ready();
    return database;
  });
}

/** RocksDB reports its faults only in words, so the words decide what is to be done. */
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
