import { mkdir, open } from 'node:fs/promises';
import { dirname } from 'node:path';

/** The log holds callers' payloads and secrets, so only its own user may read it. */
export const FILE_MODE = 0o600;
const DIRECTORY_MODE = 0o700;

/** A new or renamed file can vanish in a power cut until its directory has been synced. */
export async function syncDirectory(path: string): Promise<void> {
  // Windows cannot sync a directory.
  if (process.platform === 'win32') return;
  const handle = await open(path, 'r');
  try {
    await handle.sync();
  } finally {
    await handle.close();
  }
}

/** Durably creates an absolute path's directory and any missing parents. */
export async function makeDirectory(path: string): Promise<void> {
  const topmost = (await mkdir(path, { recursive: true, mode: DIRECTORY_MODE })) ?? path;
  for (let made = path; made.length >= topmost.length; made = dirname(made)) {
    await syncDirectory(dirname(made));
    if (made === dirname(made)) return;
  }
}
