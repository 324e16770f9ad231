import { Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { FeatureStoreService } from '../../lib/testing/service';
import { errorsOf, newStack, only, templateOf, TTL_RESOURCE } from '../support/stacks';
import {
  AWKWARD,
  DECLARED,
  exportsOf,
  moduleWithOlderGlueNames,
  offline,
  OLDER_GLUE_NAMES,
  REFERRED,
} from './adopt-groups';
import { plan } from './apps';
import { eachWorld, type World } from './world';

let world: World;
eachWorld((next) => (world = next));
afterEach(() => jest.restoreAllMocks());

/** A module's one function. */
const load = (source: string) => Object.values<any>(exportsOf(source)).find((one) => typeof one === 'function');

test('plan calls the group of every printed module unchanged', async () => {
  const sources: string[] = [];
  for (const [name, request] of Object.entries(DECLARED)) {
    await world.createGroup(name, request);
    const { code, stdout, stderr } = await world.run(['adopt', name]);
    expect([name, code, stderr]).toEqual([name, 0, '']);
    sources.push(stdout);
  }
  for (const [name, [request, said]] of Object.entries(REFERRED)) {
    await world.createGroup(name, request);
    const { code, stdout } = await world.run(['adopt', name]);
    expect([code, stdout]).toEqual([2, expect.stringMatching(said)]);
    sources.push(stdout);
  }
  const { code, entries } = await plan(world, (stack) => sources.forEach((source) => load(source)(stack)));
  expect(entries.filter(({ verdict }: any) => verdict !== 'unchanged')).toEqual([]);
  expect([code, entries.length]).toEqual([0, sources.length - 1]);
});

test('text from the account stays text, in the code and on the terminal', async () => {
  await world.createGroup('awkward', DECLARED.awkward);
  const { stdout } = await world.run(['adopt', 'awkward']);
  const json = await world.run(['adopt', 'awkward', '--json']);
  expect((stdout + json.stdout).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}\p{Zl}]/u);
  await plan(world, (stack) => {
    load(JSON.parse(json.stdout).code)(stack);
    const template = Template.fromStack(stack);
    template.hasResourceProperties('AWS::SageMaker::FeatureGroup', { Description: AWKWARD });
    template.hasResourceProperties('Custom::FeatureGroupTtl', { Tags: [{ Key: 'team', Value: 'a b' }] });
  });
});

test('the module reads well, and a group can be named by its ARN', async () => {
  await world.createGroup('keys', {
    ...DECLARED.keys,
    ...offline('s3://history/a/', {
      DataCatalogConfig: { Catalog: 'AwsDataCatalog', Database: 'ml', TableName: 'keys' },
    }),
  });
  const { stdout } = await world.run(['adopt', 'arn:aws:sagemaker:us-east-1:123456789012:feature-group/keys'], {
    AWS_REGION: undefined,
  });
  expect(stdout).toMatchSnapshot();
});

test('a group that a stack holds must be retained before it is released', async () => {
  await world.createGroup('held');
  const resources = [
    { LogicalResourceId: 'G', PhysicalResourceId: 'held', ResourceType: 'AWS::SageMaker::FeatureGroup' },
  ];
  world.account.stacks.set('Old', { name: 'Old', status: 'CREATE_COMPLETE', body: '{}', parameters: {}, resources });
  expect((await world.json('adopt', 'held')).steps[1]).toMatch(
    /The stack Old holds the group.*Retain. Only then remove it/,
  );
});

test('each obstacle is a finding with a rule id', async () => {
  const rules: string[] = [];
  for (const [name, [request]] of Object.entries(REFERRED)) {
    await world.createGroup(name, request);
    const { findings, obstacles } = await world.json('adopt', name);
    expect(findings.map(({ text }: any) => text)).toEqual(obstacles);
    rules.push(...findings.map(({ rule }: any) => rule));
  }
  expect(rules).toEqual(['no-online-store', 'text-looks-like-reference', 'text-looks-like-reference']);
});

