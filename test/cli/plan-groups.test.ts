import {
  aws_iam as iam,
  aws_kms as kms,
  aws_s3 as s3,
  aws_sagemaker as sagemaker,
  RemovalPolicy,
  Tags,
  type Stack,
} from 'aws-cdk-lib';
import { FeatureType, StorageType, Throughput, Ttl } from '../../lib';
import { deploy, FEATURES, plan, sessions, synth } from './apps';
import { eachWorld, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const extra = (name: string) => ({ name, type: FeatureType.STRING });

test('a group that does not exist is created', async () => {
  const { code, only, formatVersion } = await plan(world, (stack) => sessions(stack));
  expect([code, formatVersion]).toEqual([0, 1]);
  expect(only).toMatchObject({
    kind: 'group',
    path: 'Shop/Sessions',
    name: 'sessions',
    verdict: 'create',
    declaredTtl: { text: '90 days', seconds: 7_776_000 },
  });
});

test.each<[string, object, string, number, RegExp]>([
  ['nothing', {}, 'unchanged', 0, /^$/],
  ['the order of features', { features: FEATURES.toReversed() }, 'unchanged', 0, /^$/],
  ['the unit of the TTL', { ttl: Ttl.hours(2_160) }, 'unchanged', 0, /^$/],
  ['a shorter TTL', { ttl: Ttl.days(30) }, 'in-place', 0, /still stay for 90 days.*feature-ttl sweep sessions/],
  ['a longer TTL', { ttl: Ttl.days(91) }, 'in-place', 0, /still expire after 90 days/],
  ['no TTL', { ttl: Ttl.none() }, 'in-place', 0, /from 90 days to none/],
  ['a new feature', { features: [...FEATURES, extra('city')] }, 'in-place', 0, /adds 1 feature: city/],
  [
    '101 new features',
    { features: [...FEATURES, ...Array.from({ length: 101 }, (_, i) => extra(`f${i}`))] },
    'unknown',
    2,
    /at most 100/,
  ],
  [
    'a described feature',
    { features: FEATURES.map((one) => ({ ...one, description: 'x' })) },
    'in-place',
    0,
    /descriptions/,
  ],
  [
    'the throughput',
    { throughput: Throughput.provisioned({ readCapacity: 5, writeCapacity: 6 }) },
    'in-place',
    0,
    /on-demand to 5 read and 6 write/,
  ],
  ['the removal policy', { removalPolicy: RemovalPolicy.DESTROY }, 'in-place', 0, /records are deleted if it leaves/],
  ['a removed feature', { features: FEATURES.slice(0, 2) }, 'blocked', 2, /drops clicks.*Keep declaring/],
  [
    'a retyped feature',
    { features: [...FEATURES.slice(0, 2), extra('clicks')] },
    'blocked',
    2,
    /declared String but is Integral/,
  ],
  [
    'the description',
    { description: 'New' },
    'blocked',
    2,
    /Description changes from unset to "New".*Put the old value back/,
  ],
  ['a default, written out', { storageType: StorageType.STANDARD }, 'blocked', 2, /StorageType changes from unset/],
  ['the identifier', { recordIdentifierFeatureName: 'clicks' }, 'blocked', 2, /RecordIdentifierFeatureName/],
  [
    'the event time',
    { eventTimeFeatureName: 'id', recordIdentifierFeatureName: 'clicks' },
    'blocked',
    2,
    /EventTimeFeatureName changes/,
  ],
  ['creation tags', { creationTags: { team: 'a' } }, 'blocked', 2, /Tags changes/],
  ['an offline store', { offlineStore: {} }, 'blocked', 2, /OfflineStoreConfig changes from unset/],
  [
    'the name',
    { featureGroupName: 'visits' },
    'replace',
    2,
    /from "sessions" to "visits".*sessions is left behind with its records.*undo that change/,
  ],
  [
    'the name, unretained',
    { featureGroupName: 'visits', removalPolicy: RemovalPolicy.DESTROY },
    'replace',
    2,
    /sessions is DELETED/,
  ],
])('editing %s', async (_, edit, verdict, exit, said) => {
  await deploy(world, (stack) => sessions(stack));
  const { code, only } = await plan(world, (stack) => sessions(stack, edit));
  expect([only.verdict, code]).toEqual([verdict, exit]);
  expect(only.said).toMatch(said);
});

test('a tag changes in place', async () => {
  await deploy(world, (stack) => sessions(stack));
  const { only } = await plan(world, (stack) => Tags.of(sessions(stack)).add('team', 'growth'));
  expect(only.reasons).toEqual([{ rule: 'tags-changed', verdict: 'in-place', text: 'Its tags change.', fails: false }]);
});

test('a first TTL says that older records never expire', async () => {
  await deploy(world, (stack) => sessions(stack, { ttl: Ttl.none() }));
  expect((await plan(world, (stack) => sessions(stack))).only.said).toMatch(/still never expire.*sweep sessions/);
});

test('a group is blocked by the replacement of a role, bucket or key that it refers to', async () => {
  const build =
    (edit: { roleName?: string; bucketName?: string; keyId?: string; description?: string }) => (stack: Stack) => {
      const assumedBy = new iam.ServicePrincipal('sagemaker.amazonaws.com');
      const role = new iam.Role(stack, 'Role', { assumedBy, roleName: edit.roleName, description: edit.description });
      const bucket = new s3.Bucket(stack, 'Bucket', { bucketName: edit.bucketName });
      sessions(stack, { encryptionKey: new kms.Key(stack, edit.keyId ?? 'Key'), offlineStore: { role, bucket } });
    };
  await deploy(world, build({}));
  expect((await plan(world, build({ description: 'Edited in place' }))).only.verdict).toBe('unchanged');
  const { only } = await plan(world, build({ roleName: 'writer', bucketName: 'history', keyId: 'Other' }));
  expect(only.reasons.map(({ verdict, text }: any) => `${verdict} ${text.split(' ')[0]}`)).toEqual([
    'blocked RoleArn',
    'blocked OnlineStoreConfig.SecurityConfig.KmsKeyId',
    'blocked OfflineStoreConfig.S3StorageConfig.S3Uri',
  ]);
});

test('question marks in the deployed template hide no edit and invent none', async () => {
  await deploy(world, (stack) => sessions(stack, { description: 'Café' }));
  const stack = world.account.stacks.find('Shop');
  stack.body = stack.body.replace('é', '?');
  expect((await plan(world, (shop) => sessions(shop, { description: 'Café' }))).only.verdict).toBe('unchanged');
  expect((await plan(world, (shop) => sessions(shop, { description: 'Cafè' }))).only.verdict).toBe('blocked');
});

describe('renaming the construct', () => {
  test('with a generated name leaves the records behind', async () => {
    await deploy(world, (stack) => sessions(stack, { featureGroupName: undefined }));
    const { code, entries } = await plan(world, (stack) => sessions(stack, { featureGroupName: undefined }, 'Visits'));
    expect([code, ...entries.map(({ verdict }: any) => verdict)]).toEqual([2, 'remove', 'create']);
    expect(entries[0].said).toMatch(/left behind with its records.*renamed or moved to Shop\/Visits/);
  });

  test('with a fixed name is blocked', async () => {
    await deploy(world, (stack) => sessions(stack));
    const { entries } = await plan(world, (stack) => sessions(stack, {}, 'Visits'));
    expect(entries[0].said).toMatch(/Shop\/Visits now has its name\. Follow the advice for that row[^.]*\.$/);
    expect(entries[1]).toMatchObject({
      verdict: 'blocked',
      said: expect.stringMatching(/under the logical id Sessions/),
    });
  });
});

test('a removal goes by the deployed policy', async () => {
  await deploy(world, (stack) => sessions(stack, { removalPolicy: RemovalPolicy.DESTROY }));
  const { only } = await plan(world, () => {});
  expect(only).toMatchObject({
    verdict: 'remove',
    said: expect.stringMatching(/DELETED.*first deploy it with RemovalPolicy.RETAIN/),
  });
});

test('a new name that is taken is blocked', async () => {
  await deploy(world, (stack) => sessions(stack));
  await world.createGroup('visits');
  expect((await plan(world, (stack) => sessions(stack, { featureGroupName: 'visits' }))).only.verdict).toBe('blocked');
});

test('a name that is taken in another case is unknown', async () => {
  await world.createGroup('Sessions');
  expect(await plan(world, (stack) => sessions(stack))).toMatchObject({ code: 2, only: { verdict: 'unknown' } });
});

test('dropping a described feature has one reason', async () => {
  const features = FEATURES.map((one) => ({ ...one, description: 'x' }));
  await deploy(world, (stack) => sessions(stack, { features }));
  expect((await plan(world, (stack) => sessions(stack, { features: features.slice(0, 2) }))).only.reasons).toHaveLength(
    1,
  );
});

test('a bare CfnFeatureGroup that drops its TTL is unknown', async () => {
  const build = (TtlDuration?: object) => (stack: Stack) =>
    new sagemaker.CfnFeatureGroup(stack, 'Bare', {
      featureGroupName: 'bare',
      recordIdentifierFeatureName: 'id',
      eventTimeFeatureName: 'at',
      featureDefinitions: FEATURES.map(({ name, type }) => ({ featureName: name, featureType: type })),
      onlineStoreConfig: { EnableOnlineStore: true, TtlDuration },
    });
  await deploy(world, build({ Unit: 'Days', Value: 9 }));
  expect((await plan(world, build({ Unit: 'Days', Value: 8 }))).only.verdict).toBe('in-place');
  expect((await plan(world, build({ Unit: 'days', Value: 8 }))).only.verdict).toBe('blocked');
  expect((await plan(world, build())).only).toMatchObject({
    verdict: 'unknown',
    said: expect.stringMatching(/Ttl.none/),
  });
});

test('the plan for people has a table, reasons and totals, and makes only reads', async () => {
  await deploy(world, (stack) => sessions(stack));
  synth(world, (stack) => sessions(stack, { ttl: Ttl.days(30), features: FEATURES.slice(0, 2) }));
  world.calls.length = 0;
  const { stdout, stderr } = await world.run(['plan']);
  expect(stderr).toBe('');
  expect(stdout).toMatchSnapshot();
  expect(
    [...world.calls, ...world.otherCalls].filter(
      ({ operation }) => !/^(Describe|Get|List|AssumeRole$)/.test(operation),
    ),
  ).toEqual([]);
});

test.each([
  [250, 'in-place'],
  [251, 'unknown'],
])('moving descriptions from %i features to as many others is %s', async (half, verdict) => {
  const build = (parity: number) => (stack: Stack) => {
    const more = Array.from({ length: 2 * half }, (_, i) => ({
      ...extra(`f${i}`),
      description: i % 2 === parity ? 'x' : undefined,
    }));
    sessions(stack, { features: [...FEATURES, ...more] });
  };
  await deploy(world, build(0));
  expect((await plan(world, build(1))).only.verdict).toBe(verdict);
});
