import { App, Aspects, Stack } from 'aws-cdk-lib';
import { Ttl, TtlPolicy } from '../../lib';
import { errorsOf, GROUP, resourcesOf, templateOf } from '../support/stacks';
import { createFleet, DECLARED, exportsOf, REFERRED } from './adopt-groups';
import { plan } from './apps';
import { eachWorld, online, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const ARN = 'arn:aws:sagemaker:us-east-1:123456789012:feature-group';

/** `code` is the module here, and `exit` the exit code. */
async function adopt(...args: string[]) {
  const { code: exit, stdout, stderr } = await world.run(['adopt', ...args, '--json']);
  const json = stdout === '' ? {} : JSON.parse(stdout);
  return { exit, stdout, stderr, ...json, names: json.groups?.map(({ name }: any) => name) };
}

async function createThree(): Promise<void> {
  const team = (Value: string) => ({ Tags: [{ Key: 'team', Value }] });
  await world.createGroup('user-clicks', { ...online(7), ...team('ads') });
  await world.createGroup('User-views', team('search'));
  await world.createGroup('products', { ...online(365), ...team('ads') });
}

test.each([[[]], [['--ttl-only']]])('with %j, one module adds every group, and plan finds no change', async (flags) => {
  const names = await createFleet(world);
  const { exit, code } = await adopt('--name', '*', ...flags);
  let added: Record<string, any> = {};
  const result = await plan(world, (stack) => (added = exportsOf(code).addFeatureGroups(stack)));
  expect(Object.keys(added).sort()).toEqual(names.sort());
  expect(Object.entries(added).filter(([name, group]) => group.node.id !== name)).toEqual([]);
  expect(result.entries.filter(({ verdict }: any) => verdict !== 'unchanged')).toEqual([]);
  expect([exit, result.code, result.entries.length]).toEqual([2, 0, names.length - 1]);
});

test('--ttl-only declares no group, and needs only an online store', async () => {
  await createFleet(world);
  const { code, groups, steps, stderr } = await adopt('--name', '*', '--ttl-only');
  const stack = new Stack();
  exportsOf(code).addFeatureGroups(stack);
  expect(resourcesOf(templateOf(stack), GROUP)).toEqual([]);
  expect(groups.filter(({ form }: any) => form !== 'ttl')).toMatchObject([
    { name: 'archive', form: 'reference', findings: [{ rule: 'no-online-store' }] },
  ]);
  expect(stderr).toBe('warning: archive: It has no online store, and a TTL applies only there.\n');
  expect(steps.join()).not.toMatch(/import/);
  expect(await adopt('reference', '--ttl-only')).toMatchObject({ exit: 0, name: 'reference', obstacles: [] });
});

test('a group has the same logical ids alone as in a fleet', async () => {
  await createThree();
  const idsOf = async (...names: string[]) => {
    const stack = new Stack();
    exportsOf((await adopt(...names)).code).addProducts(stack);
    return Object.keys(templateOf(stack).Resources);
  };
  expect(await idsOf('user-clicks', 'products')).toEqual(await idsOf('products'));
});

test('--schemas-only imports no CDK, and has collections too', async () => {
  await world.createGroup('customers', DECLARED.customers);
  await world.createGroup('lists', DECLARED.collections);
  const { exit, code } = await adopt('customers', 'lists', '--schemas-only');
  expect(code.match(/from '.*'/g)).toEqual(["from 'cdk-feature-store-ttl/runtime'"]);
  expect(exportsOf(code).customersSchema).toEqual(exportsOf((await adopt('customers')).code).customersSchema);
  expect(exportsOf(code).customersSchema).toMatchObject({ recordIdentifierFeatureName: 'customer_id' });
  expect([exit, exportsOf(code).listsSchema.features.slice(2)]).toEqual([
    0,
    [
      { name: 'seen', type: 'String', collectionType: 'List' },
      { name: 'taste', type: 'Fractional', collectionType: 'Vector', dimension: 3 },
    ],
  ]);
});

test('--schemas-only leaves out a schema that the construct refuses', async () => {
  await world.createGroup('customers', DECLARED.customers);
  await world.createGroup('twins');
  world.account.store.service.controlPlane.get('twins').features.push({ FeatureName: 'ID', FeatureType: 'String' });
  const { exit, code, groups } = await adopt('customers', 'twins', '--schemas-only');
  expect(Object.keys(exportsOf(code))).toEqual(['customersSchema']);
  expect([exit, groups[1]]).toMatchObject([2, { form: 'none', findings: [{ rule: 'schema-refused' }] }]);
});

test.each([
  [
    ['user-clicks', 'products'],
    ['products', 'user-clicks'],
  ],
  [
    ['user-clicks,', ' products'],
    ['products', 'user-clicks'],
  ],
  [['products', `${ARN}/products`], ['products']],
  [
    ['--name', 'user-*'],
    ['User-views', 'user-clicks'],
  ],
  [
    ['--name', '*clicks', '--name', 'prod*'],
    ['products', 'user-clicks'],
  ],
  [
    ['--tag', 'team=ads'],
    ['products', 'user-clicks'],
  ],
  [['--tag', 'team=ads', '--name', 'user-*'], ['user-clicks']],
])('%j selects %j', async (args, expected) => {
  await createThree();
  const { exit, names } = await adopt(...args);
  expect([exit, names.sort()]).toEqual([0, expected]);
});

test.each([
  [[], /Name at least one group/],
  [['products', 'typo', 'other'], /no feature group "typo", "other" in us-east-1/],
  [['user-*'], /Write --name "user-\*"/],
  [['--name', 'user-clicks', 'products'], /not both: "products" was read as a group/],
  [['--name', 'user-*,typo*'], /matches "typo\*"/],
  [['--tag', 'team=nobody'], /matches "team=nobody".*us-east-1/],
  [['--tag', 'team=search', '--tag', 'stage'], /matches "stage"/],
  [[`${ARN}/products`, `${ARN.replace('us-east-1', 'eu-west-1')}/a`], /regions us-east-1, eu-west-1/],
  [['products', '--language', 'java'], /Write typescript or python/],
  [['products', '--ttl-only', '--schemas-only'], /cannot be used with/],
])('%j prints no module, and says why', async (args, message) => {
  await createThree();
  expect(await adopt(...args)).toMatchObject({ exit: 1, stdout: '', stderr: expect.stringMatching(message) });
});

describe('a group that is being created', () => {
  eachWorld((next) => (world = next), { createSeconds: 60 });

  test('is an error if it is named, and a finding if a filter matches it', async () => {
    await world.createGroup('clicks');
    world.account.store.clock.advance(Ttl.minutes(2));
    await world.createGroup('products');
    expect(await adopt('clicks', 'products')).toMatchObject({ exit: 1, stderr: expect.stringMatching(/is Creating/) });
    const { exit, groups, code } = await adopt('--name', '*');
    expect([exit, groups]).toMatchObject([
      2,
      [{ form: 'whole' }, { form: 'none', findings: [{ rule: 'not-created' }] }],
    ]);
    expect(code).not.toMatch(/products/i);
  });
});

test('one step names all of the groups that a stack holds', async () => {
  await createThree();
  const resources = ['products', 'user-clicks'].map((name) => ({
    LogicalResourceId: name,
    PhysicalResourceId: name,
    ResourceType: GROUP,
  }));
  world.account.stacks.set('Old', { name: 'Old', status: 'CREATE_COMPLETE', body: '{}', parameters: {}, resources });
  expect((await adopt('--name', '*')).steps[1]).toMatch(/Old holds products, user-clicks, and only.*Retain/);
  expect((await adopt('--name', '*', '--ttl-only')).steps[1]).toMatch(/Old holds products, user-clicks. Make sure/);
});

describe('under a TtlPolicy', () => {
  function refused(code: string, exempt: string[] = []): string[] {
    const app = new App();
    const stack = new Stack(app, 'Shop');
    const groups = exportsOf(code).addFeatureGroups(stack);
    for (const name of exempt) TtlPolicy.exempt(groups[name], 'Being imported');
    Aspects.of(app).add(new TtlPolicy({ maximum: Ttl.days(90) }));
    return errorsOf(stack).map((error) => /no-ttl|ttl-over-maximum/.exec(error)![0]);
  }

  test('a group with a missing or long TTL needs an exemption for its import', async () => {
    await createThree();
    const { code } = await adopt('--name', '*');
    expect(refused(code).sort()).toEqual(['no-ttl', 'ttl-over-maximum']);
    expect(refused(code, ['User-views', 'products'])).toEqual([]);
  });

  test('with --ttl-only it is enough to edit the TTLs', async () => {
    await createThree();
    const { code } = await adopt('--name', '*', '--ttl-only');
    expect(refused(code).sort()).toEqual(['no-ttl', 'ttl-over-maximum']);
    expect(refused(code.replace(/Ttl\.(none\(\)|days\(365\))/g, 'Ttl.days(30)'))).toEqual([]);
  });
});

test.each([[['--ttl-only']], [['--language', 'Python']]])("a fleet's module with %j reads well", async (flags) => {
  await world.createGroup('user-clicks', online(7));
  await world.createGroup('awkward', DECLARED.awkward);
  await world.createGroup('archive', REFERRED.archive[0]);
  const { stdout } = await world.run(['adopt', '--name', '*', ...flags]);
  expect(stdout.replace(/_\d{10}/g, '_TIME')).toMatchSnapshot();
});
