/** The part of the package that the store uses. It ships no types. */
declare module 'rocksdb-native' {
  interface BatchOptions {
    capacity: number;
    autoDestroy: true;
  }

  interface ReadBatch {
    get(key: string): Promise<Buffer | null>;
    tryFlush(): void;
  }

  interface WriteBatch {
    tryPut(key: string, value: Buffer): void;
    tryDelete(key: string): void;
    tryDeleteRange(start: string, end: string): void;
    flush(): Promise<void>;
  }

  class RocksDB {
    constructor(path: string, options: Record<string, unknown>);
    ready(): Promise<void>;
    close(options: { force: boolean }): Promise<void>;
    read(options: BatchOptions): ReadBatch;
    write(options: BatchOptions): WriteBatch;
    iterator(
      range: RocksDB.Range,
      options: { limit: number; reverse?: boolean; capacity: number },
    ): AsyncIterable<{ key: Buffer; value: Buffer }>;
  }

  namespace RocksDB {
    interface Range {
      gt: string | Buffer;
      lt: string | Buffer;
    }
  }

  export = RocksDB;
}
