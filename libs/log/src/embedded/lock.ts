import { type FileHandle, open } from 'node:fs/promises';
import { join } from 'node:path';
import { loadNativeModule, OperatorError } from '@tocsin/system';
import { FILE_MODE } from './directories';

/** Loaded on demand, so that a process on Kafka does not depend on this native addon. */
const loadFileLocks = () =>
  loadNativeModule('fs-native-extensions', () => import('fs-native-extensions'));

/**
 * Holds the directory until the handle is closed. The lock is the kernel's, so it ends with the
 * process however that dies. The file stays: removing it would let two processes lock two files.
 */
export async function lockDirectory(directory: string): Promise<FileHandle> {
  const { tryLock } = await loadFileLocks();
  const handle = await open(join(directory, 'lock'), 'a', FILE_MODE);
  try {
    if (tryLock(handle.fd)) return handle;
    throw new OperatorError(
      `Expected to have the embedded log in ${directory} alone, but another process has it open. ` +
        'Stop that process or use another directory. To run several processes, use Kafka.',
    );
  } catch (error) {
    await handle.close();
    throw error;
  }
}
