const TestEnvironment = require('./environment');

let killedMutant;

/** Makes mutation tests faster. They run the test files again for each mutant. */
module.exports = class extends TestEnvironment {
  /** Skips the other tests once one has failed, which Stryker can't make jest do. */
  handleTestEvent({ name, test }) {
    const mutant = this.global.__stryker__?.activeMutant;
    if (mutant === undefined) return;
    if (name === 'test_start' && mutant === killedMutant) test.mode = 'skip';
    if (name === 'test_done' && test.errors.length > 0) killedMutant = mutant;
  }
};
