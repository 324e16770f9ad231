import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SageMaker } from '@aws-sdk/client-sagemaker';
import { SageMakerFeatureStoreRuntime } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { App, CfnParameter, Fn, NestedStack, Stack, Stage } from 'aws-cdk-lib';
import { CollectionType, FeatureGroupTtl, FeatureGroupWithTtl, FeatureType, StorageType, Ttl } from '../../lib';
import { serve, type ServeOptions, type Serving } from '../../lib/cli/serve/serve';
import { ROOT } from '../support/run';
import { addGroup, addRawGroup, withFeatures } from '../support/stacks';
import { GROUP, NOW, record, T0 } from '../testing/fixture';
import { runInProcess } from './run-in-process';

const folders = mkdtempSync(join(tmpdir(), 'feature-ttl-'));
const running: Serving[] = [];
afterEach(() => Promise.all(running.splice(0).map((serving) => serving.stop())));
afterAll(() => rmSync(folders, { recursive: true }));

function synth(build: (app: App) => void): string {
  const app = new App({ outdir: mkdtempSync(join(folders, 'app')) });
  build(app);
  return app.synth().directory;
}

async function start(folder?: string, options: ServeOptions = {}) {
  const serving = await serve(folder, { now: NOW, ...options });
  running.push(serving);
  const { endpoint } = serving;
  const sagemaker = new SageMaker({ endpoint });
  const send = async (path: string, body?: string, method = 'POST') => {
    const response = await fetch(endpoint + path, { method, body });
    return { status: response.status, ...((await response.json()) as object) };
  };
  const ttls = async () => {
    const found: Record<string, unknown> = {};
    for (const { FeatureGroupName = '' } of (await sagemaker.listFeatureGroups({})).FeatureGroupSummaries ?? []) {
      const { OnlineStoreConfig } = await sagemaker.describeFeatureGroup({ FeatureGroupName });
      found[FeatureGroupName] = OnlineStoreConfig?.TtlDuration?.Value;
    }
    return found;
  };
  const runtime = new SageMakerFeatureStoreRuntime({ endpoint });
  return { ...serving, json: serving.outcome.json as any, sagemaker, runtime, send, ttls };
}

const command = (...args: string[]) => runInProcess(['serve', ...args], { cwd: folders, env: {} });

test('POST /_clock expires a record, under the assumptions given', async () => {
  const { sagemaker, runtime, send } = await start(undefined, { assume: ['expiryLagSeconds = 10'] });
  await sagemaker.createFeatureGroup(GROUP);
  await runtime.putRecord({ FeatureGroupName: 'sessions', Record: record({ id: 'a', at: T0 }) });
  const get = () => runtime.getRecord({ FeatureGroupName: 'sessions', RecordIdentifierValueAsString: 'a' });
  const later = { status: 200, now: '2026-03-29T00:00:00.000Z', epochSeconds: T0 + 2_419_200 };
  expect(await send('/_clock', '{"advanceSeconds": 2419200.0}')).toEqual(later);
  expect([await send('/_clock', '{"advanceSeconds": 0}'), await send('/_clock', undefined, 'GET')]).toEqual([
    later,
    later,
  ]);
  expect((await get()).Record).toHaveLength(2);
  await send('/_clock', '{"advanceSeconds": 10}');
  expect((await get()).Record).toBeUndefined();
});

test('an app has its Standard_V2 groups and its collections, also after a reset', async () => {
  const seen = { name: 'seen', type: FeatureType.STRING, collectionType: CollectionType.SET };
  const folder = synth((app) => {
    const stack = new Stack(app, 'Shop');
    addGroup(stack, { featureGroupName: 'second', storageType: StorageType.STANDARD_V2 }, 'Second');
    addGroup(stack, { featureGroupName: 'sets', storageType: StorageType.IN_MEMORY, ...withFeatures(seen) }, 'Sets');
  });
  const { sagemaker, send } = await start(folder);
  await send('/_reset');
  const [second, sets] = await Promise.all(
    ['second', 'sets'].map((FeatureGroupName) => sagemaker.describeFeatureGroup({ FeatureGroupName })),
  );
  expect([second.OnlineStoreConfig?.StorageType, sets.FeatureDefinitions?.at(-1)?.CollectionType]).toEqual([
    'Standard_V2',
    'Set',
  ]);
});

test.each([
  ['/_clock', '', 400, 'advanceSeconds is missing'],
  ['/_clock', 'advanceSeconds=5', 400, 'a JSON object'],
  ['/_clock', '{"advanceSeconds": -1}', 400, 'a whole number from 0'],
  ['/_clock', '{"advanceSeconds": 1.5}', 400, 'a whole number from 0'],
  ['/_clock', '{"advanceSeconds": 1e30}', 400, 'a whole number from 0'],
  ['/_clock', '{"advanceSeconds": "30d"}', 400, 'advanceSeconds is "30d"'],
  ['/_clock', '{"advanceSeconds": 1, "days": 1}', 400, '"days" is not known'],
  ['/_reset', '{"group": "sessions"}', 400, 'takes no input'],
  ['/_time', '', 404, 'Use GET /_clock'],
])('POST %s %s is refused, and changes nothing', async (path, body, status, text) => {
  const { send } = await start();
  expect(await send(path, body)).toMatchObject({ status, Message: expect.stringContaining(text) });
  expect(await send('/_clock', undefined, 'GET')).toMatchObject({ epochSeconds: T0 });
});

