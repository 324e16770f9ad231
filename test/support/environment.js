const { createRequire } = require('node:module');
const { isDate } = require('node:util/types');
const { TestEnvironment } = require('jest-environment-node');

// Set by scripts/check-installs.sh, to run the tests on the CDK that another project has installed.
const { CDK_PROJECT } = process.env;
const ownEnv = process.env;

// The CDK checks dates with instanceof, and the sandbox has a Date of its own.
Object.defineProperty(Date, Symbol.hasInstance, { value: isDate, configurable: true });

/** Lets setup-shared-modules.ts load packages outside Jest's sandbox, where they stay loaded for the next file. */
module.exports = class extends TestEnvironment {
  constructor(...args) {
    super(...args);
    this.global.requireOutside = CDK_PROJECT ? createRequire(`${CDK_PROJECT}/`) : require;
    // The CDK's copy of graceful-fs replaces these two with a pair that caches the folder.
    Object.assign(this.global.process, { cwd: () => process.cwd(), chdir: (folder) => process.chdir(folder) });
    Object.defineProperty(process, 'env', { get: () => this.global?.process.env ?? ownEnv, configurable: true });
  }

  async teardown() {
    Object.defineProperty(process, 'env', { value: ownEnv, configurable: true, writable: true });
    await super.teardown();
  }
};
