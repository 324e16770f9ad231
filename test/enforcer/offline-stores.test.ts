import { Aspects, aws_kms as kms, aws_s3 as s3, CfnParameter, Fn, Lazy, NestedStack, Stack } from 'aws-cdk-lib';
import { FeatureGroupWithTtl, Ttl, TtlPolicy } from '../../lib';
import { addRawGroup, errorsOf, GROUP, resourcesOf, templateOf, TTL_RESOURCE, warningsOf } from '../support/stacks';
import { resolveResources } from './account';
import { BUCKET, FOLDER, offlinePermissions, setUp, STORES, ttl, WORK_GROUP } from './offline-support';

function targetsOf(stack: Stack, parameters = {}) {
  const machines = resolveResources(templateOf(stack), parameters).filter(({ logicalId }) =>
    /^EnforcerRun/.test(logicalId),
  );
  const { States } = JSON.parse(machines[0].properties.DefinitionString);
  return States['Read the deployed targets'].Result.targets.map(
    (one: any) => `${one.store}/${one.name} ${one.ttl.Value}`,
  );
}

describe('a CfnFeatureGroup', () => {
  const S3Uri = 's3://lake/history/';
  const URI_PATH = 'OfflineStoreConfig.S3StorageConfig.S3Uri';
  const ANY_PREFIX = [`${BUCKET}/${STORES}/orders-??????????/*`, `${BUCKET}/*/${STORES}/orders-??????????/*`];
  const addRaw = (stack: Stack, offlineStoreConfig: unknown) => {
    const group = addRawGroup(stack);
    return Object.assign(group, { featureGroupName: 'orders', offlineStoreConfig, onlineStoreConfig: undefined });
  };
  function enforced(configIn: (stack: Stack) => unknown) {
    const { stack, enforcer } = setUp();
    const group = addRaw(stack, configIn(stack));
    enforcer.addFeatureGroup(group, { offlineTtl: ttl });
    return { stack, group };
  }
  const deletable = (stack: Stack) => offlinePermissions(stack)['s3:DeleteObject'];

  test('that names its bucket gives the same permissions as the construct, and no warning', () => {
    const { stack } = enforced(() => ({ S3StorageConfig: { S3Uri } }));
    const declared = setUp();
    declared.enforcer.addFeatureGroup(declared.declare());
    expect(offlinePermissions(stack)).toEqual(offlinePermissions(declared.stack));
    expect([warningsOf(stack), resourcesOf(templateOf(stack), WORK_GROUP)]).toEqual([[], []]);
  });

  test("gives its format, its table, its key and its bucket's key", () => {
    const { stack } = enforced((scope) => ({
      S3StorageConfig: {
        S3Uri: new s3.Bucket(scope, 'Own', { encryptionKey: new kms.Key(scope, 'BucketKey') }).s3UrlForObject('a*'),
        KmsKeyId: new kms.Key(scope, 'Key').keyId,
      },
      TableFormat: 'Iceberg',
      DataCatalogConfig: { Catalog: 'AwsDataCatalog', Database: 'ML', TableName: 'Orders' },
    }));
    const permissions = offlinePermissions(stack);
    expect(permissions).toMatchObject({
      's3:DeleteObject': [`arn:\${AWS::Partition}:s3:::\${Own}/a\${*}/${STORES}/orders-??????????/*`],
      'glue:UpdateTable': expect.arrayContaining([expect.stringMatching(/:table\/ml\/orders$/)]),
    });
    expect(permissions['kms:Decrypt'].sort()).toEqual(['${BucketKey.Arn}', '${Key.Arn}']);
    expect(permissions['s3:DeleteObjectVersion']).toBeUndefined();
    expect(resourcesOf(templateOf(stack), WORK_GROUP)).toHaveLength(1);
  });

  test('is read after overrides and aspects', () => {
    const overridden = enforced(() => ({ S3StorageConfig: { S3Uri: 's3://other' } }));
    overridden.group.addPropertyOverride(URI_PATH, S3Uri);
    const { stack, group } = enforced(() => ({ S3StorageConfig: { S3Uri: 's3://other' } }));
    Aspects.of(stack).add({ visit: (node) => node === group && group.addPropertyOverride(URI_PATH, S3Uri) });
    expect([overridden.stack, stack].map(deletable)).toEqual([[`${FOLDER}/*`], [`${FOLDER}/*`]]);
  });

  test("an override of the construct's bucket is allowed too", () => {
    const { stack, enforcer, declare } = setUp();
    const group = declare({ prefix: 'other' });
    enforcer.addFeatureGroup(group);
    (group.node.defaultChild as any).addPropertyOverride(URI_PATH, S3Uri);
    expect(deletable(stack)).toContain(`${FOLDER}/*`);
  });

  test("a prefix that IAM refuses allows the group's folder anywhere in that bucket", () => {
    const { stack } = enforced(() => ({ S3StorageConfig: { S3Uri: 's3://lake/履歴' } }));
    expect(deletable(stack).sort()).toEqual(ANY_PREFIX.toSorted());
  });

  test('a URI that is known only at deployment still gives its bucket', () => {
    const { stack } = enforced(() => ({ S3StorageConfig: { S3Uri: Fn.sub('s3://${AWS::StackName}/a') } }));
    const policies = JSON.stringify(resourcesOf(templateOf(stack), 'AWS::IAM::Policy'));
    expect(policies).toContain('{"Fn::Select":[2,{"Fn::Split":["/",{"Fn::Sub":"s3://${AWS::StackName}/a"}]}]}');
    expect(policies).not.toContain(':s3:::*');
  });

  test('in another stack, its bucket is imported from there', () => {
    const { stack, enforcer } = setUp();
    const other = new Stack(stack.node.root as any, 'Other');
    const config = { S3StorageConfig: { S3Uri: new s3.Bucket(other, 'Own').s3UrlForObject() } };
    enforcer.addFeatureGroup(addRaw(other, config), { offlineTtl: ttl });
    const policies = JSON.stringify(resourcesOf(templateOf(stack), 'AWS::IAM::Policy'));
    expect(policies).toMatch(/":s3:::",\{"Fn::ImportValue":"Other:ExportsOutputRefOwn/);
  });

  test('a configuration that is one token is a warning', () => {
    const { stack } = enforced(() => Lazy.any({ produce: () => ({ S3StorageConfig: { S3Uri } }) }));
    expect(warningsOf(stack)).toEqual([expect.stringContaining('offlineStoreUnknown')]);
  });

  test('an import of it by name passes TtlPolicy', () => {
    const { stack, enforcer, imported } = setUp();
    addRaw(stack, { S3StorageConfig: { S3Uri } });
    enforcer.addFeatureGroup(imported(), { offlineTtl: ttl });
    Aspects.of(stack).add(new TtlPolicy({ maximum: ttl, offlineMaximum: ttl }));
    expect(errorsOf(stack)).toEqual([]);
  });
});

describe('the limit', () => {
  test('adding or changing it changes nothing in the group or its custom resource', () => {
    const [without, ...others] = [undefined, Ttl.none(), ttl, Ttl.days(400)].map((limit) => {
      const { stack, enforcer, declare } = setUp();
      enforcer.addFeatureGroup(declare({ ttl: limit, bucket: undefined }));
      return Object.entries(templateOf(stack).Resources).filter(([id]) => !id.startsWith('Enforcer'));
    });
    expect(without.map(([, { Type }]: any) => Type)).toEqual(expect.arrayContaining([GROUP, TTL_RESOURCE]));
    for (const other of others) expect(other).toEqual(without);
  });

  test.each<[string, string[], (scene: ReturnType<typeof setUp>) => void]>([
    ['a group with both', ['online/orders 30', 'offline/orders 90'], (s) => s.enforcer.addFeatureGroup(s.declare())],
    ['no offline TTL', ['online/orders 30'], (s) => s.enforcer.addFeatureGroup(s.declare({ ttl: undefined }))],
    ['no online TTL', ['offline/orders 90'], (s) => s.enforcer.addFeatureGroup(s.declare({}, { ttl: Ttl.none() }))],
    [
      'an offline-only import',
      ['offline/orders 90'],
      (s) => s.enforcer.addFeatureGroup(s.imported(), { offlineTtl: ttl }),
    ],
    [
      'an import of a group in this app',
      ['online/orders 30', 'offline/orders 90'],
      (s) =>
        s.enforcer.addFeatureGroup(
          FeatureGroupWithTtl.fromFeatureGroupName(s.stack, 'Old', s.declare().featureGroupName),
        ),
    ],
    [
      'offlineTtl for a group in this app',
      ['online/orders 30', 'offline/orders 90'],
      (s) => s.enforcer.addFeatureGroup(s.declare({ ttl: undefined }), { offlineTtl: ttl }),
    ],
    [
      'a parameter',
      ['online/orders 30', 'offline/orders 7'],
      (s) =>
        s.enforcer.addFeatureGroup(
          s.declare({ ttl: Ttl.days(new CfnParameter(s.stack, 'Days', { type: 'Number' }).valueAsNumber) }),
        ),
    ],
  ])('%s gives the targets %j', (_title, targets, build) => {
    const scene = setUp();
    build(scene);
    expect(targetsOf(scene.stack, { Days: 7 })).toEqual(targets);
  });

  test('a group in a nested stack, with a bucket of its own, can be added', () => {
    const { stack, enforcer, declare } = setUp();
    enforcer.addFeatureGroup(declare({ bucket: undefined }, {}, new NestedStack(stack, 'Nested')));
    expect(offlinePermissions(stack)['s3:DeleteObjectVersion']).toEqual([
      expect.stringMatching(/^\$\{Nested.*\/orders-\?{10}\/\*$/),
    ]);
  });

  test.each([
    [Ttl.days(7), Ttl.days(30), true],
    [ttl, Ttl.none(), true],
    [Ttl.hours(720), Ttl.days(30), false],
  ])('%s offline with %s online is a warning: %s', (offline, online, warns) => {
    const { stack, enforcer, declare } = setUp();
    enforcer.addFeatureGroup(declare({ ttl: offline }, { ttl: online }));
    expect(warningsOf(stack)).toEqual(
      warns ? [expect.stringMatching(/is shorter than the online TTL.*offlineTtlShorterThanOnline/)] : [],
    );
  });

  test('an import may hold ttl: undefined, as shared settings do', () => {
    const { stack, enforcer, imported } = setUp();
    enforcer.addFeatureGroup(imported({ ttl: undefined }), { offlineTtl: ttl });
    expect(targetsOf(stack)).toEqual(['offline/orders 90']);
  });

  test.each<[RegExp, (scene: ReturnType<typeof setUp>) => unknown]>([
    [/Shop\/Sessions\/OfflineStore\] offlineStore.ttl is set, but no TtlEnforcer has this group/, (s) => s.declare()],
    [/offlineStore.ttl is 90, but must be a Ttl/, (s) => s.declare({ ttl: 90 })],
    [/offlineStore.ttl is Ttl.days\(0\)/, (s) => s.declare({ ttl: Ttl.days(0) })],
    [/Did you mean offlineStore.ttl\?/, (s) => s.declare({ ttl: undefined, ttlDays: 90 })],
    [/offlineStore.tableFormat is "iceberg"/, (s) => s.imported({ tableFormat: 'iceberg' })],
    [/an import has no offlineStore.ttl.*offlineTtl/, (s) => s.imported({ ttl })],
    [/"履歴".*Latin-1/, (s) => s.enforcer.addFeatureGroup(s.imported({ prefix: '履歴' }), { offlineTtl: ttl })],
    [
      /tableName.*Latin-1/,
      (s) => s.enforcer.addFeatureGroup(s.imported({ dataCatalog: { tableName: '履歴' } }), { offlineTtl: ttl }),
    ],
    [/would be a second limit/, (s) => s.enforcer.addFeatureGroup(s.declare(), { offlineTtl: Ttl.none() })],
    [/Shop\/Raw has no offline store/, (s) => s.enforcer.addFeatureGroup(addRawGroup(s.stack), { offlineTtl: ttl })],
    [/Shop\/Old has no declared TTL/, (s) => s.enforcer.addFeatureGroup(s.imported(), { offlineTtl: Ttl.none() })],
    [
      /offlineTtl is "90d", but must be a Ttl/,
      (s) => s.enforcer.addFeatureGroup(s.imported(), { offlineTtl: '90d' } as any),
    ],
    [/Did you mean offlineTtl\?/, (s) => s.enforcer.addFeatureGroup(s.imported(), { offlineTTL: ttl } as any)],
    [/has no option named ttl/, (s) => s.enforcer.addFeatureGroup(s.imported(), { ttl } as any)],
    [/Pass an object such as/, (s) => s.enforcer.addFeatureGroup(s.imported(), ttl as any)],
    [
      /the offline store of Shop\/Old was already added to this enforcer/,
      (s) =>
        [s.imported()].forEach((group) => [1, 2].forEach(() => s.enforcer.addFeatureGroup(group, { offlineTtl: ttl }))),
    ],
    [
      /declares its TTL in the stack Other/,
      (s) =>
        s.enforcer.addFeatureGroup(s.declare({}, { ttl: Ttl.none() }, new Stack(s.stack.node.root as any, 'Other'))),
    ],
  ])('refuses with %s', (message, build) => {
    const scene = setUp();
    expect(() => [build(scene), templateOf(scene.stack)]).toThrow(message);
  });
});
