import { aws_kms as kms } from 'aws-cdk-lib';
import { FeatureType, TableFormat } from '../../lib';
import { FeatureGroupClient } from '../../lib/runtime';
import { addGroup, newStack, SCHEMA, withFeatures } from '../support/stacks';

const withPages = (members: object) => withFeatures({ name: 'pages', type: FeatureType.FRACTIONAL, ...members });
const newClient = (props: object) =>
  new FeatureGroupClient({ ...SCHEMA, featureGroupName: 'g', client: { send: jest.fn() }, ...props });

test.each([
  { collection: 'list' },
  { CollectionType: 'Set' },
  { collection_type: 'Vector' },
  { colectionType: 'List' },
  { dimensions: 384 },
  { vectorDimension: 384 },
  { collectionConfig: { vectorConfig: { dimension: 384 } } },
])('a feature with %j is refused by the construct and by the client', (members) => {
  const message = new RegExp(
    `features\\[3\\]\\.${Object.keys(members)} .* is not a prop\\. .*(collectionType|dimension)`,
  );
  expect(() => addGroup(newStack(), withPages(members))).toThrow(message);
  expect(() => newClient(withPages(members))).toThrow(message);
});

test("a feature can have the user's own members, and collection members with no value", () => {
  const props = withPages({ owner: 'ml', collection: 'visits', collectionType: null, dimension: undefined });
  expect(() => [addGroup(newStack(), props), newClient(props)]).not.toThrow();
});

test.each([
  [{ kmsKeyId: 'key' }, 'encryptionKey'],
  [{ online_store_kms_key_id: 'key' }, 'encryptionKey'],
  [{ onlineStoreConfig: { StorageType: 'InMemory' } }, 'storageType or encryptionKey'],
  [{ s3Uri: 's3://lake' }, 'offlineStore'],
  [{ enableOfflineStore: true }, 'offlineStore'],
  [{ enableOnlineStore: false }, 'a CfnFeatureGroup'],
  [{ offlineStore: {}, tableFormat: 'Iceberg' }, 'offlineStore.tableFormat'],
  [{ offlineStore: {}, roleArn: 'arn' }, 'offlineStore.role or adoptedRole'],
  [{ offlineStore: { s3Uri: 's3://lake' } }, 'offlineStore.bucket'],
  [{ offlineStore: { offlineTtl: 90 } }, 'offlineStore.ttl'],
  [{ offlineStore: { kmsKey: 'key' } }, 'offlineStore.encryptionKey'],
  [{ offlineStore: { format: 'Iceberg' } }, 'offlineStore.tableFormat'],
  [{ offlineStore: { tableName: 'orders' } }, 'offlineStore.dataCatalog'],
])('%j is refused, because the group could never get that setting', (props, ours) => {
  expect(() => addGroup(newStack(), props)).toThrow(new RegExp(`is not a prop.* Use ${ours}\\.$`));
});

test('such a name is accepted next to our prop, or when it asks for nothing', () => {
  const stack = newStack();
  const kmsKey = new kms.Key(stack, 'Key');
  const tableFormat = TableFormat.ICEBERG;
  const props = { kmsKey, encryptionKey: kmsKey, tableFormat, offlineStore: { tableFormat }, enableOnlineStore: true };
  expect(addGroup(stack, props).encryptionKey).toBe(kmsKey);
  expect(addGroup(stack, { enableOfflineStore: false }, 'Online').offlineStoreBucket).toBeUndefined();
});
