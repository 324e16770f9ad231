import { aws_kms as kms } from 'aws-cdk-lib';
import { EnforcementMode, FeatureGroupTtl, FeatureGroupWithTtl, TableFormat, Ttl } from '../../lib';
import { Iam } from '../rehearsal/iam';
import { arnOf, only, readable, resourcesOf, templateOf, warningsOf } from '../support/stacks';
import { resolveResources } from './account';
import { BUCKET, FOLDER, offlinePermissions, setUp, STORES, ttl, WORK_GROUP } from './offline-support';

const { ENFORCE, REPORT_ONLY } = EnforcementMode;

const READING = {
  'sagemaker:DescribeFeatureGroup': [arnOf('orders')],
  'sagemaker:ListTags': [arnOf('orders')],
  's3:GetBucketLocation': [BUCKET],
  's3:GetBucketVersioning': [BUCKET],
  's3:GetLifecycleConfiguration': [BUCKET],
  's3:GetReplicationConfiguration': [BUCKET],
  's3:ListBucket': [BUCKET],
  's3:ListBucketVersions': [BUCKET],
};
const TABLE = ['catalog', 'database/sagemaker_featurestore', 'table/sagemaker_featurestore/orders???????????'].map(
  (resource) => `arn:\${AWS::Partition}:glue:\${AWS::Region}:\${AWS::AccountId}:${resource}`,
);

describe('permissions', () => {
  function stackWith(mode: EnforcementMode, tableFormat?: TableFormat) {
    const { stack, enforcer, declare } = setUp(mode);
    enforcer.addFeatureGroup(declare({ tableFormat, encryptionKey: new kms.Key(stack, 'Key') }));
    return stack;
  }

  test("the Glue format needs only to list, and to delete in the group's folder", () => {
    const stack = stackWith(ENFORCE);
    expect(offlinePermissions(stack)).toEqual({
      ...READING,
      's3:DeleteObject': [`${FOLDER}/*`],
      's3:DeleteObjectVersion': [`${FOLDER}/*`],
    });
    const template = templateOf(stack);
    expect(JSON.stringify(readable(template))).toContain(`{"StringLike":{"s3:prefix":"history/${STORES}/*"}}`);
    expect(resourcesOf(template, WORK_GROUP)).toEqual([]);
  });

  test('Iceberg gets what VACUUM needs on this table only, in a workgroup of its own', () => {
    const stack = stackWith(ENFORCE, TableFormat.ICEBERG);
    const athena = 'arn:${AWS::Partition}:athena:${AWS::Region}:${AWS::AccountId}:';
    const each = (actions: string, resources: string[]) =>
      Object.fromEntries(actions.split(' ').map((one) => [one, resources]));
    expect(offlinePermissions(stack)).toEqual({
      ...READING,
      ...each('s3:AbortMultipartUpload s3:DeleteObject s3:GetObject s3:ListMultipartUploadParts s3:PutObject', [
        `${FOLDER}/*`,
      ]),
      ...each('glue:GetDatabase glue:GetDatabases glue:GetTable glue:UpdateTable', TABLE),
      ...each('kms:Decrypt kms:GenerateDataKey', ['${Key.Arn}']),
      ...each('athena:GetQueryExecution athena:GetWorkGroup athena:StartQueryExecution athena:StopQueryExecution', [
        `${athena}workgroup/\${EnforcerWorkGroup}`,
      ]),
      'athena:GetDataCatalog': [`${athena}datacatalog/AwsDataCatalog`],
    });
    expect(only(templateOf(stack), WORK_GROUP).Properties).toMatchObject({
      Name: expect.stringMatching(/^Shop-Enforcer-WorkGroup/),
      RecursiveDeleteOption: true,
      WorkGroupConfiguration: { EnforceWorkGroupConfiguration: false },
    });
  });

  test('REPORT_ONLY can change nothing, read no data file, and has no workgroup', () => {
    expect(offlinePermissions(stackWith(REPORT_ONLY))).toEqual(READING);
    const stack = stackWith(REPORT_ONLY, TableFormat.ICEBERG);
    expect(offlinePermissions(stack)).toEqual({
      ...READING,
      's3:GetObject': [`${FOLDER}/*.metadata.json`, `${FOLDER}/*/snap-*.avro`],
      'glue:GetTable': TABLE,
      'kms:Decrypt': ['${Key.Arn}'],
    });
    expect(resourcesOf(templateOf(stack), WORK_GROUP)).toEqual([]);
  });

  test.each([
    [undefined, true, true],
    [TableFormat.GLUE, true, false],
    [TableFormat.ICEBERG, false, true],
  ])('an import with the format %s may delete versions: %s, and use Athena: %s', (tableFormat, versions, athena) => {
    const { stack, enforcer, imported } = setUp();
    enforcer.addFeatureGroup(imported({ tableFormat }), { offlineTtl: ttl });
    const permissions = offlinePermissions(stack);
    expect(permissions['s3:DeleteObject']).toEqual([`${FOLDER}/*`]);
    expect(['s3:DeleteObjectVersion', 'athena:StartQueryExecution'].map((one) => one in permissions)).toEqual([
      versions,
      athena,
    ]);
    expect(warningsOf(stack)).toEqual([]);
  });

  test("an import by name is allowed the group's folder in any bucket, with a warning", () => {
    const { stack, enforcer } = setUp();
    enforcer.addFeatureGroup(FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Old', 'orders'), { offlineTtl: ttl });
    expect(offlinePermissions(stack)['s3:DeleteObject']).toEqual([
      `arn:\${AWS::Partition}:s3:::*/${STORES}/orders-??????????/*`,
    ]);
    expect(warningsOf(stack)).toEqual([
      expect.stringMatching(/^\/Shop\/Old.*fromFeatureGroupAttributes.*offlineStoreUnknown/),
    ]);
  });

  test.each([TableFormat.GLUE, TableFormat.ICEBERG])(
    "100 groups in the %s format, with keys, fit IAM's limits",
    async (tableFormat) => {
      const { stack, enforcer, bucket } = setUp();
      for (let index = 0; index < 100; index++) {
        const arn = `arn:aws:kms:us-east-1:123456789012:key/${String(index).padStart(36, '0')}`;
        const offlineStore = { bucket, tableFormat, encryptionKey: kms.Key.fromKeyArn(stack, `Key${index}`, arn) };
        const featureGroupName = `customer-features-group-${index}`;
        const group = FeatureGroupWithTtl.fromFeatureGroupAttributes(stack, `Group${index}`, {
          featureGroupName,
          offlineStore,
        });
        new FeatureGroupTtl(stack, `Ttl${index}`, { featureGroup: group, ttl: Ttl.days(30) });
        enforcer.addFeatureGroup(group, { offlineTtl: ttl });
      }
      const resources = resolveResources(templateOf(stack)).filter(({ logicalId }) => logicalId.startsWith('Enforcer'));
      const iam = new Iam(false);
      await Promise.all(resources.map((one) => iam.types[one.type]?.create?.(one)));
      expect(resources.length).toBeLessThanOrEqual(40);
    },
  );
});
