// Set by scripts/check-installs.sh, to run the tests on the CDK that another project has installed.
const { CDK_PROJECT } = process.env;

module.exports = {
  roots: ['<rootDir>/test', '<rootDir>/examples'],
  testMatch: ['**/*.test.ts'],
  transform: { '\\.ts$|/node_modules/p-map/': '<rootDir>/test/support/transform.js' },
  transformIgnorePatterns: ['/node_modules/(?!p-map/)'],
  moduleNameMapper: {
    '^cdk-feature-store-ttl$': '<rootDir>/lib',
    '^cdk-feature-store-ttl/(runtime|testing)$': '<rootDir>/lib/$1',
    ...(CDK_PROJECT && { '^((?:aws-cdk-lib|constructs)(?:/.*)?)$': `${CDK_PROJECT}/node_modules/$1` }),
  },
  setupFiles: ['<rootDir>/test/support/setup.ts'],
  setupFilesAfterEnv: ['aws-cdk-lib/testhelpers/jest-autoclean'],
  // A global is slow to look up in Jest's sandbox, so each module gets these as arguments.
  sandboxInjectedGlobals: 'Array Boolean Error JSON Map Math Number Object Promise RegExp Set String Symbol'.split(' '),
  testTimeout: 300_000,
  maxWorkers: 2,
};
