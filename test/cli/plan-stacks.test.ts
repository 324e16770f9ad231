import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  aws_kms as kms,
  aws_sagemaker as sagemaker,
  aws_ssm as ssm,
  CfnCondition,
  CfnDynamicReference,
  CfnDynamicReferenceService,
  CfnParameter,
  CfnStack,
  CustomResource,
  Fn,
  NestedStack,
  Stack,
  Stage,
  Token,
  type CfnResource,
} from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { Ttl } from '../../lib';
import { ServiceError } from '../../lib/testing';
import { deploy, plan, sessions, synth, type Build } from './apps';
import { eachWorld, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const verdicts = ({ entries }: any) => Object.fromEntries(entries.map(({ path, verdict }: any) => [path, verdict]));

test('stages and nested stacks are planned, each in its region', async () => {
  const build =
    (days: number): Build =>
    (stack, app) => {
      const encryptionKey = new kms.Key(stack, 'Key');
      sessions(new NestedStack(new NestedStack(stack, 'Outer'), 'Inner'), { ttl: Ttl.days(days), encryptionKey });
      sessions(new Stack(new Stage(app, 'Prod'), 'Data', { env: { region: 'eu-west-1' } }), {
        featureGroupName: 'staged',
      });
    };
  await deploy(world, build(90));
  const result = await plan(world, build(30));
  expect(verdicts(result)).toEqual({ 'Prod/Data/Sessions': 'unchanged', 'Shop/Outer/Inner/Sessions': 'in-place' });
  expect(world.otherCalls.find(({ input }) => input.StackName === 'Prod-Data')?.region).toBe('eu-west-1');
  expect(verdicts(await plan(world, build(30), '--stack', 'Prod/Data'))).toEqual({ 'Prod/Data/Sessions': 'unchanged' });
  expect(verdicts(await plan(world, () => {}))).toEqual({ 'Shop/Outer/Inner/Sessions': 'remove' });
});

test.each(['strong', 'weak'])('a key from another stack is followed through a %s reference', async (strength) => {
  const build =
    (keyId: string): Build =>
    (stack, app) => {
      const keys = new Stack(app, 'Keys');
      for (const one of [stack, keys]) one.node.setContext('@aws-cdk/core:defaultCrossStackReferences', strength);
      sessions(stack, { encryptionKey: new kms.Key(keys, keyId) });
    };
  await deploy(world, build('Key'));
  expect((await plan(world, build('Key'))).only.verdict).toBe('unchanged');
  expect((await plan(world, build('Other'))).only.verdict).toBe('blocked');
});

test('an export from outside the app is looked up on every page', async () => {
  world.account.stacks.exports.set('first', 'x').set('name', 'sessions');
  expect((await plan(world, (stack) => sessions(stack, { featureGroupName: Fn.importValue('name') }))).only.name).toBe(
    'sessions',
  );
  expect(
    (await plan(world, (stack) => sessions(stack, { featureGroupName: Fn.importValue('none') }))).only.verdict,
  ).toBe('unknown');
});

test('a parameter has the passed value, or else the deployed one, or else its default', async () => {
  const build =
    (byDefault?: number): Build =>
    (stack) =>
      sessions(stack, {
        ttl: Ttl.days(new CfnParameter(stack, 'Days', { type: 'Number', default: byDefault }).valueAsNumber),
      });
  expect((await plan(world, build(5))).only.declaredTtl.text).toBe('5 days');
  expect(await plan(world, build())).toMatchObject({
    code: 2,
    only: { verdict: 'unknown', said: expect.stringMatching(/parameter Days/) },
  });
  await deploy(world, build(), { Days: '60' });
  expect((await plan(world, build(5))).only.verdict).toBe('unchanged');
  expect((await plan(world, build(5), '--parameters', 'Shop:Days=7', '--parameters', 'Days=8')).only.said).toMatch(
    /from 60 days to 7 days/,
  );
  expect((await world.run(['plan', '--parameters', 'days=7'])).stderr).toMatch(/No planned stack takes/);
});

test('what is known only at deployment is unknown, unless nothing that it depends on changes', async () => {
  const fromResource =
    (Seed: string): Build =>
    (stack) => {
      const resource = new CustomResource(stack, 'Text', {
        serviceToken: 'arn:aws:lambda:us-east-1:123456789012:function:f',
        properties: { Seed },
      });
      sessions(stack, { description: resource.ref });
    };
  await deploy(world, fromResource('a'));
  expect((await plan(world, fromResource('a'))).only.verdict).toBe('unchanged');
  expect((await plan(world, fromResource('b'))).only.verdict).toBe('unknown');
  const fromSsm = await plan(world, (stack) =>
    sessions(stack, { description: ssm.StringParameter.valueForStringParameter(stack, '/text') }),
  );
  expect(fromSsm.only).toMatchObject({ verdict: 'unknown', said: expect.stringMatching(/Parameter Store/) });
  expect(
    (
      await plan(world, (stack) =>
        sessions(stack, { description: new CfnDynamicReference(CfnDynamicReferenceService.SSM, 'text').toString() }),
      )
    ).only.verdict,
  ).toBe('unknown');
});

test('a condition that turns false removes the group, and one that is unknown says so', async () => {
  await deploy(world, (stack) => sessions(stack));
  const build: Build = (stack) => {
    const expression = Fn.conditionEquals(new CfnParameter(stack, 'Wanted').valueAsString, 'yes');
    (sessions(stack).node.defaultChild as CfnResource).cfnOptions.condition = new CfnCondition(stack, 'If', {
      expression,
    });
  };
  expect((await plan(world, build, '--parameters', 'Wanted=yes')).only.verdict).toBe('unchanged');
  expect((await plan(world, build, '--parameters', 'Wanted=no')).only.verdict).toBe('remove');
  expect((await plan(world, build)).only.verdict).toBe('unknown');
});

test('another account is read through its lookup role, and is unknown without it', async () => {
  const build: Build = (_, app) =>
    sessions(new Stack(app, 'Far', { env: { account: '210987654321', region: 'eu-west-1' } }));
  expect((await plan(world, build)).only).toMatchObject({ verdict: 'create', account: '210987654321' });
  const assumed = world.otherCalls.find(({ input }) => input.RoleArn?.includes('210987654321'));
  expect(assumed?.input.RoleArn).toBe(
    'arn:aws:iam::210987654321:role/cdk-hnb659fds-lookup-role-210987654321-eu-west-1',
  );
  expect(new Set(world.calls.map(({ caller }) => caller))).toEqual(new Set(['assumed']));
  world.account.denied.add('AssumeRole');
  expect(await plan(world, build)).toMatchObject({ code: 2, only: { kind: 'stack', path: 'Far', verdict: 'unknown' } });
});

test.each([
  ['UPDATE_IN_PROGRESS', 'unknown'],
  ['UPDATE_ROLLBACK_FAILED', 'unknown'],
  ['UPDATE_ROLLBACK_COMPLETE', 'unchanged'],
])('a stack that is %s is %s', async (status, verdict) => {
  await deploy(world, (stack) => sessions(stack));
  world.account.stacks.find('Shop').status = status;
  expect((await plan(world, (stack) => sessions(stack))).only.verdict).toBe(verdict);
});

test('a macro, and a nested template that is kept elsewhere, are unknown', async () => {
  expect((await plan(world, (stack) => (sessions(stack), stack.addTransform('Rewrite')))).only.said).toMatch(/macro/);
  const { only } = await plan(
    world,
    (stack) => new CfnStack(stack, 'Far', { templateUrl: 'https://example.com/t.json' }),
  );
  expect(only).toMatchObject({ kind: 'stack', path: 'Shop/Far', verdict: 'unknown' });
});

test('a deployed template may be YAML with short forms', async () => {
  await deploy(world, (stack) => (sessions(stack).node.defaultChild as CfnResource).overrideLogicalId('Group'));
  const shop = world.account.stacks.find('Shop');
  shop.parameters = { Keep: 'no' };
  shop.body = `
Parameters: { Keep: { Type: String } }
Conditions:
  Keeps: !Not [!Equals [!Ref Keep, !Sub 'n\${!o}']]
Resources:
  Group:
    Type: AWS::SageMaker::FeatureGroup
    DeletionPolicy: !If [Keeps, Retain, Delete]`;
  expect((await plan(world, () => {})).only.said).toMatch(/sessions is left behind/);
});

test('an app from a later CDK is read, and a broken one gives one line', async () => {
  synth(world, (stack) => sessions(stack));
  const file = join(world.folder, 'cdk.out', 'manifest.json');
  const manifest = JSON.parse(readFileSync(file, 'utf8'));
  writeFileSync(file, JSON.stringify({ ...manifest, version: '999.0.0' }));
  expect((await world.json('plan')).entries).toHaveLength(1);
  expect((await world.run(['plan', '--stack', 'Shpo'])).stderr).toBe(
    'error: The app has no stack "Shpo". Pass one of Shop.\n',
  );
  writeFileSync(file, JSON.stringify({ ...manifest, missing: [{ key: 'vpc' }] }));
  expect((await world.run(['plan'])).stderr).toMatch(/^error: .*context that was not looked up.*\n$/);
  writeFileSync(file, '{ "version":');
  expect(await world.run(['plan'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: .*can't be read. Run "npx cdk synth".*\n$/),
  });
});

test.each([
  ["may only assume the CDK's roles", (caller: string) => caller !== 'assumed'],
  ['may read more than the lookup role', (caller: string) => caller === 'assumed'],
])('an identity that %s can plan its own account', async (_, isDenied) => {
  await deploy(world, (stack) => sessions(stack));
  const check = ({ operation, caller }: any) => {
    const isSts = ['GetCallerIdentity', 'AssumeRole'].includes(operation);
    if (!isSts && isDenied(caller)) throw new ServiceError('AccessDeniedException', 'Not authorized.');
  };
  world.account.intercept = check;
  expect(await plan(world, (stack) => sessions(stack))).toMatchObject({ code: 0, only: { verdict: 'unchanged' } });
});

test('an identity that may not assume the lookup role reads its own account itself', async () => {
  world.account.denied.add('AssumeRole');
  expect(await plan(world, (stack) => sessions(stack))).toMatchObject({ code: 0, only: { verdict: 'create' } });
});

test('an item of a list parameter is a whole item', async () => {
  const { only } = await plan(world, (stack) => {
    const days = new CfnParameter(stack, 'Days', { type: 'CommaDelimitedList', default: '30,90' });
    sessions(stack, { ttl: Ttl.days(Token.asNumber(Fn.select(0, days.valueAsList))) });
  });
  expect(only.declaredTtl.text).toBe('30 days');
});

describe('--stack', () => {
  const build: Build = (shop, app) => {
    const [prod, dev] = [new Stage(app, 'Prod'), new Stage(app, 'Dev')];
    const stacks = [shop, new Stack(shop, 'Sub'), new Stack(prod, 'A'), new Stack(prod, 'B'), new Stack(dev, 'A')];
    for (const stack of stacks)
      new sagemaker.CfnFeatureGroup(stack, 'G', {
        featureGroupName: stack.node.addr,
        recordIdentifierFeatureName: 'id',
        eventTimeFeatureName: 'id',
        featureDefinitions: [{ featureName: 'id', featureType: 'String' }],
      });
  };

  test('takes a name, a path, a stage, a glob or an exclusion', async () => {
    synth(world, build);
    const selected = async (...patterns: string[]) =>
      (await world.json('plan', ...patterns.flatMap((one) => ['--stack', one]))).entries.map(({ path }: any) =>
        path.slice(0, -2),
      );
    expect(await selected('Shop')).toEqual(['Shop']);
    expect(await selected('Prod-A', 'Dev/A')).toEqual(['Dev/A', 'Prod/A']);
    for (const pattern of ['Prod', 'Prod/', 'Prod/*', 'Prod/{A,B}'])
      expect(await selected(pattern)).toEqual(['Prod/A', 'Prod/B']);
    expect(await selected('*')).toEqual(['Shop']);
    expect(await selected('**/A', '!Dev')).toEqual(['Prod/A']);
    expect(await selected('!Prod/*', '!Shop/*')).toEqual(['Dev/A', 'Shop']);
  });

  test('is an error if it selects nothing', async () => {
    synth(world, build);
    for (const pattern of ['Test/*', '', '!**']) {
      expect(await world.run(['plan', '--stack', pattern])).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/no stack|every stack/),
      });
    }
  });
});

test('renaming the parent of many groups prints a few lines for each, and each piece of advice once', async () => {
  const build =
    (parent: string): Build =>
    (stack) => {
      const scope = new Construct(stack, parent);
      for (let index = 0; index < 40; index++) sessions(scope, { featureGroupName: undefined }, `G${index}`);
    };
  await deploy(world, build('Old'));
  synth(world, build('New'));
  const { stdout } = await world.run(['plan']);
  expect(stdout.length).toBeLessThan(40 * 500);
  expect(stdout).toContain('renamed or moved to Shop/New/G7.');
  expect(stdout.match(/do not move with a construct/g)).toHaveLength(1);
});
