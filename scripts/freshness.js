const { createHash } = require('node:crypto');
const { existsSync, readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

const SOURCE_DIRECTORIES = ['apps', 'libs', 'schemas'];
const BUILD_SETTINGS = [
  'nest-cli.json',
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  'tsconfig.build.json',
];
const NOT_BUILT = /^\.|^testing$|^node_modules$|^dist$|\.spec\.ts$/;
const STAMP = 'dist/.built-from';
const ENTRY_POINT = 'dist/apps/cli/src/main.js';

/** @typedef {{ version?: string, optional?: boolean }} LockedPackage */

/**
 * @param {string} path
 * @returns {Record<string, LockedPackage | undefined>}
 */
const packagesIn = (path) => JSON.parse(readFileSync(path, 'utf8')).packages;

/**
 * Compares the lockfile with npm's own record of what it installed. That record is written last,
 * and by any `npm ci` or `npm install`, so a run by hand counts and an interrupted one does not.
 *
 * @param {string} root
 */
function isInstalled(root) {
  try {
    const installed = packagesIn(join(root, 'node_modules/.package-lock.json'));
    return Object.entries(packagesIn(join(root, 'package-lock.json'))).every(([path, wanted]) => {
      const found = installed[path];
      if (path === '' || wanted === undefined) return true;
      // Optional packages are mostly binaries for other platforms.
      if (found === undefined) return wanted.optional === true;
      return found.version === wanted.version && existsSync(join(root, path, 'package.json'));
    });
  } catch {
    return false;
  }
}

/**
 * @param {string} root
 * @param {string} directory
 * @returns {string[]}
 */
function sourcesIn(root, directory) {
  if (!existsSync(join(root, directory))) return [];
  return readdirSync(join(root, directory), { withFileTypes: true })
    .filter(({ name }) => !NOT_BUILT.test(name))
    .flatMap((entry) => {
      const path = `${directory}/${entry.name}`;
      return entry.isDirectory() ? sourcesIn(root, path) : [path];
    });
}

/**
 * Of contents and not of times, which a checkout or a copy changes and a deletion does not.
 *
 * @param {string} root
 */
function fingerprintSources(root) {
  const sources = SOURCE_DIRECTORIES.flatMap((directory) => sourcesIn(root, directory));
  const hash = createHash('sha256');
  for (const path of [...BUILD_SETTINGS, ...sources.sort()]) {
    if (!existsSync(join(root, path))) continue;
    hash.update(`\0${path}\0`).update(readFileSync(join(root, path)));
  }
  return hash.digest('hex');
}

/** @param {string} root */
function isBuilt(root) {
  if (![STAMP, ENTRY_POINT].every((path) => existsSync(join(root, path)))) return false;
  return readFileSync(join(root, STAMP), 'utf8') === fingerprintSources(root);
}

/**
 * @param {string} root
 * @param {string} fingerprint
 */
function markBuilt(root, fingerprint) {
  writeFileSync(join(root, STAMP), fingerprint);
}

module.exports = { fingerprintSources, isBuilt, isInstalled, markBuilt };
