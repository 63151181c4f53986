import { type FileHandle, open } from 'node:fs/promises';
import { codeOf, OperatorError } from '@tocsin/system';
import {
  BLOCK_HEADER_BYTES,
  blockBody,
  blockSize,
  checkFileHeader,
  FILE_HEADER_BYTES,
  type FileKind,
} from './format';

/** One read takes this much, or one block if that is larger. */
const READ_BYTES = 2 ** 20;

export const BAD_BLOCK = 'expected a whole block with a matching checksum, found none';

export interface Block {
  readonly position: number;
  readonly endPosition: number;
  readonly body: Buffer;
}

/** Opens a file that must exist, and checks its header. */
export async function openExisting(
  path: string,
  kind: FileKind,
  flags: 'r' | 'r+',
): Promise<FileHandle> {
  const handle = await open(path, flags).catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw error;
    throw new OperatorError(
      `Expected the embedded log's ${kind} file ${path}, but it is missing. ` +
        'Restore its whole directory from a backup.',
    );
  });
  try {
    checkFileHeader(path, kind, await readBytes(handle, 0, FILE_HEADER_BYTES));
    return handle;
  } catch (error) {
    await handle.close();
    throw error;
  }
}

/** Some of the sound blocks between two positions: none only if the first is not one. */
export async function readBlocks(handle: FileHandle, from: number, to: number): Promise<Block[]> {
  let bytes = await readBytes(handle, from, Math.min(to - from, READ_BYTES));
  const firstSize = blockSize(bytes) ?? 0;
  if (firstSize > bytes.length && from + firstSize <= to) {
    bytes = await readBytes(handle, from, firstSize);
  }

  const blocks: Block[] = [];
  let position = from;
  while (true) {
    const body = blockBody(bytes.subarray(position - from));
    if (body === undefined) return blocks;
    const endPosition = position + BLOCK_HEADER_BYTES + body.length;
    blocks.push({ position, endPosition, body });
    position = endPosition;
  }
}

/** Fewer bytes than asked for means that the file ends there. */
export async function readBytes(handle: FileHandle, from: number, count: number): Promise<Buffer> {
  const bytes = Buffer.allocUnsafeSlow(Math.max(0, count));
  let filled = 0;
  while (filled < count) {
    const { bytesRead } = await handle.read(bytes, filled, count - filled, from + filled);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return bytes.subarray(0, filled);
}
