module.exports = {
  roots: ['<rootDir>/test', '<rootDir>/examples'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.ts$|/node_modules/(p-map|hyparquet|hyparquet-writer)/': '<rootDir>/test/support/transform.js' },
  transformIgnorePatterns: ['/node_modules/(?!(p-map|hyparquet|hyparquet-writer)/)'],
  moduleNameMapper: {
    '^cdk-feature-store-ttl$': '<rootDir>/lib',
    '^cdk-feature-store-ttl/(runtime|testing)$': '<rootDir>/lib/$1',
  },
  testSequencer: '<rootDir>/test/support/sequencer.js',
  setupFiles: ['<rootDir>/test/support/setup.ts'],
  testEnvironment: '<rootDir>/test/support/environment.js',
  setupFilesAfterEnv: ['<rootDir>/test/support/setup-shared-modules.ts'],
  // A global is slow to look up in Jest's sandbox, so each module gets these as arguments.
  sandboxInjectedGlobals: 'Array Boolean Error JSON Map Math Number Object Promise RegExp Set String Symbol'.split(' '),
  testTimeout: 300_000,
  // Some tests wait for real timers, so one more than the two cores of a small machine.
  maxWorkers: 3,
  // A worker grows to over 1 GB, and to free that can take longer than the default of 500 ms.
  workerGracefulExitTimeout: 5_000,
};
