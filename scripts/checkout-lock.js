// The lock is a directory that holds one file, named after its owner's process id. A rename onto it
// fails unless it is empty, and a dead owner's file can be removed with no risk to a new owner's.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

const POLL_MS = 200;
/** After this long, the owner's id more likely belongs to some other process. */
const MAX_HELD_MS = 30 * 60_000;
const TAKEN_CODES = ['ENOTEMPTY', 'EEXIST', ...(process.platform === 'win32' ? ['EPERM'] : [])];

/**
 * It lies outside the checkout, where installing and building delete directories.
 *
 * @param {string} root
 */
function lockOf(root) {
  const name = createHash('sha256').update(root).digest('hex').slice(0, 16);
  return join(tmpdir(), `tocsin-make-ready-${process.getuid?.() ?? 'user'}-${name}`);
}

/** @param {unknown} error */
const codeOf = (error) => /** @type {NodeJS.ErrnoException} */ (error).code ?? '';

/** @param {string} lock */
function tryToTake(lock) {
  const draft = fs.mkdtempSync(`${lock}-`);
  fs.writeFileSync(join(draft, String(process.pid)), '');
  try {
    fs.renameSync(draft, lock);
    return true;
  } catch (error) {
    fs.rmSync(draft, { recursive: true });
    if (TAKEN_CODES.includes(codeOf(error))) return false;
    throw error;
  }
}

/**
 * @param {string} lock
 * @param {string} owner
 */
function isHeldBy(lock, owner) {
  try {
    // Signal 0 only asks whether the process exists.
    process.kill(Number(owner), 0);
    const heldMs = Date.now() - fs.statSync(join(lock, owner)).mtimeMs;
    return Number(owner) !== process.pid && heldMs < MAX_HELD_MS;
  } catch {
    return false;
  }
}

/**
 * Removes the lock unless another living process holds it.
 *
 * @param {string} lock
 */
function clear(lock) {
  try {
    for (const owner of fs.readdirSync(lock)) {
      if (!isHeldBy(lock, owner)) fs.rmSync(join(lock, owner), { force: true });
    }
    fs.rmdirSync(lock);
  } catch (error) {
    if (!['ENOENT', ...TAKEN_CODES].includes(codeOf(error))) throw error;
  }
}

/** @param {string} root */
const isLocked = (root) => fs.existsSync(lockOf(root));

/**
 * @param {string} root
 * @param {() => void} work
 */
async function whileLocked(root, work) {
  const lock = lockOf(root);
  clear(lock);
  for (let tries = 0; !tryToTake(lock); tries++) {
    if (tries === 0) console.error('Waiting for another install or build in this checkout…');
    await sleep(POLL_MS);
    clear(lock);
  }
  try {
    work();
  } finally {
    clear(lock);
  }
}

module.exports = { isLocked, whileLocked };
