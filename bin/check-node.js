// This file and tocsin.js keep to old syntax, so that an old Node gets as far as the message.
const { engines } = require('../package.json');

/** @param {string} version */
const numbersOf = (version) => (version.match(/\d+/g) || []).slice(0, 3).map(Number);

/** Ends the process if this Node is older than package.json allows. */
function checkNode() {
  const needed = numbersOf(engines.node);
  const found = numbersOf(process.versions.node);
  const difference = needed.map((number, index) => (found[index] || 0) - number).find(Boolean);
  if (difference === undefined || difference > 0) return;
  console.error(`Tocsin needs Node ${needed.join('.')} or later, and this is ${found.join('.')}.`);
  process.exit(1);
}

module.exports = { checkNode };
