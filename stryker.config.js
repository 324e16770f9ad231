const jest = require('./jest.config');

/** The code that deletes data, sets a TTL, or decides whether either may happen, and the tests of each area. */
const AREAS = {
  sweep: {
    files: 'sweep/{ages,delete-record,deletion,online-records,pipeline,scan}',
    tests: 'operations/sweep-*',
  },
  reconcile: { files: 'reconcile/{decide,ttl-step,waiting}', tests: 'operations/reconcile-*' },
  enforcer: {
    files: '{enforce/{begin,deployed-limits,deployment,history,work},online/{online-store,phases}}',
    tests: 'operations/enforce-*',
  },
  offline: {
    files:
      'offline/{delete-folders,iceberg-metadata,iceberg-table,layout,location,manifests,offline-store,run-statements,statements,versions,walk}',
    tests: 'operations/offline-*',
  },
  backfill: {
    files: 'backfill/{item-attributes,item-rules,item-time,phases,requests,segment-step,write-rules}',
    tests: 'operations/backfill-*',
  },
};

const area = AREAS[process.env.AREA];
if (!area) throw new Error(`Set AREA to one of ${Object.keys(AREAS).join(', ')}.`);

module.exports = {
  mutate: [`lib/operations/${area.files}.ts`],
  testRunner: 'jest',
  jest: {
    enableFindRelatedTests: false,
    config: {
      ...jest,
      roots: ['<rootDir>/test/operations'],
      testMatch: [`**/test/${area.tests}.test.ts`],
      testPathIgnorePatterns: ['slow.test', 'dynalite'],
      testEnvironment: require.resolve('./test/support/mutation-environment'),
      setupFiles: [...jest.setupFiles, '<rootDir>/test/support/mutation-setup.ts'],
      setupFilesAfterEnv: [],
      watchman: false,
      testTimeout: 10_000,
    },
  },
  ignorePatterns: ['/build', '/docs', '/api', '/dist'],
  disableTypeChecks: false,
  concurrency: 2,
  timeoutMS: 3_000,
  incremental: true,
  incrementalFile: `build/mutation/${process.env.AREA}.json`,
  tempDirName: `.stryker-tmp/${process.env.AREA}`,
  reporters: ['clear-text', 'progress-append-only'],
  clearTextReporter: { reportTests: false, logTests: false, allowColor: false },
  thresholds: { break: 90 },
};
