import { App, Aspects, aws_s3 as s3, Aws, Duration, Fn, NestedStack, PhysicalName, Stack } from 'aws-cdk-lib';
import {
  EnforcementMode,
  TtlEnforcer,
  FeatureGroupTtl,
  FeatureGroupWithTtl,
  TableFormat,
  Ttl,
  TtlPolicy,
} from '../../lib';
import { acknowledge, addGroup, addRawGroup, newStack, refusalsOf } from '../support/stacks';

const REFUSED = [expect.stringMatching(/lifecycle rule that .* Iceberg offline store .*:lifecycleRuleBreaksIceberg/)];
const EXPIRES = { expiration: Duration.days(1) };
const env = { account: '111111111111', region: 'eu-west-1' };
const tableFormat = TableFormat.ICEBERG;
const moves = (storageClass: s3.StorageClass) => [{ storageClass, transitionAfter: Duration.days(90) }];
const iceberg = (stack: Stack, store: object = {}) =>
  addGroup(stack, { featureGroupName: 'orders', offlineStore: { tableFormat, ...store } });
const lake = (stack: Stack, props: s3.BucketProps = {}) =>
  new s3.Bucket(stack, 'Lake', { lifecycleRules: [EXPIRES], ...props });

test.each<[string, s3.LifecycleRule, boolean]>([
  ['an expiry', EXPIRES, true],
  ['an expiry date', { expirationDate: new Date('2030-01-01') }, true],
  ['an expiry of small objects', { ...EXPIRES, objectSizeLessThan: 1_000 }, true],
  ['Glacier', { transitions: moves(s3.StorageClass.GLACIER) }, true],
  ['Deep Archive', { transitions: moves(s3.StorageClass.DEEP_ARCHIVE) }, true],
  ['Glacier Instant Retrieval', { transitions: moves(s3.StorageClass.GLACIER_INSTANT_RETRIEVAL) }, false],
  ['Intelligent-Tiering', { transitions: moves(s3.StorageClass.INTELLIGENT_TIERING) }, false],
  ['old versions', { noncurrentVersionExpiration: Duration.days(1), expiredObjectDeleteMarker: true }, false],
  ['unfinished uploads', { abortIncompleteMultipartUploadAfter: Duration.days(1) }, false],
  ['a disabled rule', { ...EXPIRES, enabled: false }, false],
  ['tagged objects', { ...EXPIRES, tagFilters: { temporary: 'true' } }, false],
])('a rule on the bucket that we create: %s', (_, rule, isRefused) => {
  const stack = newStack();
  (iceberg(stack).offlineStoreBucket as s3.Bucket).addLifecycleRule(rule);
  expect(refusalsOf(stack)).toEqual(isRefused ? REFUSED : []);
});

const STORES = '111111111111/sagemaker/eu-west-1/offline-store';
test.each<[string | undefined, string, object | undefined, boolean]>([
  ['history', 'his', env, true],
  ['/history/', 'history/', env, true],
  ['history', `history/${STORES}/orders-1700000000/metadata/`, env, true],
  ['history', `history/${STORES}/orders-v2-`, env, false],
  ['history', 'history/222222222222/', env, false],
  ['history', 'history-old/', env, false],
  ['history', 'history/athena/', undefined, false],
  [undefined, 'logs/', undefined, false],
  [undefined, '111111111111/', undefined, true],
  [undefined, `${Aws.ACCOUNT_ID}/sagemaker/`, undefined, true],
  [undefined, `${Aws.ACCOUNT_ID}/sagemaker/${Aws.REGION}/offline-store/visits-`, undefined, false],
  ['history', Fn.importValue('Prefix'), env, true],
  [Fn.importValue('Prefix'), 'logs/', env, true],
])('a store in %s and a rule for %s (%#)', (prefix, rulePrefix, stackEnv, isRefused) => {
  const stack = newStack({ env: stackEnv });
  iceberg(stack, { prefix, bucket: lake(stack, { lifecycleRules: [{ ...EXPIRES, prefix: rulePrefix }] }) });
  expect(refusalsOf(stack)).toEqual(isRefused ? REFUSED : []);
});

const cfnBucketOf = (stack: Stack) => iceberg(stack).offlineStoreBucket!.node.defaultChild as s3.CfnBucket;
const other = (stack: Stack, props = {}) => new Stack(stack.node.root as App, 'Other', { env, ...props });
const raw = (stack: Stack, S3Uri: string) =>
  Object.assign(addRawGroup(stack), { offlineStoreConfig: { TableFormat: 'Iceberg', S3StorageConfig: { S3Uri } } });
const imported = (stack: Stack, bucket: s3.IBucket) =>
  FeatureGroupWithTtl.fromFeatureGroupAttributes(stack, 'Old', {
    featureGroupName: 'old',
    offlineStore: { bucket, tableFormat },
  });
