/** Where the archive's files go. A name is a relative path, with `/` between its parts. */
export interface ArchiveStore {
  /** A reader sees the old file or the whole new one. After a rejection it may be either. */
  put(name: string, contents: Uint8Array, signal: AbortSignal): Promise<void>;

  /** A small file's text, or undefined if there is no such file. */
  get(name: string, signal: AbortSignal): Promise<string | undefined>;

  close(): Promise<void>;
}
