const jest = require('./jest.config');
const { AREAS } = require('./scripts/mutation-areas');

const area = AREAS[process.env.AREA];
if (!area) throw new Error(`Set AREA to one of ${Object.keys(AREAS).join(', ')}.`);

module.exports = {
  mutate: area.files.map((files) => `lib/${files}.ts`),
  testRunner: 'jest',
  jest: {
    enableFindRelatedTests: false,
    config: {
      ...jest,
      roots: ['<rootDir>/test'],
      testMatch: area.tests.map((tests) => `**/test/${tests}.test.ts`),
      testPathIgnorePatterns: ['slow.test', 'dynalite'],
      runner: require.resolve('./test/support/mutation-runner'),
      testEnvironment: require.resolve('./test/support/mutation-environment'),
      setupFiles: [...jest.setupFiles, '<rootDir>/test/support/mutation-setup.ts'],
      setupFilesAfterEnv: [],
      watchman: false,
      testTimeout: 10_000,
    },
  },
  ignorePatterns: ['/build', '/docs', '/api'],
  disableTypeChecks: false,
  concurrency: 2,
  timeoutMS: 3_000,
  incremental: true,
  incrementalFile: `build/mutation/${process.env.AREA}.json`,
  tempDirName: `.stryker-tmp/${process.env.AREA}`,
  reporters: ['clear-text', 'progress-append-only'],
  clearTextReporter: { reportTests: false, logTests: false, allowColor: false },
};