describe('an app', () => {
  const folder = synth((app) => {
    const data = new Stack(app, 'Data');
    const days = new CfnParameter(data, 'Days', { type: 'Number' });
    const nested = new NestedStack(data, 'Nested');
    addGroup(nested, { featureGroupName: 'nested', ttl: Ttl.days(days.valueAsNumber) });
    const raw = addRawGroup(nested);
    const shop = new Stack(app, 'Shop');
    addGroup(shop, { featureGroupName: Fn.join('-', [raw.ref, 'copy']) });
    const setTtl = (id: string, name: string) => {
      const featureGroup = FeatureGroupWithTtl.fromFeatureGroupName(shop, `${id}Group`, name);
      new FeatureGroupTtl(shop, id, { featureGroup, ttl: Ttl.days(2) });
    };
    setTtl('Raw', 'raw');
    setTtl('Notebook', 'from-a-notebook');
  });
  const parameters = ['Days=7'];

  test('is loaded with its nested stacks and references, and again after a reset', async () => {
    const { json, ttls, send, sagemaker } = await start(folder, { parameters });
    const loaded = { nested: 7, raw: 2, 'raw-copy': 30 };
    expect(await ttls()).toEqual(loaded);
    expect(json.featureGroups).toContainEqual({ name: 'raw-copy', stack: 'Shop', logicalId: expect.any(String) });
    expect(json.notes).toEqual([expect.stringContaining('from-a-notebook, which no loaded stack creates')]);

    await sagemaker.deleteFeatureGroup({ FeatureGroupName: 'nested' });
    await sagemaker.createFeatureGroup(GROUP);
    await send('/_clock', '{"advanceSeconds": 60}');
    expect(await send('/_reset')).toMatchObject({ status: 200, epochSeconds: T0 });
    expect(await ttls()).toEqual(loaded);
  });

  test('can be loaded in part, and the other stacks still supply their exports', async () => {
    expect(await (await start(folder, { stack: ['Shop'] })).ttls()).toEqual({ 'raw-copy': 30 });
  });

  test.each([
    [{}, 'depends on Days'],
    [{ parameters: ['days=7'] }, 'no parameter or import named "days"'],
    [{ parameters: ['Days=0'] }, 'is not a TtlDuration'],
    [{ stack: ['Shp'] }, 'Shp'],
  ])('is refused with %j', async (options, text) => {
    await expect(start(folder, options)).rejects.toThrow(text);
  });
});

test('two stages with one group name need --stack, and each stack has its own region', async () => {
  const folder = synth((app) => {
    for (const [id, region] of Object.entries({ Dev: 'eu-west-1', Prod: 'us-west-2' })) {
      const stack = new Stack(new Stage(app, id, { env: { account: '111111111111', region } }), 'Shop');
      addRawGroup(stack);
      addRawGroup(stack, undefined, 'Regional').featureGroupName = Fn.sub('in-${AWS::Region}');
    }
  });
  await expect(start(folder)).rejects.toThrow('both have raw. Choose one with --stack.');
  const { ttls } = await start(folder, { stack: ['Prod/Shop'] });
  expect(Object.keys(await ttls()).sort()).toEqual(['in-us-west-2', 'raw']);
});

test.each(['SIGINT', 'SIGTERM'] as const)('the command prints the variables, and %s stops it', async (signal) => {
  const listeners = process.listenerCount(signal);
  const finished = command('--region', 'eu-west-1');
  while (process.listenerCount(signal) === listeners) await new Promise(setImmediate);
  process.emit(signal);
  const { code, stdout, stderr } = await finished;
  expect([code, stderr, process.listenerCount(signal)]).toEqual([0, '', listeners]);
  expect(stdout).toMatch(/^(# .*\n)+(export \w+=[\w:/.-]+\n)+$/);
  expect(stdout).toContain('export AWS_DEFAULT_REGION=eu-west-1\n');
  const [, endpoint] = /AWS_ENDPOINT_URL=(http:\/\/127\.0\.0\.1:\d+)/.exec(stdout) ?? [];
  await expect(fetch(endpoint)).rejects.toMatchObject({ cause: { code: 'ECONNREFUSED' } });
});

test('a port in use is an error', async () => {
  const { port } = new URL((await start()).endpoint);
  expect(await command('--port', port)).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining(`Port ${port} of 127.0.0.1 is already in use. Pass another --port`),
  });
});

test.each([
  ['--port 70000', 'up to 65535'],
  ['--port 80a', 'up to 65535'],
  ['--now 2026-01-02', 'not a time with a zone'],
  ['--account 12', '--account is "12". Use 12 digits.'],
  ['--assume ttlDelaySeconds', 'Write it as name=value'],
  ['--assume ttlDelay=0', '--assume ttlDelay (0) is not known. Use one of createSeconds'],
  ['--assume ttlDelaySeconds=', 'Use a number from 0'],
  ['--assume emptyTtl=remove', 'Use one of "removes"'],
  ['--stack Shop', 'need an app'],
  ['cdk.out', 'There is no synthesized app'],
])('serve %s is an error', async (args, text) => {
  expect(await command(...args.split(' '))).toMatchObject({ code: 1, stderr: expect.stringContaining(text) });
});

test("the manual's Python is an excerpt of the files that are run with boto3", () => {
  const read = (file: string) => readFileSync(join(ROOT, file), 'utf8');
  const blocks = [...read('docs/guides/test-without-an-account.md').matchAll(/^```python\n([^]*?)^```/gm)].map(
    ([, code]) => code,
  );
  expect(blocks).toHaveLength(3);
  expect(read('examples/python/conftest.py')).toBe(blocks[0]);
  for (const block of blocks.slice(1)) expect(read('examples/python/test_sessions.py')).toContain(block);
});