const provisioned = (ProvisionedReadCapacityUnits?: number, ProvisionedWriteCapacityUnits?: number) => ({
  ThroughputConfig: { ThroughputMode: 'Provisioned', ProvisionedReadCapacityUnits, ProvisionedWriteCapacityUnits },
});

// The local store can't create some of these, so each is put into the answer that describes the group.
test.each<[string, object, boolean?]>([
  ['readCapacity is 0', provisioned(0, 5)],
  ['writeCapacity is 40001', provisioned(5, 40_001)],
  ['writeCapacity is undefined', provisioned(5)],
  ['description', { Description: 'x'.repeat(129) }],
  ['offlineStore.prefix', offline('s3://history/履歴'), true],
  ['offlineStore.prefix', offline(`s3://history/${'x'.repeat(1_000)}`), true],
  ['offlineStore.prefix', offline('s3://history/s3://history'), true],
  [
    'dataCatalog.database',
    offline('s3://history', { DataCatalogConfig: { ...OLDER_GLUE_NAMES, Database: '履歴' } }),
    true,
  ],
  ['bucket name', offline('s3://old..history/a'), true],
  ['bucket name', offline(`s3://${'x'.repeat(64)}`), true],
  ['is not in us-east-1', offline('s3://history', {}, 'arn:aws:kms:eu-west-1:123456789012:key/1')],
  ['InMemory', { ...DECLARED.memory, ...offline('s3://history') }],
  ['Iceberg', offline('s3://history', { TableFormat: 'Iceberg', DisableGlueTableCreation: true })],
])(
  'a value that the construct refuses is a finding, and the module manages the TTL: %s (%#)',
  async (said, values, isLeftOut = false) => {
    await world.createGroup('odd');
    const { call } = FeatureStoreService.prototype;
    jest.spyOn(FeatureStoreService.prototype, 'call').mockImplementation(async function (this: any, request) {
      return { ...(await call.call(this, request)), ...(request.operation === 'DescribeFeatureGroup' && values) };
    });
    for (const [flags, code] of [
      [[], 2],
      [['--ttl-only'], 0],
    ] as const) {
      const outcome = await world.run(['adopt', 'odd', '--json', ...flags]);
      const json = JSON.parse(outcome.stdout);
      expect([outcome.code, json.form]).toEqual([code, 'ttl']);
      if (code === 2)
        expect(json.findings).toContainEqual({
          rule: 'value-refused',
          level: 'problem',
          text: expect.stringContaining(said),
        });
      expect(json.notes.some((note: string) => note.includes('is left out'))).toBe(isLeftOut);
      const stack = newStack({ env: { account: '123456789012', region: 'us-east-1' } });
      load(json.code)(stack);
      expect([only(templateOf(stack), TTL_RESOURCE).Properties.FeatureGroupName, errorsOf(stack)]).toEqual(['odd', []]);
    }
  },
);

test('the JSON for one group has the members of the first release', async () => {
  await world.createGroup('user-sessions');
  const { stdout, code } = await world.run(['adopt', 'user-sessions', '--json']);
  expect([code, JSON.parse(stdout)]).toMatchObject([
    0,
    {
      name: 'user-sessions',
      arn: 'arn:aws:sagemaker:us-east-1:123456789012:feature-group/user-sessions',
      obstacles: [],
      steps: expect.arrayContaining([expect.stringMatching(/^Call addUserSessions\(this\)/)]),
      notes: expect.arrayContaining([expect.stringMatching(/--ttl-only is easier/)]),
      code: expect.stringContaining('export function addUserSessions(scope: Construct): FeatureGroupWithTtl'),
    },
  ]);
});

test('Glue names that a new group could not have are kept, in a declaration and in a reference', () => {
  const stack = new Stack();
  load(moduleWithOlderGlueNames('typescript', 'whole'))(stack);
  Template.fromStack(stack).hasResourceProperties('AWS::SageMaker::FeatureGroup', {
    OfflineStoreConfig: { DataCatalogConfig: OLDER_GLUE_NAMES },
  });
  expect(load(moduleWithOlderGlueNames('typescript', 'ttl'))(new Stack()).featureGroupName).toBe('older');
});
