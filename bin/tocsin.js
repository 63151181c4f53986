#!/usr/bin/env -S node --max-semi-space-size=64 --heap-growing-percent=200
// With a young generation of this size, most triggers are done with before they are ever copied.
// The old one may triple between collections, which Node would otherwise make ten times a second.
const { existsSync } = require('fs');
const { join } = require('path');
const { checkNode } = require('./check-node');

checkNode();

const root = join(__dirname, '..');
const main = join(root, 'dist/apps/cli/src/main.js');
if (!existsSync(main)) {
  console.error(`Tocsin is not built yet. Run \`npm ci && npm run build\` in ${root}.`);
  process.exit(1);
}
require(main);
