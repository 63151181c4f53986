import { type FileHandle, open, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Logger } from '@tocsin/system';
import { BAD_BLOCK, type Block, openExisting, readBlocks, readBytes } from './block-reader';
import { FILE_MODE, syncDirectory } from './directories';
import {
  BLOCK_HEADER_BYTES,
  damaged,
  encodeBlock,
  encodeFileHeader,
  FILE_HEADER_BYTES,
  type FileKind,
  isTorn,
  MAX_COMMIT_BYTES,
} from './format';

/** Puts a whole file in place, or after a crash leaves what was there. Resolves with its size. */
export async function replaceFile(
  path: string,
  kind: FileKind,
  bodies: readonly Buffer[],
): Promise<number> {
  const bytes = Buffer.concat([encodeFileHeader(kind), ...bodies.map(encodeBlock)]);
  const draft = `${path}.tmp`;
  const handle = await open(draft, 'w', FILE_MODE);
  try {
    await writeDurably(handle, bytes, 0);
  } finally {
    await handle.close();
  }
  await rename(draft, path);
  await syncDirectory(dirname(path));
  return bytes.length;
}

/** A file that is open for appending blocks, one at a time. */
export class BlockFile {
  private constructor(
    private readonly handle: FileHandle,
    private durableBytes: number,
  ) {}

  static async create(path: string, kind: FileKind, bodies: readonly Buffer[]): Promise<BlockFile> {
    const size = await replaceFile(path, kind, bodies);
    return new BlockFile(await open(path, 'r+'), size);
  }

  /** Visits every block, cuts off a torn tail, and refuses any other damage. */
  static async recover(
    path: string,
    kind: FileKind,
    logger: Logger,
    visit: (block: Block) => void,
  ): Promise<BlockFile> {
    const handle = await openExisting(path, kind, 'r+');
    try {
      const { size } = await handle.stat();
      const position = await visitSoundBlocks(handle, size, visit);
      if (position < size) {
        const bytes = size - position;
        const torn =
          bytes <= BLOCK_HEADER_BYTES + MAX_COMMIT_BYTES &&
          isTorn(await readBytes(handle, position, bytes), position);
        if (!torn) throw damaged(path, position, BAD_BLOCK);
        await handle.truncate(position);
        logger.warn({ path, position, bytes }, 'Removed a write that a crash left unfinished');
      }
      // A killed process can leave a whole block in the page cache alone, and readers now see it.
      await handle.datasync();
      return new BlockFile(handle, position);
    } catch (error) {
      await handle.close();
      throw error;
    }
  }

  get size(): number {
    return this.durableBytes;
  }

  async append(body: Buffer): Promise<void> {
    const block = encodeBlock(body);
    try {
      await writeDurably(this.handle, block, this.durableBytes);
    } catch (error) {
      // After a failed sync the kernel may go on serving pages that it will never store. A restart
      // would then build on them. If this fails as well, the first error is the one to report.
      await this.handle.truncate(this.durableBytes).catch(() => undefined);
      throw error;
    }
    this.durableBytes += block.length;
  }

  close(): Promise<void> {
    return this.handle.close();
  }
}

async function visitSoundBlocks(
  handle: FileHandle,
  size: number,
  visit: (block: Block) => void,
): Promise<number> {
  let position = FILE_HEADER_BYTES;
  while (true) {
    const blocks = await readBlocks(handle, position, size);
    if (blocks.length === 0) return position;
    for (const block of blocks) {
      visit(block);
      position = block.endPosition;
    }
  }
}

async function writeDurably(handle: FileHandle, bytes: Buffer, position: number): Promise<void> {
  // A nearly full disk takes part of a write and reports no error until the next.
  for (let done = 0; done < bytes.length;) {
    const { bytesWritten } = await handle.write(bytes, done, bytes.length - done, position + done);
    done += bytesWritten;
  }
  await handle.datasync();
}
