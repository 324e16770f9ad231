import {
  Annotations,
  App,
  aws_iam as iam,
  aws_kms as kms,
  aws_s3 as s3,
  RemovalPolicies,
  RemovalPolicy,
  Stack,
} from 'aws-cdk-lib';
import { StorageType, TableFormat, Throughput, Ttl } from '../../lib';
import {
  acknowledge,
  addGroup,
  entriesOf,
  GROUP,
  newStack,
  only,
  permissionsOf,
  readable,
  refusalsOf,
  resourcesOf,
  templateOf,
  templateWith,
  TTL_RESOURCE,
  warningsOf,
} from '../support/stacks';

const BUCKET = '${SessionsOfflineStoreBucket.Arn}';
const sagemakerRole = (stack: Stack) =>
  new iam.Role(stack, 'Shared', { assumedBy: new iam.ServicePrincipal('sagemaker.amazonaws.com') });
const configOf = (template: any) => readable(only(template, GROUP).Properties.OfflineStoreConfig);

describe('the online store', () => {
  test('takes a customer key by its ARN', () => {
    const stack = newStack();
    addGroup(stack, { encryptionKey: new kms.Key(stack, 'Key'), storageType: StorageType.STANDARD });
    expect(readable(only(templateOf(stack), GROUP).Properties.OnlineStoreConfig)).toMatchObject({
      SecurityConfig: { KmsKeyId: '${Key.Arn}' },
      StorageType: 'Standard',
    });
  });

  test('takes provisioned throughput, whose changes run the custom resource again', () => {
    const [onDemand, small, large] = [undefined, 5, 50].map((readCapacity) =>
      templateWith({ throughput: readCapacity && Throughput.provisioned({ readCapacity, writeCapacity: 2 }) }),
    );
    expect(only(small, GROUP).Properties.ThroughputConfig).toEqual({
      ThroughputMode: 'Provisioned',
      ProvisionedReadCapacityUnits: 5,
      ProvisionedWriteCapacityUnits: 2,
    });
    expect(new Set([onDemand, small, large].map((one) => JSON.stringify(only(one, TTL_RESOURCE)))).size).toBe(3);
  });

  test('warns of a TTL on InMemory, until that is acknowledged', () => {
    const stack = newStack();
    const storageType = StorageType.IN_MEMORY;
    addGroup(stack, { storageType }, 'Warned');
    addGroup(stack, { storageType, ttl: Ttl.none() }, 'NoTtl');
    Annotations.of(addGroup(stack, { storageType }, 'Known')).acknowledgeWarning('cdk-feature-store-ttl:ttlOnInMemory');
    expect(warningsOf(stack)).toEqual([expect.stringMatching(/^\/Shop\/Warned: .*InMemory/)]);
  });
});

