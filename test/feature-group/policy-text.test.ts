import { aws_s3 as s3, Aws, type Stack } from 'aws-cdk-lib';
import { FeatureGroupGrants, FeatureGroupWithTtl } from '../../lib';
import { addGroup, addRawGroup, newStack, permissionsOf, templateWith } from '../support/stacks';

describe.each<[string, (stack: Stack, offlineStore: any) => unknown]>([
  ['a new group', (stack, store) => addGroup(stack, { offlineStore: { ...store, disableGlueTableCreation: true } })],
  [
    'an import',
    (stack, offlineStore) =>
      FeatureGroupWithTtl.fromFeatureGroupAttributes(stack, 'Old', { featureGroupName: 'old', offlineStore }),
  ],
  ['grants', (stack, offlineStore) => FeatureGroupGrants.fromFeatureGroup(addRawGroup(stack), { offlineStore })],
])('%s', (_, make) => {
  test.each([
    [{ prefix: '履歴' }, 'prefix "履歴" has the character U+5C65'],
    [{ prefix: 'a/🙂' }, 'U+1F642'],
    [{ prefix: 'a\nb' }, 'U+000A'],
    [{ prefix: `${Aws.REGION}/łódź` }, 'U+0142'],
    [{ dataCatalog: { tableName: 'заказы' } }, 'dataCatalog.tableName "заказы" has the character U+0437'],
    [{ dataCatalog: { database: 'ml–eu', tableName: 'a' } }, 'dataCatalog.database "ml–eu" has the character U+2013'],
  ])("refuses %j, which an IAM policy can't hold", (store, message) => {
    const stack = newStack();
    expect(() => make(stack, { bucket: s3.Bucket.fromBucketName(stack, 'Lake', 'lake'), ...store })).toThrow(message);
  });
});

test('a prefix in Latin-1 reaches the policy', () => {
  const permissions = permissionsOf(templateWith({ offlineStore: { prefix: 'données\n' } }), 'SessionsOfflineStore');
  expect(permissions['s3:PutObject']).toEqual([expect.stringMatching(/\/données\/\*$/)]);
});
