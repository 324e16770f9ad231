import {
  Annotations,
  aws_kms as kms,
  aws_s3 as s3,
  CfnResource,
  Duration,
  RemovalPolicy,
  type Stack,
} from 'aws-cdk-lib';
import { EnforcementMode, TtlEnforcer } from '../../lib';
import { deploy, plan, sessions } from './apps';
import { eachWorld, OFFLINE, type World } from './world';

let world: World;
eachWorld((next) => (world = next));

const expire = (ExpirationInDays: unknown, more = {}) => ({ Status: 'Enabled', ExpirationInDays, ...more });
const rules = (...Rules: object[]) => ({ LifecycleConfiguration: { Rules } });
const NONCURRENT = { Status: 'Enabled', NoncurrentVersionExpiration: { NoncurrentDays: 1 } };
const TAGGED = { TagFilters: [{ Key: 'a', Value: 'b' }] };

const bucket =
  (properties = {}, policy = RemovalPolicy.DESTROY) =>
  (stack: Stack) =>
    new CfnResource(stack, 'History', {
      type: 'AWS::S3::Bucket',
      properties: { BucketName: 'history', ...properties },
    }).applyRemovalPolicy(policy);

const outcome = ({ code, entries }: any) => [code, ...entries.flatMap((entry: any) => entry.rules)];

describe('a bucket with the history of a group that the app does not declare', () => {
  beforeEach(() => world.createGroup('clicks', OFFLINE));

  test.each<[string, object, object, unknown[]]>([
    ['nothing', rules(expire(1)), rules(expire(1)), [0]],
    ['a new rule', {}, rules(expire(1)), [2, 'lifecycle-shortened']],
    ['a shorter rule', rules(expire(90)), rules(expire('89')), [2, 'lifecycle-shortened']],
    ['a date', {}, rules(expire(undefined, { ExpirationDate: '2030-01-01T00:00:00Z' })), [2, 'lifecycle-shortened']],
    ['a rule that is enabled', rules(expire(1, { Status: 'Disabled' })), rules(expire(1)), [2, 'lifecycle-shortened']],
    ['a rule that loses its filter', rules(expire(1, TAGGED)), rules(expire(1)), [2, 'lifecycle-shortened']],
    ['a rule for a parent folder', {}, rules(expire(1, { Prefix: 'gro' })), [2, 'lifecycle-shortened']],
    ['a rule for another folder', {}, rules(expire(1, { Prefix: 'groups/logs/' })), [0]],
    ['a rule that another covers', rules(expire(30)), rules(expire(30), expire(60, TAGGED)), [0]],
    ['a rule for noncurrent versions', {}, rules(NONCURRENT), [0, 'lifecycle-shortened']],
    ['current objects too', rules(NONCURRENT), rules(NONCURRENT, expire(9)), [2, 'lifecycle-shortened']],
    ['a rule that is not known', {}, rules(expire('{{resolve:ssm:days}}')), [2, 'value-unknown']],
    ['a longer rule', rules(expire(30)), rules(expire(60)), [0, 'bucket-keeps-longer']],
    ['no rule', rules(NONCURRENT), {}, [0, 'bucket-keeps-longer']],
    ['versioning', {}, { VersioningConfiguration: { Status: 'Enabled' } }, [0, 'bucket-keeps-longer']],
    ['replication', {}, { ReplicationConfiguration: { Rules: [{ Status: 'Enabled' }] } }, [0, 'bucket-keeps-longer']],
    ['another name', {}, { BucketName: 'other' }, [2, 'bucket-deleted']],
  ])('a change to %s', async (_, before, after, expected) => {
    await deploy(world, bucket(before));
    expect(outcome(await plan(world, bucket(after)))).toEqual(expected);
  });

  test('removing it exits with 2, unless it is retained', async () => {
    await deploy(world, bucket());
    expect(await plan(world, () => {})).toMatchObject({
      code: 2,
      only: { kind: 'bucket', name: 'history', said: expect.stringMatching(/history of the group clicks.*DELETES/) },
    });
    await deploy(world, bucket({}, RemovalPolicy.RETAIN));
    expect(outcome(await plan(world, () => {}))).toEqual([0]);
  });

  test('any other bucket has no row, and an unchanged one costs no call', async () => {
    await deploy(world, bucket({ BucketName: 'hist' }));
    world.calls.length = 0;
    expect([outcome(await plan(world, bucket({ BucketName: 'hist' }))), world.calls]).toEqual([[0], []]);
    expect(outcome(await plan(world, bucket({ BucketName: 'hist', ...rules(expire(1)) })))).toEqual([0]);
  });
});

test("a lifecycle rule on the bucket of the app's own group exits with 2 until it is allowed", async () => {
  const build = (lifecycleRules: s3.LifecycleRule[]) => (stack: Stack) =>
    sessions(stack, { offlineStore: { bucket: new s3.Bucket(stack, 'History', { lifecycleRules }) } });
  await deploy(world, build([]));
  const { code, entries } = await plan(world, build([{ expiration: Duration.days(1) }]));
  expect([code, entries[0].said]).toEqual([2, expect.stringMatching(/objects in .* group sessions after 1 day/)]);
  expect((await world.run(['plan', '--allow', 'lifecycle-shortened:Shop/History'])).code).toBe(0);
});

test("a shorter retention of an enforcer's reports exits with 2", async () => {
  const build = (days: number) => (stack: Stack) =>
    new TtlEnforcer(stack, 'Enforcer', {
      mode: EnforcementMode.REPORT_ONLY,
      reportRetention: Duration.days(days),
    }).addFeatureGroup(sessions(stack));
  await deploy(world, build(400));
  expect(outcome(await plan(world, build(40)))).toEqual([2, 'lifecycle-shortened']);
});

test.each([
  [RemovalPolicy.DESTROY, [2, 'key-deleted']],
  [RemovalPolicy.RETAIN, [0]],
])("a group's key that becomes an import, with the policy %s", async (removalPolicy, expected) => {
  await deploy(world, (stack) => {
    new kms.Key(stack, 'Unused', { removalPolicy });
    sessions(stack, { encryptionKey: new kms.Key(stack, 'Key', { removalPolicy }) });
    Annotations.of(stack).acknowledgeWarning('cdk-feature-store-ttl:keyNotRetained');
  });
  const group = await world.sagemaker.describeFeatureGroup({ FeatureGroupName: 'sessions' });
  const arn = group.OnlineStoreConfig!.SecurityConfig!.KmsKeyId!;
  const result = await plan(world, (stack) =>
    sessions(stack, { encryptionKey: kms.Key.fromKeyArn(stack, 'Key', arn) }),
  );
  expect(outcome(result)).toEqual(expected);
});
