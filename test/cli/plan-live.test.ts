import { RemovalPolicy, Tags, type Stack } from 'aws-cdk-lib';
import { FeatureGroupTtl, FeatureGroupWithTtl, FeatureType, Ttl } from '../../lib';
import { deploy, FEATURES, loseNonAscii, plan, sessions } from './apps';
import { eachWorld, OFFLINE, online, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const FeatureGroupName = 'sessions';
const city = { name: 'city', type: FeatureType.STRING };

describe('drift', () => {
  beforeEach(() => deploy(world, (stack) => sessions(stack)));

  test('of the TTL says whether the deployment repairs it', async () => {
    await world.setTtl('sessions', 365);
    const same = await plan(world, (stack) => sessions(stack));
    expect([same.code, same.only.verdict]).toEqual([2, 'drifted']);
    expect(same.only.said).toMatch(
      /live TTL is 365 days, but the stack has 90 days. This deployment does not repair that.*TtlEnforcer/,
    );
    const edited = await plan(world, (stack) => sessions(stack, { features: [...FEATURES, city] }));
    expect(edited.only.said).toMatch(/This deployment overwrites it.*shortens from 365 days to 90 days/);
    expect((await plan(world, (stack) => sessions(stack, { ttl: Ttl.hours(2_160) }))).only.said).toMatch(
      /overwrites it/,
    );
    expect((await plan(world, (stack) => sessions(stack, { ttl: Ttl.days(365) }))).only.verdict).toBe('in-place');
  });

  test('of the features ends when they are declared', async () => {
    await world.sagemaker.updateFeatureGroup({
      FeatureGroupName,
      FeatureAdditions: [{ FeatureName: 'city', FeatureType: 'String' }],
    });
    expect((await plan(world, (stack) => sessions(stack))).only.verdict).toBe('drifted');
    expect((await plan(world, (stack) => sessions(stack, { features: [...FEATURES, city] }))).only.verdict).toBe(
      'in-place',
    );
  });

  test('of the throughput is found', async () => {
    const ThroughputConfig = {
      ThroughputMode: 'Provisioned',
      ProvisionedReadCapacityUnits: 1,
      ProvisionedWriteCapacityUnits: 2,
    } as const;
    await world.sagemaker.updateFeatureGroup({ FeatureGroupName, ThroughputConfig });
    expect((await plan(world, (stack) => sessions(stack))).only.said).toMatch(
      /live throughput is 1 read and 2 write units/,
    );
  });

  test('of a create-only value is found, and a move to Standard_V2 is none', async () => {
    await world.sagemaker.updateFeatureGroup({ FeatureGroupName, OnlineStoreConfig: { StorageType: 'Standard_V2' } });
    expect((await plan(world, (stack) => sessions(stack))).only.verdict).toBe('unchanged');
    const shop = world.account.stacks.find('Shop');
    shop.body = shop.body.replace('"EventTimeFeatureName"', '"Description": "Other", $&');
    const { only } = await plan(world, (stack) => sessions(stack, { description: 'Other' }));
    expect(only).toMatchObject({ verdict: 'drifted', said: expect.stringMatching(/declared as "Other" but is unset/) });
  });

  test('by deletion blocks any edit', async () => {
    await world.sagemaker.deleteFeatureGroup({ FeatureGroupName });
    expect((await plan(world, (stack) => sessions(stack))).only.verdict).toBe('drifted');
    expect((await plan(world, (stack) => sessions(stack, { ttl: Ttl.days(1) }))).only.verdict).toBe('blocked');
  });
});

describe('a group that exists outside the stack', () => {
  const features = FEATURES.slice(0, 2);
  beforeEach(() => world.createGroup('sessions', online(90)));

  test('is unchanged if it is declared as it is, and needs an import', async () => {
    const { code, only } = await plan(world, (stack) => sessions(stack, { features }));
    expect([code, only.verdict, only.needsImport]).toEqual([0, 'unchanged', true]);
    expect(only.said).toMatch(/RemovalPolicy.RETAIN first.*--import-existing-resources/);
  });

  test('is a finding if it is declared with another TTL', async () => {
    const result = await plan(world, (stack) => sessions(stack, { features, ttl: Ttl.days(1) }));
    expect(result).toMatchObject({ code: 2, only: { verdict: 'in-place', needsImport: true } });
  });

  test.each<[object, RegExp]>([
    [{ description: 'Other' }, /Description is declared as "Other" but is unset.*feature-ttl adopt sessions/],
    [{ features: FEATURES }, /the group lacks 1 feature: clicks/],
    [{ removalPolicy: RemovalPolicy.DESTROY }, /RemovalPolicy.RETAIN, which an import needs/],
  ])('is blocked by %j', async (edit, said) => {
    const { only } = await plan(world, (stack) => sessions(stack, { features, ...edit }));
    expect(only).toMatchObject({ verdict: 'blocked', said: expect.stringMatching(said) });
  });

  test('is blocked if another stack has it', async () => {
    const resources = [
      { LogicalResourceId: 'G', PhysicalResourceId: 'sessions', ResourceType: 'AWS::SageMaker::FeatureGroup' },
    ];
    world.account.stacks.set('Old', { name: 'Old', status: 'CREATE_COMPLETE', body: '{}', parameters: {}, resources });
    const { only } = await plan(world, (stack) => sessions(stack, { features }));
    expect(only).toMatchObject({
      verdict: 'blocked',
      needsImport: false,
      said: expect.stringMatching(/belongs to the stack Old/),
    });
  });
});

describe('a FeatureGroupTtl', () => {
  const build = (ttl: Ttl) => (stack: Stack) =>
    new FeatureGroupTtl(stack, 'Ttl', {
      featureGroup: FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Group', 'sessions'),
      ttl,
    });

  test('is blocked without a group, or without an online store', async () => {
    expect((await plan(world, build(Ttl.days(1)))).only).toMatchObject({
      verdict: 'blocked',
      said: expect.stringMatching(/no such group/),
    });
    await world.createGroup('sessions', { ...OFFLINE, OnlineStoreConfig: undefined });
    expect((await plan(world, build(Ttl.days(1)))).only).toMatchObject({
      verdict: 'blocked',
      said: expect.stringMatching(/no online store/),
    });
  });

  test('changes the TTL in place, sees drift, and leaves the TTL when it goes', async () => {
    await world.createGroup('sessions', online(90));
    expect((await plan(world, build(Ttl.days(30)))).only).toMatchObject({
      verdict: 'in-place',
      path: 'Shop/Ttl',
      said: expect.stringMatching(/sweep/),
    });
    await deploy(world, build(Ttl.days(90)));
    expect((await plan(world, build(Ttl.days(90)))).only.verdict).toBe('unchanged');
    await world.setTtl('sessions', 1);
    expect((await plan(world, build(Ttl.days(90)))).only.verdict).toBe('drifted');
    expect((await plan(world, () => {})).only).toMatchObject({
      verdict: 'unchanged',
      said: expect.stringMatching(/keeps the one/),
    });
  });
});

describe('drift is not called repaired when the handler will not run', () => {
  const notRepaired = [{ rule: 'ttl-drift', repairedByDeployment: false }];

  test('because only its code is new', async () => {
    await deploy(world, (stack) => sessions(stack));
    const shop = world.account.stacks.find('Shop');
    expect(shop.body).toMatch(/[0-9a-f]{64}\.zip/);
    shop.body = shop.body.replace(/[0-9a-f]{64}\.zip/, 'older.zip');
    await world.setTtl('sessions', 365);
    expect((await plan(world, (stack) => sessions(stack))).only.reasons).toMatchObject(notRepaired);
  });

  test('because the deployed template only lost its text outside ASCII', async () => {
    const features = FEATURES.map((one) => ({
      ...one,
      description: `Café ${one.name} 🙂?`,
      parameters: { 部门: '一', 名称: '二' },
    }));
    const build = (stack: Stack) => Tags.of(sessions(stack, { features })).add('city', 'Zürich');
    await deploy(world, build);
    await world.sagemaker.addTags({
      ResourceArn: (await world.sagemaker.describeFeatureGroup({ FeatureGroupName })).FeatureGroupArn,
      Tags: [{ Key: 'city', Value: 'Zürich' }],
    });
    loseNonAscii(world);
    expect((await plan(world, build)).only.verdict).toBe('unchanged');
    await world.setTtl('sessions', 365);
    expect((await plan(world, build)).only.reasons).toMatchObject(notRepaired);
  });
});

describe.each([
  ['keeps', () => {}],
  ['loses', loseNonAscii],
])('when the deployed template %s text outside ASCII', (_, readBack) => {
  const tagged = (creationTags: Record<string, string>) => (stack: Stack) => sessions(stack, { creationTags });

  test.each([[{ 部门: '广告' }], [{ 团队: '增长' }]])(
    'an edit of the creation tags to %j is blocked',
    async (edited) => {
      await deploy(world, tagged({ 部门: '增长' }));
      readBack(world);
      expect((await plan(world, tagged({ 部门: '增长' }))).only.verdict).toBe('unchanged');
      expect((await plan(world, tagged(edited))).only.verdict).toBe('blocked');
    },
  );
});

test('a creation tag that neither the template nor the group shows is unknown', async () => {
  const build = (stack: Stack) => Tags.of(sessions(stack, { creationTags: { team: '增长' } })).add('team', 'ads');
  await deploy(world, build);
  loseNonAscii(world);
  expect((await plan(world, build)).only.rules).toContain('creation-tag-unreadable');
});

test('a FeatureGroupTtl that moves to another group leaves the first one unmanaged', async () => {
  const build = (name: string) => (stack: Stack) =>
    new FeatureGroupTtl(stack, 'Ttl', {
      featureGroup: FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Group', name),
      ttl: Ttl.days(90),
    });
  for (const name of ['sessions', 'visits']) await world.createGroup(name, online(90));
  await deploy(world, build('sessions'));
  const { code, entries } = await plan(world, build('visits'), '--fail-on', 'ttl-unmanaged');
  expect([code, entries]).toMatchObject([
    2,
    [
      { name: 'visits', rules: [] },
      { name: 'sessions', rules: ['ttl-unmanaged'] },
    ],
  ]);
});
