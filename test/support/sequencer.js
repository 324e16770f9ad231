const { basename } = require('node:path');
const { default: Sequencer } = require('@jest/test-sequencer');

const SMALL_AND_SLOW = ['matrix.test.ts', 'model.test.ts', 'sequences.test.ts'];
const rank = ({ path }) => Number(SMALL_AND_SLOW.includes(basename(path)));

/** With an empty cache, Jest starts small files last. A slow one would then run alone, while the other core waits. */
module.exports = class extends Sequencer {
  sort(tests) {
    return super.sort(tests).sort((one, other) => rank(other) - rank(one));
  }
};
