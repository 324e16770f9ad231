import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { installPackage } from '../support/installed';
import { ROOT, runNode } from '../support/run';
import { GROUP, only } from '../support/stacks';

const project = installPackage();

async function run(file: string, code: string, env: object = {}): Promise<string> {
  writeFileSync(join(project, file), code);
  // No PATH, so neither Docker nor esbuild can be found.
  const outcome = await runNode([file], { cwd: project, env: { ...process.env, PATH: '', ...env } });
  expect(outcome).toMatchObject({ code: 0, stderr: '' });
  return outcome.stdout.trim();
}

/** The packages, and the CDK's service modules, that `code` loads. */
async function loadedBy(code: string): Promise<string[]> {
  const files: string[] = JSON.parse(
    await run('load.js', `${code}; console.log(JSON.stringify(Object.keys(require.cache)))`),
  );
  return [
    ...new Set(
      files.flatMap((file) => /node_modules\/(aws-cdk-lib(\/aws-[^/]+)?|@aws-sdk\/client-[^/]+)/.exec(file)?.[1] ?? []),
    ),
  ].sort();
}

test("the README's first example synthesizes, with a handler that loads by itself", async () => {
  const [, example] = /```ts\n([^]*?)```/.exec(readFileSync(join(ROOT, 'README.md'), 'utf8'))!;
  await run('app.mjs', example, { CDK_OUTDIR: 'cdk.out' });
  const template = JSON.parse(readFileSync(join(project, 'cdk.out/QuickStart.template.json'), 'utf8'));
  expect(only(template, GROUP).Properties.OnlineStoreConfig.TtlDuration).toEqual({ Unit: 'Weeks', Value: 4 });

  const asset = readdirSync(join(project, 'cdk.out')).find((name) => name.startsWith('asset.'));
  expect(await loadedBy(`require('./cdk.out/${asset}').handler.call`)).toEqual([]);
});

test.each(['', '/runtime', '/testing'])(
  'require and import give the same exports of cdk-feature-store-ttl%s',
  async (path) => {
    const names = await run(
      'both.mjs',
      `import { createRequire } from 'node:module';
     import * as imported from 'cdk-feature-store-ttl${path}';
     const required = createRequire(import.meta.url)('cdk-feature-store-ttl${path}');
     console.log(Object.keys(required).filter((name) => imported[name] && imported[name] === required[name]).sort().join());`,
    );
    expect(names.split(',')).toEqual(Object.keys(jest.requireActual(`../../lib${path}`)).sort());
  },
);

test.each(['esm', 'cjs'] as const)("a user's function that is bundled as %s starts", async (format) => {
  const contents =
    "import { FeatureGroupClient, Ttl } from 'cdk-feature-store-ttl/runtime'; console.log(typeof FeatureGroupClient, `${Ttl.days(1)}`)";
  const options = { stdin: { contents, resolveDir: project }, external: ['@aws-sdk/*'], format };
  const [{ text }] = buildSync({ ...options, bundle: true, platform: 'node', write: false }).outputFiles;
  expect(await run(format === 'esm' ? 'function.mjs' : 'function.cjs', text)).toBe('function 1 day');
  expect(text.length).toBeLessThan(100_000);
});

describe('loading', () => {
  test('the constructs loads no CDK service module until one is used, and no SDK', async () => {
    const bare = await loadedBy("require('aws-cdk-lib').Stack");
    expect(await loadedBy("require('cdk-feature-store-ttl').Ttl")).toEqual([]);
    const loaded = await loadedBy("require('cdk-feature-store-ttl').FeatureGroupWithTtl");
    expect(loaded.filter((name) => !bare.includes(name))).toEqual(['aws-cdk-lib/aws-iam']);
  });

  test('./runtime loads its SDK only for the client and never the CDK, and ./testing loads neither', async () => {
    expect(await loadedBy("require('cdk-feature-store-ttl/runtime').TtlAttribute")).toEqual([]);
    expect(await loadedBy("require('cdk-feature-store-ttl/runtime').FeatureGroupClient")).toEqual([
      '@aws-sdk/client-sagemaker-featurestore-runtime',
    ]);
    expect(await loadedBy("require('cdk-feature-store-ttl/testing').LocalFeatureStore")).toEqual([]);
  });
});
