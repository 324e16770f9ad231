import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const CDK = { regex: '^(aws-cdk-lib|constructs)(/|$)', message: 'This part must load without the CDK.' };
const CDK_VALUES = { ...CDK, allowTypeImports: true };
const SDK = { regex: '^@(aws-sdk|smithy)/', message: 'This part must load without an AWS SDK.' };
const SDK_VALUES = { ...SDK, allowTypeImports: true };
const OTHER_SDKS = {
  regex: '^@aws-sdk/(?!client-sagemaker-featurestore-runtime$)',
  message: 'Only the Feature Store runtime SDK is installed with the package.',
};
const CDK_SUBMODULES = {
  regex: '^aws-cdk-lib/',
  allowTypeImports: true,
  message: "Import from 'aws-cdk-lib', which loads a service's module on first use.",
};
const FILES_AND_TERMINAL = {
  regex: '^((node:)?(fs|path|os|process|readline|tty|child_process)(/|$)|cli-|commander$|proper-lockfile$)',
  message: 'This part runs in the command and in Lambda. Let its caller pass in files and output.',
};
/** The parts that work on live resources. Each may import those before it. */
const LIVE = ['engine', 'stores', 'operations', 'reports', 'hosts'];
const PARTS = ['feature-group', 'table', 'policy', 'legal-hold', 'enforcer', 'runtime', 'testing', ...LIVE, 'cli'];

/** What the files of one part may not import: the given packages, and every other part but `core` and `allowed`. */
function layer(files, allowed, ...packages) {
  const others = PARTS.filter((part) => !allowed.includes(part)).join('|');
  const parts = { regex: `^(\\.\\./)+(lib/)?(${others})(/|$)`, message: 'Share code through lib/core.' };
  return {
    files,
    rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns: [parts, ...packages] }] },
  };
}

export default defineConfig(
  { ignores: ['dist', 'build', '.stryker-tmp', 'coverage', 'api', '**/cdk.out'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['**/*.{js,cjs}'],
    languageOptions: { sourceType: 'commonjs', globals: { process: 'readonly' } },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  {
    files: ['{lib,lambda,examples,scripts,bench}/**/*.ts'],
    ignores: ['**/*.test.ts'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      eqeqeq: ['error', 'always', { null: 'ignore' }],
    },
  },
  {
    files: ['test/**/*.ts'],
    rules: {
      '@typescript-eslint/no-explicit-any': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  layer(['lib/core/**'], [], CDK_VALUES, SDK),
  layer(['lib/{feature-group,table,cdk}/**'], [], SDK, CDK_SUBMODULES),
  layer(['lib/enforcer/**'], ['feature-group', 'table'], SDK, CDK_SUBMODULES),
  layer(['lib/{policy,legal-hold}/**'], ['feature-group', 'table', 'enforcer'], SDK, CDK_SUBMODULES),
  layer(['lib/runtime/**'], ['runtime'], CDK, OTHER_SDKS),
  layer(['lib/testing/**'], ['testing'], CDK, SDK_VALUES),
  LIVE.map((part, index) =>
    layer([`lib/${part}/**`], ['runtime', ...LIVE.slice(0, index + 1)], CDK, FILES_AND_TERMINAL),
  ),
  {
    files: [`lib/{${LIVE.join()}}/**`],
    ignores: ['lib/engine/step.ts'],
    rules: {
      'no-restricted-globals': ['error', 'process', 'console', 'setTimeout', 'setInterval'],
      'no-restricted-properties': ['error', { object: 'Date', property: 'now', message: "Use the step's clock." }],
    },
  },
  layer(['lib/cli/**'], ['runtime', 'testing', ...LIVE, 'cli'], CDK),
  layer(['lambda/**'], LIVE, CDK),
);
