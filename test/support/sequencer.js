const { join } = require('node:path');
const Sequencer = require('@jest/test-sequencer').default;

/** @param {{ path: string }} spec */
const isQuick = ({ path }) => !path.startsWith(join(__dirname, '..'));

/** With no earlier timings jest goes by size, and would leave short files of long scenarios to last. */
module.exports = class extends Sequencer {
  /**
   * @override
   * @param {import('@jest/test-result').Test[]} specs
   */
  async sort(specs) {
    const sorted = await super.sort(specs);
    return sorted.toSorted((one, other) => Number(isQuick(one)) - Number(isQuick(other)));
  }
};
