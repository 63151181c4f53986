/*
 * Every file of the embedded log is a header and then blocks. Numbers are big-endian.
 *
 *   header  magic (8 bytes, by kind of file) | format version (u32)
 *   block   marker (4) | body length (u32) | body CRC-32 (u32) | CRC-32 of those 12 bytes (u32) | body
 *
 * A block is one write and one fdatasync, and the next is not begun until it is durable. So a crash
 * can spoil only the last block, and a bad block with anything after it is damage.
 */
import { crc32 } from 'node:zlib';
import { OperatorError } from '@tocsin/system';

const FORMAT_VERSION = 1;
const MAGIC = { segment: 'TOCSINSG', positions: 'TOCSINPO', catalog: 'TOCSINCA' };
const MAGIC_BYTES = 8;
const BLOCK_MARKER = Buffer.from([0xf5, 0x42, 0x4c, 0x4b]);
const SECTOR_BYTES = 512;

export const FILE_HEADER_BYTES = 12;
export const BLOCK_HEADER_BYTES = 16;
/** The most that one group commit writes, and so the most that a crash can tear. */
export const MAX_COMMIT_BYTES = 4 * 2 ** 20;

export type FileKind = keyof typeof MAGIC;

export function damaged(path: string, position: number, fault: string): OperatorError {
  return new OperatorError(
    `The embedded log is damaged in ${path} at byte ${position}: ${fault}. ` +
      'Restore its whole directory from a backup.',
  );
}

export function encodeFileHeader(kind: FileKind): Buffer {
  const header = Buffer.alloc(FILE_HEADER_BYTES);
  header.write(MAGIC[kind], 'latin1');
  header.writeUInt32BE(FORMAT_VERSION, MAGIC_BYTES);
  return header;
}

export function checkFileHeader(path: string, kind: FileKind, header: Buffer): void {
  const magic = header.toString('latin1', 0, MAGIC_BYTES);
  if (header.length < FILE_HEADER_BYTES || magic !== MAGIC[kind]) {
    const found = header.length === 0 ? 'an empty file' : `the bytes ${header.toString('hex')}`;
    throw damaged(path, 0, `expected the header of a ${kind} file, found ${found}`);
  }
  const version = header.readUInt32BE(MAGIC_BYTES);
  if (version !== FORMAT_VERSION) {
    throw new OperatorError(
      `Expected format version ${FORMAT_VERSION} in ${path} at byte ${MAGIC_BYTES}, found ` +
        `${version}. Run the release of Tocsin that wrote it, or a later one.`,
    );
  }
}

export function encodeBlock(body: Buffer): Buffer {
  const header = Buffer.alloc(BLOCK_HEADER_BYTES);
  BLOCK_MARKER.copy(header);
  header.writeUInt32BE(body.length, 4);
  header.writeUInt32BE(crc32(body), 8);
  header.writeUInt32BE(crc32(header.subarray(0, 12)), 12);
  return Buffer.concat([header, body]);
}

/** The whole size of the block that the bytes start with, if its header is sound. */
export function blockSize(bytes: Buffer): number | undefined {
  const sound =
    bytes.length >= BLOCK_HEADER_BYTES && crc32(bytes.subarray(0, 12)) === bytes.readUInt32BE(12);
  return sound ? BLOCK_HEADER_BYTES + bytes.readUInt32BE(4) : undefined;
}

/** The body of the block that the bytes start with, if it is whole and sound. */
export function blockBody(bytes: Buffer): Buffer | undefined {
  const size = blockSize(bytes);
  if (size === undefined || size > bytes.length) return undefined;
  const body = bytes.subarray(BLOCK_HEADER_BYTES, size);
  return crc32(body) === bytes.readUInt32BE(8) ? body : undefined;
}

/**
 * Whether the rest of a file, from a bad block at `position`, is a write that never finished.
 *
 * Such a write is cut short, or has sectors that read as zeros because the power failed before they
 * were stored. A block that is all there and still wrong may have been acknowledged, so it is damage
 * even when it is the last.
 */
export function isTorn(rest: Buffer, position: number): boolean {
  const size = blockSize(rest);
  if (size !== undefined) {
    return size > rest.length || (size === rest.length && hasBlankSector(rest, position));
  }
  if (hasLaterBlock(rest)) return false;
  return !describesRest(rest) || hasBlankSector(rest, position);
}

function hasLaterBlock(rest: Buffer): boolean {
  for (let at = rest.indexOf(BLOCK_MARKER, 1); at > 0; at = rest.indexOf(BLOCK_MARKER, at + 1)) {
    if (blockSize(rest.subarray(at)) !== undefined) return true;
  }
  return false;
}

/** Whether what is left of a bad header still shows that its body was written in full. */
function describesRest(rest: Buffer): boolean {
  const body = rest.subarray(BLOCK_HEADER_BYTES);
  if (body.length === 0) return false;
  return rest.readUInt32BE(4) === body.length || rest.readUInt32BE(8) === crc32(body);
}

function hasBlankSector(rest: Buffer, position: number): boolean {
  for (let start = -(position % SECTOR_BYTES); start < rest.length; start += SECTOR_BYTES) {
    const sector = rest.subarray(Math.max(0, start), start + SECTOR_BYTES);
    if (sector.every((byte) => byte === 0)) return true;
  }
  return false;
}
