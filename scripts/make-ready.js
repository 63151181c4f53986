// Runs before `npm start` and its kin, so that they work on a fresh clone and after a pull.
// Nothing may be installed yet, so these scripts use only Node's own modules.
require('../bin/check-node').checkNode();

const { spawnSync } = require('node:child_process');
const { join } = require('node:path');
const { fingerprintSources, isBuilt, isInstalled, markBuilt } = require('./freshness');
const { isLocked, whileLocked } = require('./checkout-lock');

const root = join(__dirname, '..');
const wantsBuild = !process.argv.includes('--no-build');
const PEERS = 'bench/peers';
const lacksPeers = () => process.argv.includes('--peers') && !isInstalled(join(root, PEERS));

/** @param {string[]} parameters */
function npm(...parameters) {
  // Standard output belongs to the command that follows.
  /** @type {import('node:child_process').SpawnSyncOptions} */
  const options = { cwd: root, stdio: ['ignore', 2, 2] };
  const command = `npm ${parameters.join(' ')}`;
  // The shell is for Windows, where npm is a batch file.
  const { status, error } = spawnSync(command, { ...options, shell: true });
  if (status !== 0) throw new Error(`\`${command}\` failed${error ? `: ${error.message}` : '.'}`);
}

function prepare() {
  if (!isInstalled(root)) {
    console.error('Installing dependencies…');
    // The build needs the dev dependencies, which NODE_ENV=production would leave out.
    npm('ci', '--include=dev', '--include=optional', '--no-audit', '--no-fund');
  }
  if (lacksPeers()) npm('ci', `--prefix=${PEERS}`, '--no-audit', '--no-fund');
  if (wantsBuild && !isBuilt(root)) {
    console.error('Building…');
    // Taken first, so that an edit made during the build causes another.
    const fingerprint = fingerprintSources(root);
    npm('run', 'build');
    markBuilt(root, fingerprint);
  }
}

async function main() {
  const isReady = () => isInstalled(root) && !lacksPeers() && (!wantsBuild || isBuilt(root));
  if (!isLocked(root) && isReady()) return;
  await whileLocked(root, prepare);
}

main().catch((error) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
