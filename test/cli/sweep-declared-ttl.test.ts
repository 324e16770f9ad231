import { Aws } from '../../lib/cli/aws';
import { CONFIG_STATE } from '../../lib/core/enforcer-config';
import { SYSTEM_CLOCK } from '../../lib/engine/step';
import { ACCOUNT } from '../support/account';
import { callsOf, daysAgo, put, remaining } from './records';
import type { FakeStack } from '../support/fake-stacks';
import { eachWorld, online, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const DELETE = ['sweep', 'sessions', '--delete', '--yes'];
const GROUP = 'AWS::SageMaker::FeatureGroup';
const days = (Value: unknown) => ({ Unit: 'Days', Value });
const group = (TtlDuration?: unknown, FeatureGroupName = 'sessions') => ({
  Type: GROUP,
  Properties: { FeatureGroupName, OnlineStoreConfig: { EnableOnlineStore: true, TtlDuration } },
});
const ttlResource = (TtlDuration: unknown, FeatureGroupName: unknown = 'sessions') => ({
  Type: 'Custom::FeatureGroupTtl',
  Properties: { FeatureGroupName, TtlDuration },
});

function deploy(name: string, template: any, parameters = {}, more: Partial<FakeStack> = {}) {
  const holdsGroup = template.Resources.Group !== undefined;
  const resources = holdsGroup
    ? [{ LogicalResourceId: 'Group', PhysicalResourceId: 'sessions', ResourceType: GROUP }]
    : [];
  world.account.stacks.set(name, {
    name,
    status: 'CREATE_COMPLETE',
    body: JSON.stringify(template),
    parameters,
    resources,
    ...more,
  });
}

beforeEach(async () => {
  await world.createGroup('sessions', online(7));
  await put(world, { old: daysAgo(45), middle: daysAgo(10) });
});
afterEach(() => jest.restoreAllMocks());

test.each<[string, () => void, RegExp]>([
  ['the group', () => deploy('Shop', { Resources: { Group: group(days(30)) } }), /Shop declares 30 days/],
  ['a shorter TTL', () => deploy('Shop', { Resources: { Group: group(days(1)) } }), /Shop declares 1 day/],
  ['no TTL', () => deploy('Shop', { Resources: { Group: group() } }), /Shop declares no TTL/],
  [
    'a parameter',
    () => {
      const Parameters = { Days: { Type: 'Number', Default: 7 } };
      deploy('Shop', { Parameters, Resources: { Group: group(days({ Ref: 'Days' })) } }, { Days: '30' });
    },
    /Shop declares 30 days/,
  ],
  [
    'a FeatureGroupTtl beside the group',
    () => deploy('Shop', { Resources: { Group: group(), Ttl: ttlResource(days(30), { Ref: 'Group' }) } }),
    /Shop declares 30 days/,
  ],
  [
    'a FeatureGroupTtl for a group that no stack holds',
    () => deploy('Retention', { Resources: { Ttl: ttlResource(days('30')) } }),
    /Retention declares 30 days/,
  ],
  [
    'a condition that only names another',
    () =>
      deploy('Shop', {
        Conditions: { IsProd: { 'Fn::Equals': ['a', 'b'] }, IsShort: { Condition: 'IsProd' } },
        Resources: { Group: group(days({ 'Fn::If': ['IsShort', 7, 90] })) },
      }),
    /Shop declares 90 days/,
  ],
  [
    'a FeatureGroupTtl that imports the name',
    () => {
      const outputs = [{ OutputKey: 'Name', OutputValue: 'sessions', ExportName: 'name' }];
      deploy('Names', { Resources: {} }, {}, { outputs });
      deploy('Retention', { Resources: { Ttl: ttlResource(days(30), { 'Fn::ImportValue': 'name' }) } });
    },
    /Retention declares 30 days/,
  ],
  [
    "a FeatureGroupTtl that takes the name from a nested stack's output",
    () => {
      const outputs = [{ OutputKey: 'Name', OutputValue: 'sessions' }];
      deploy('Inner', { Resources: { Group: group() } }, {}, { outputs, parent: 'Shop' });
      const Ttl = ttlResource(days(30), { 'Fn::GetAtt': ['Inner', 'Outputs.Name'] });
      deploy('Shop', { Resources: { Inner: { Type: 'AWS::CloudFormation::Stack' }, Ttl } });
    },
    /Shop declares 30 days/,
  ],
  [
    "a stack that is hidden by another stack's table with the same name",
    () => {
      const table = { LogicalResourceId: 'T', PhysicalResourceId: 'sessions', ResourceType: 'AWS::DynamoDB::Table' };
      deploy('Tables', { Resources: {} }, {}, { resources: [table] });
      deploy('Shop', { Resources: { Group: group(days(30)) } });
    },
    /Shop declares 30 days/,
  ],
])('a live TTL that differs from the one declared by %s needs --older-than', async (_, arrange, said) => {
  arrange();
  const { code, stderr } = await world.run(DELETE);
  expect([code, callsOf(world, 'ListRecords')]).toEqual([1, []]);
  expect(stderr).toMatch(said);
  expect(stderr).toMatch(/default TTL of 7 days.*Nothing was deleted.*--older-than/);
  expect(await world.json(...DELETE, '--older-than', '30d')).toMatchObject({ code: 0, deleted: 1 });
  expect(await remaining(world)).toEqual(['middle']);
});

test.each<[string, () => void]>([
  ['no stack holds the group', () => {}],
  [
    'it is the same in another unit',
    () => deploy('Shop', { Resources: { Group: group({ Unit: 'Weeks', Value: 1 }) } }),
  ],
  [
    "other TTLs are another group's, or switched off by a condition",
    () =>
      deploy('Shop', {
        Conditions: { Never: { 'Fn::Equals': ['a', 'b'] } },
        Resources: {
          Group: group(days(7)),
          Other: group(days(30), 'other'),
          OtherTtl: ttlResource(days(30), { Ref: 'Other' }),
          Unused: { ...ttlResource(days(30)), Condition: 'Never' },
        },
      }),
  ],
  [
    'one stack holds the group and another its TTL',
    () => {
      deploy('Shop', { Resources: { Group: group() } });
      deploy('Retention', { Resources: { Ttl: ttlResource(days(7)) } });
    },
  ],
  [
    "the group's own stack gives it, and neither the other stacks nor the state machines may be listed",
    () => {
      deploy('Shop', { Resources: { Group: group(days(7)) } });
      world.account.intercept = ({ operation, input }) => {
        if (
          ['ListStacks', 'ListStateMachines'].includes(operation) ||
          (operation === 'DescribeStacks' && !input.StackName)
        ) {
          throw Object.assign(new Error('Not authorized.'), { name: 'AccessDenied' });
        }
      };
    },
  ],
])('the live TTL is used if %s', async (_, arrange) => {
  arrange();
  const stderr = expect.not.stringContaining('warning');
  expect(await world.json(...DELETE)).toMatchObject({ code: 0, deleted: 2, stderr });
});

test.each<[string, () => unknown, RegExp]>([
  ['may not find the stack', () => world.account.denied.add('DescribeStackResources'), /DescribeStackResources/],
  ['may not read the template', () => world.account.denied.add('GetTemplate'), /GetTemplate/],
  [
    'cannot know the declared value',
    () => deploy('Shop', { Resources: { Group: group(days({ 'Fn::ImportValue': 'Days' })) } }),
    /comes from the export Days/,
  ],
  [
    'cannot know a hidden parameter',
    () => {
      const Parameters = { Days: { Type: 'Number', Default: 7, NoEcho: true } };
      deploy('Shop', { Parameters, Resources: { Group: group(days({ Ref: 'Days' })) } }, { Days: '****' });
    },
    /comes from the parameter Days/,
  ],
  [
    'cannot know whether a FeatureGroupTtl exists',
    () =>
      deploy('Shop', {
        Conditions: { A: { Condition: 'B' }, B: { Condition: 'A' } },
        Resources: { Group: group(), Ttl: { ...ttlResource(days(7)), Condition: 'A' } },
      }),
    /comes from the condition A/,
  ],
  [
    'cannot know which group a FeatureGroupTtl names',
    () => deploy('Shop', { Resources: { Ttl: ttlResource(days(30), '{{resolve:ssm:name}}') } }),
    /name in the stack Shop comes from a dynamic reference/,
  ],
  [
    'may not read a stack that could hold a FeatureGroupTtl',
    () => {
      deploy('Shop', { Resources: {} });
      world.account.denied.add('GetTemplate');
    },
    /GetTemplate/,
  ],
  [
    'may not list the stacks, when none holds the group',
    () => {
      deploy('Shop', { Resources: {} });
      world.account.denied.add('DescribeStacks');
    },
    /DescribeStacks/,
  ],
  [
    'finds the stack in the middle of a deployment',
    () => deploy('Shop', { Resources: { Group: group(days(7)) } }, {}, { status: 'UPDATE_IN_PROGRESS' }),
    /Shop is UPDATE_IN_PROGRESS/,
  ],
  [
    'may not ask about an enforcer in a parent stack',
    () => {
      deploy('Shop', { Resources: { Group: group(days(7)) } }, {}, { parent: 'Root' });
      const Result = { mode: 'ENFORCE', targets: [{ store: 'online', name: 'sessions' }] };
      const Properties = { DefinitionString: JSON.stringify({ States: { [CONFIG_STATE]: { Result } } }) };
      deploy('Root', { Resources: { Machine: { Type: 'AWS::StepFunctions::StateMachine', Properties } } });
      world.account.denied.add('ListStateMachines');
    },
    /waiting period of the enforcer in Root/,
  ],
  ['gets no answer in time', () => jest.spyOn(SYSTEM_CLOCK, 'sleep').mockResolvedValue(), /took too long/],
])('a sweep that %s needs --older-than', async (_, arrange, said) => {
  deploy('Shop', { Resources: { Group: group(days(30)) } });
  arrange();
  const { code, stderr } = await world.run(DELETE);
  expect([code, callsOf(world, 'ListRecords')]).toEqual([1, []]);
  expect(stderr).toMatch(said);
  expect(stderr).toMatch(/Nothing was deleted.*--older-than/);
  jest.restoreAllMocks();
  expect(await world.json(...DELETE, '--older-than', '30d')).toMatchObject({ code: 0, deleted: 1 });
});

test("a group of another account needs --older-than, because that account's stacks can't be read", async () => {
  const { FeatureGroupArn } = await world.sagemaker.describeFeatureGroup({ FeatureGroupName: 'sessions' });
  const args = ['sweep', FeatureGroupArn!, '--delete', '--yes'];
  const identity = jest.spyOn(Aws.prototype, 'identity');
  identity.mockResolvedValueOnce({ partition: 'aws', account: '999999999999', arn: '' });
  expect(await world.run(args)).toMatchObject({ code: 1, stderr: expect.stringMatching(/for another.*--older-than/) });
  expect(await world.json(...args)).toMatchObject({ code: 0, deleted: 2 });
});

test("with --older-than, the question says that an enforcer's limit may be waiting", async () => {
  const targets = [{ store: 'online', name: 'sessions', ttl: days(7) }];
  const stackId = `arn:aws:cloudformation:us-east-1:${ACCOUNT}:stack/Shop/1`;
  const Result = { formatVersion: 1, mode: 'ENFORCE', stackId, workBucket: 'unreadable', targets };
  Object.assign(world.account.answers, {
    ListStateMachines: () => ({ stateMachines: [{ name: 'Run', stateMachineArn: 'Run' }] }),
    DescribeStateMachine: () => ({ definition: JSON.stringify({ States: { [CONFIG_STATE]: { Result } } }) }),
  });
  const { stderr } = await world.run(['sweep', 'sessions', '--delete', '--older-than', '7d'], {}, 'no\n');
  expect(stderr).toMatch(/limit of 7 days in the enforcer Run may still be in its waiting period[^]*Type the group's/);
});

test('a count calls no other service, and a sweep with --older-than never calls CloudFormation', async () => {
  await world.json('sweep', 'sessions');
  expect(world.otherCalls).toEqual([]);
  await world.json(...DELETE, '--older-than', '30d');
  expect(world.otherCalls.map(({ operation }) => operation)).toEqual(['ListStateMachines']);
});
