import { GROUP, newStack, permissionsOf, resourcesOf, templateOf } from '../support/stacks';
import { build } from './offline-questions';

test("the trial's offline stack leaves nothing behind, and its role has an enforcer's permissions", () => {
  const stack = newStack();
  build(stack, { nameOf: (label) => `trial-${label}` }, 'arn:aws:kms:us-east-1:123456789012:key/1');
  const template = templateOf(stack);
  const stores = [...resourcesOf(template, GROUP), ...resourcesOf(template, 'AWS::S3::Bucket')];
  expect(stores.map(({ DeletionPolicy }) => DeletionPolicy)).toEqual(Array(5).fill('Delete'));
  const workGroups = resourcesOf(template, 'AWS::Athena::WorkGroup').map(({ Properties }) => Properties);
  expect(workGroups).toMatchObject(
    ['trial-offline', 'trial-erasure'].map((Name) => ({ Name, RecursiveDeleteOption: true })),
  );
  expect(Object.keys(permissionsOf(template, 'Role'))).toEqual(
    expect.arrayContaining(['s3:DeleteObjectVersion', 'athena:StartQueryExecution', 'kms:GenerateDataKey']),
  );
});