const RAW_RULE = { Status: 'Enabled', ExpirationInDays: 1 };

test.each<[string, (stack: Stack) => unknown]>([
  [
    'by an aspect',
    (stack) => [
      iceberg(stack),
      Aspects.of(stack).add({ visit: (node) => node instanceof s3.Bucket && node.addLifecycleRule(EXPIRES) }),
    ],
  ],
  ['by an override', (stack) => cfnBucketOf(stack).addPropertyOverride('LifecycleConfiguration.Rules', [RAW_RULE])],
  [
    'under a condition',
    (stack) =>
      cfnBucketOf(stack).addPropertyOverride('LifecycleConfiguration.Rules', [
        Fn.conditionIf('IsTest', RAW_RULE, Aws.NO_VALUE),
      ]),
  ],
  [
    'with an archive tier',
    (stack) => {
      const lifecycleRules = [{ transitions: moves(s3.StorageClass.INTELLIGENT_TIERING) }];
      const intelligentTieringConfigurations = [{ name: 'cold', archiveAccessTierTime: Duration.days(90) }];
      iceberg(stack, { bucket: lake(stack, { lifecycleRules, intelligentTieringConfigurations }) });
    },
  ],
  ['in another stack', (stack) => iceberg(stack, { bucket: lake(other(stack)) })],
  [
    'in another account',
    (stack) => {
      const away = other(stack, { env: { ...env, account: '222222222222' } });
      iceberg(stack, { bucket: lake(away, { bucketName: PhysicalName.GENERATE_IF_NEEDED }) });
    },
  ],
  ['in the parent stack', (stack) => iceberg(new NestedStack(stack, 'Inner'), { bucket: lake(stack) })],
  ['in a nested stack', (stack) => iceberg(stack, { bucket: lake(new NestedStack(stack, 'Inner')) })],
  [
    'on a bucket that is imported by its name',
    (stack) => {
      lake(other(stack), { bucketName: 'lake' });
      iceberg(stack, { bucket: s3.Bucket.fromBucketName(stack, 'Imported', 'lake') });
    },
  ],
  [
    'on a bucket that is imported by its ARN',
    (stack) => iceberg(stack, { bucket: s3.Bucket.fromBucketArn(stack, 'Imported', lake(stack).bucketArn) }),
  ],
  ['for an imported group', (stack) => imported(stack, lake(other(stack)))],
  [
    'for a CfnFeatureGroup with a FeatureGroupTtl',
    (stack) =>
      new FeatureGroupTtl(stack, 'Ttl', { featureGroup: raw(stack, lake(stack).s3UrlForObject()), ttl: Ttl.days(1) }),
  ],
  [
    'for a CfnFeatureGroup under a TtlPolicy',
    (stack) => {
      (lake(stack).node.defaultChild as s3.CfnBucket).overrideLogicalId('Lake');
      raw(stack, Fn.sub('s3://${Lake}/history'));
      Aspects.of(stack).add(new TtlPolicy({ maximum: Ttl.days(1) }));
    },
  ],
])('a rule is found %s', (_, build) => {
  const stack = newStack({ env });
  build(stack);
  expect(refusalsOf(stack)).toEqual(REFUSED);
});

test.each<[string, (stack: Stack) => unknown]>([
  ['a Glue store', (stack) => addGroup(stack, { offlineStore: { bucket: lake(stack) } })],
  ['another bucket', (stack) => [iceberg(stack), lake(stack)]],
  [
    "another stack's bucket with the same logical id",
    (stack) => [iceberg(stack, { bucket: lake(stack, { lifecycleRules: [] }) }), lake(other(stack))],
  ],
  [
    "another account's bucket with no name",
    (stack) => [iceberg(stack), lake(other(stack, { env: { ...env, account: '222222222222' } }))],
  ],
  [
    'a group that acknowledges it',
    (stack) => acknowledge(iceberg(stack, { bucket: lake(stack) }), 'lifecycleRuleBreaksIceberg'),
  ],
])('a rule is accepted for %s', (_, build) => {
  const stack = newStack({ env });
  build(stack);
  expect(refusalsOf(stack)).toEqual([]);
});

test.each([
  [89, [expect.stringMatching(/sooner than its offline TTL.*:lifecycleRuleShorterThanTtl/)]],
  [90, []],
])('a rule of %d days on a Glue store with a TTL of 90 days', (days, refusals) => {
  const stack = newStack();
  const bucket = lake(stack, { lifecycleRules: [{ expiration: Duration.days(days) }] });
  const group = addGroup(stack, { offlineStore: { bucket, ttl: Ttl.days(90) } });
  new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.REPORT_ONLY }).addFeatureGroup(group);
  expect(refusalsOf(stack)).toEqual(refusals);
});