describe('the offline store', () => {
  test('has a private, encrypted bucket that requires TLS and outlives even a destroyed group', () => {
    const template = templateWith({ offlineStore: {}, removalPolicy: RemovalPolicy.DESTROY });
    const [bucket, policy] = [only(template, 'AWS::S3::Bucket'), only(template, 'AWS::S3::BucketPolicy')];
    expect(Object.values(bucket.Properties.PublicAccessBlockConfiguration)).toEqual([true, true, true, true]);
    expect(JSON.stringify(bucket.Properties.BucketEncryption)).toContain('AES256');
    expect(policy.Properties.PolicyDocument.Statement).toMatchObject([
      { Effect: 'Deny', Condition: { Bool: { 'aws:SecureTransport': 'false' } } },
    ]);
    expect([bucket.DeletionPolicy, policy.DeletionPolicy]).toEqual(['Retain', 'Retain']);
  });

  test('has a role that may only write, and the group waits for its policy', () => {
    const template = templateWith({ offlineStore: { prefix: 'history' } });
    expect(permissionsOf(template, 'SessionsOfflineStoreRole')).toEqual({
      's3:GetBucketAcl': [BUCKET],
      's3:PutObject': [`${BUCKET}/history/*`],
      's3:PutObjectAcl': [`${BUCKET}/history/*`],
    });
    expect(only(template, GROUP).DependsOn).toEqual([expect.stringMatching(/^SessionsOfflineStoreAccessInline/)]);
  });

  test.each([
    [undefined, 'RetainExceptOnCreate'],
    [RemovalPolicy.DESTROY, 'Delete'],
  ])('keeps its role for as long as the group, under %s', (removalPolicy, expected) => {
    const template = templateWith({ offlineStore: {}, removalPolicy });
    const policies = ['AWS::IAM::Role', 'AWS::IAM::Policy'].map(
      (type) => only(template, type, 'Sessions').DeletionPolicy,
    );
    expect(policies).toEqual([expected, expected]);
  });

  test.each<[string, object, (policies: RemovalPolicies) => void, string[]]>([
    [
      'only groups are retained',
      { removalPolicy: RemovalPolicy.DESTROY },
      (all) => all.retain({ applyToResourceTypes: [GROUP] }),
      ['Role', 'Access/Inline'],
    ],
    [
      'all but groups are destroyed',
      {},
      (all) => all.destroy({ excludeResourceTypes: [GROUP] }),
      ['Role', 'Access/Inline', 'Bucket'],
    ],
    ['everything is destroyed', {}, (all) => all.destroy(), []],
    ['everything is retained', { removalPolicy: RemovalPolicy.DESTROY }, (all) => all.retain(), []],
  ])('refuses what a retained group would lose when %s', (_, props, apply, lost) => {
    const stack = newStack();
    addGroup(stack, { offlineStore: {}, ...props });
    apply(RemovalPolicies.of(stack));
    const paths = lost.map((id) => `Shop/Sessions/OfflineStore/${id}`).join(', ');
    expect(refusalsOf(stack)).toEqual(
      lost.length ? [expect.stringMatching(`deleted: ${paths}\\. .*:offlineStoreNotRetained`)] : [],
    );
    acknowledge(stack, 'offlineStoreNotRetained');
    expect(refusalsOf(stack)).toEqual([]);
  });

  test.each([
    [false, [expect.stringMatching(/Shop\/Lake has a KMS key.*:offlineKeyNotSet/)]],
    [true, []],
  ])('refuses a bucket with a key unless encryptionKey is set (%s)', (isSet, refusals) => {
    const stack = newStack();
    const key = new kms.Key(stack, 'Key');
    const bucket = new s3.Bucket(stack, 'Lake', { encryptionKey: key, removalPolicy: RemovalPolicy.RETAIN });
    const group = addGroup(stack, { offlineStore: { bucket, encryptionKey: isSet ? key : undefined } });
    expect(refusalsOf(stack)).toEqual(refusals);
    acknowledge(group, 'offlineKeyNotSet');
    expect(warningsOf(stack)).toEqual([]);
  });

  test('as Iceberg with a key, also reads its metadata and updates its table', () => {
    const stack = newStack();
    const encryptionKey = new kms.Key(stack, 'Key');
    const dataCatalog = { database: 'ml', tableName: 'sessions' };
    addGroup(stack, { offlineStore: { tableFormat: TableFormat.ICEBERG, encryptionKey, dataCatalog } });
    const template = templateOf(stack);
    expect({
      config: configOf(template),
      permissions: permissionsOf(template, 'SessionsOfflineStoreRole'),
    }).toMatchSnapshot();
  });

  test("may use the bucket's own key as well as its encryptionKey", () => {
    const stack = newStack();
    const bucket = new s3.Bucket(stack, 'Lake', { encryptionKey: new kms.Key(stack, 'BucketKey') });
    addGroup(stack, { offlineStore: { bucket, encryptionKey: new kms.Key(stack, 'StoreKey') } });
    expect(permissionsOf(templateOf(stack), 'SessionsOfflineStoreRole')['kms:GenerateDataKey']).toEqual([
      '${StoreKey.Arn}',
      '${BucketKey.Arn}',
    ]);
  });

  test('takes a table name with creation left on, or off', () => {
    const DataCatalogConfig = { Catalog: 'AwsDataCatalog', Database: 'sagemaker_featurestore', TableName: 'mine' };
    const [on, off] = [false, true].map((disableGlueTableCreation) =>
      configOf(templateWith({ offlineStore: { dataCatalog: { tableName: 'mine' }, disableGlueTableCreation } })),
    );
    expect(on).toEqual({ DataCatalogConfig, S3StorageConfig: { S3Uri: 's3://${SessionsOfflineStoreBucket}' } });
    expect(off).toEqual({ ...on, DisableGlueTableCreation: true });
  });

  test.each(['a/b', '/a/b', 'a/b/', ' a/b// '])('reads the prefix "%s" as a/b', (prefix) => {
    expect(configOf(templateWith({ offlineStore: { prefix } })).S3StorageConfig.S3Uri).toBe(
      's3://${SessionsOfflineStoreBucket}/a/b',
    );
  });

  test('keeps wildcards in a prefix as text', () => {
    const permissions = permissionsOf(
      templateWith({ offlineStore: { prefix: 'a*?${x}' } }),
      'SessionsOfflineStoreRole',
    );
    expect(permissions['s3:PutObject']).toEqual([BUCKET + '/a${*}${?}${$}{x}/*']);
  });

  test('can share a bucket and a role between groups', () => {
    const stack = newStack();
    const [bucket, role] = [s3.Bucket.fromBucketName(stack, 'Lake', 'lake'), sagemakerRole(stack)];
    for (const prefix of ['a', 'b']) addGroup(stack, { offlineStore: { bucket, role, prefix } }, prefix);
    const template = templateOf(stack);
    const [[policyId]] = entriesOf(template, 'AWS::IAM::Policy').filter(([id]) => id.startsWith('OfflineStoreAccess'));
    expect(resourcesOf(template, 'AWS::S3::Bucket')).toEqual([]);
    expect(permissionsOf(template, 'Shared')['s3:PutObject']).toEqual(
      ['a', 'b'].map((one) => `arn:\${AWS::Partition}:s3:::lake/${one}/*`),
    );
    expect(resourcesOf(template, GROUP).map(({ DependsOn }) => DependsOn)).toEqual([[policyId], [policyId]]);
  });

  test('takes a role that also reads the group, or is in another stack, with no cycle', () => {
    const app = new App();
    const [roles, shop] = [new Stack(app, 'Roles'), new Stack(app, 'Shop')];
    const role = sagemakerRole(roles);
    addGroup(shop, { offlineStore: { role } }).grants.readRecords(role);
    expect(only(templateOf(shop), GROUP).DependsOn).toHaveLength(1);
    expect([shop.dependencies, roles.dependencies]).toEqual([[roles], []]);
  });

  test('adds no policy to a role that was imported as immutable', () => {
    const stack = newStack();
    const role = iam.Role.fromRoleArn(stack, 'Role', 'arn:aws:iam::111111111111:role/ml', { mutable: false });
    addGroup(stack, { offlineStore: { role } });
    const template = templateOf(stack);
    expect(permissionsOf(template, 'ml')).toEqual({});
    expect(only(template, GROUP).DependsOn).toBeUndefined();
  });
});
