const { default: TestRunner } = require('jest-runner');

/** What this process has learned about each test file, by its path. */
const files = new Map();

/**
 * Makes mutation tests faster. To load a test file takes longer than most tests, so for each mutant this loads only the
 * files with a test that covers it. The file that last caught one goes first, and none follows a failure.
 */
module.exports = class extends TestRunner {
  async runTests(tests, watcher, options) {
    const isMutant = process.env.__STRYKER_ACTIVE_MUTANT__ !== undefined;
    let hasFailed = false;
    this.on('test-file-success', ([{ path }, { testResults, numFailingTests }]) => {
      hasFailed = numFailingTests > 0;
      // A mutant can change or remove a name.
      const { names: known = [], failedAt = 0 } = { ...files.get(path) };
      const names = [...new Set([...known, ...testResults.map(({ fullName }) => fullName)])];
      if (names.length > 0) files.set(path, { names, failedAt: hasFailed ? Date.now() : failedAt });
    });

    const pattern = new RegExp(this._globalConfig.testNamePattern ?? '', 'i');
    const covers = ({ path }) => files.get(path)?.names.some((name) => pattern.test(name)) ?? true;
    const failedAt = ({ path }) => files.get(path)?.failedAt ?? 0;
    for (const test of tests.filter(covers).sort((one, other) => failedAt(other) - failedAt(one))) {
      if (!(isMutant && hasFailed)) await super.runTests([test], watcher, options);
    }
  }
};
