import * as cdk from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Construct } from 'constructs';
import { CollectionType, FeatureGroupTtl, FeatureGroupWithTtl, FeatureType, StorageType, Ttl } from '../../lib';
import { FeatureGroupClient } from '../../lib/runtime';
import { addGroup, addRawGroup, newStack, SCHEMA, templateWith, withFeatures } from '../support/stacks';
import { FeatureGroupName, GROUP, NOW, startGroup, startStore } from './fixture';

const ttlOf = async ({ sagemaker }: any, name: string) =>
  (await sagemaker.describeFeatureGroup({ FeatureGroupName: name })).OnlineStoreConfig.TtlDuration;

test('every group is ready at once, with its keys and offline store, and is found by its path', async () => {
  const local = await startStore({ assumptions: { createSeconds: 60 } });
  const stack = newStack();
  for (let days = 1; days <= 5; days += 1) addGroup(stack, { ttl: Ttl.days(days) }, `Group${days}`);
  const encryptionKey = new cdk.aws_kms.Key(stack, 'Key');
  addGroup(new Construct(stack, 'Risk'), { encryptionKey, offlineStore: {} }, 'card-swipes');
  const loaded = local.store.loadTemplate(Template.fromStack(stack));

  expect(await ttlOf(local, loaded.featureGroupName('Group5'))).toEqual({ Unit: 'Days', Value: 5 });
  const featureGroupName = loaded.featureGroupName('Risk/card-swipes');
  const client = new FeatureGroupClient({ ...SCHEMA, featureGroupName, client: local.runtime });
  await client.put({ user_id: 'a', event_time: NOW });
  expect(local.store.offlineHistory(featureGroupName)).toHaveLength(1);
  expect(() => loaded.featureGroupName('Group')).toThrow(/"Group" does not name one group.*Group1, .*Riskcardswipes/);
});

test('loading again adds features, and shortens the TTL only for writes after the delay', async () => {
  const { store, runtime } = await startStore();
  const featureGroupName = store.loadTemplate(templateWith({ ttl: Ttl.days(90) })).featureGroupName('Sessions');
  const more: any = withFeatures({ name: 'added', type: FeatureType.STRING });
  const client = new FeatureGroupClient({
    ...SCHEMA,
    ...more,
    featureGroupName,
    client: runtime,
    now: store.clock.now,
  });
  await client.put({ user_id: 'before', event_time: NOW });
  store.loadTemplate(templateWith({ ...more, ttl: Ttl.days(30) }));
  await client.put({ user_id: 'during', event_time: NOW, added: 'x' });
  store.clock.advance(Ttl.minutes(5));
  await client.put({ user_id: 'after', event_time: NOW });
  store.clock.advance(Ttl.days(30));
  expect((await client.getMany(['before', 'during', 'after'])).map(Boolean)).toEqual([true, true, false]);
});

test('an upgrade is loaded, and stays when the earlier template is loaded again', async () => {
  const { store, sagemaker } = await startStore();
  const tiers = [];
  for (const storageType of [undefined, StorageType.STANDARD_V2, undefined]) {
    const FeatureGroupName = store.loadTemplate(templateWith({ storageType })).featureGroupName('Sessions');
    tiers.push((await sagemaker.describeFeatureGroup({ FeatureGroupName })).OnlineStoreConfig?.StorageType);
  }
  expect(tiers).toEqual([undefined, 'Standard_V2', 'Standard_V2']);
});

test('a group that named the standard tier is upgraded only with creationStorageType, as in a deployment', async () => {
  const { store, sagemaker } = await startStore();
  const { STANDARD, STANDARD_V2 } = StorageType;
  const FeatureGroupName = store.loadTemplate(templateWith({ storageType: STANDARD })).featureGroupName('Sessions');
  expect(() => store.loadTemplate(templateWith({ storageType: STANDARD_V2 }))).toThrow('also set creationStorageType');
  store.loadTemplate(templateWith({ storageType: STANDARD_V2, creationStorageType: STANDARD }));
  expect((await sagemaker.describeFeatureGroup({ FeatureGroupName })).OnlineStoreConfig?.StorageType).toBe(STANDARD_V2);
});

test.each([
  ['Tags', { creationTags: { team: 'risk' } }],
  ['S3Uri', { prefix: 'other' }],
])('a change of the %s is a replacement, and is refused', async (path, change) => {
  const { store } = await startStore();
  const load = ({ prefix = 'history', creationTags = { team: 'ads' } }) => {
    const stack = newStack();
    const bucket = cdk.aws_s3.Bucket.fromBucketName(stack, 'Lake', 'lake');
    addGroup(stack, { creationTags, offlineStore: { bucket, prefix } });
    return store.loadTemplate(Template.fromStack(stack));
  };
  load({});
  load({});
  expect(() => load(change)).toThrow(new RegExp(`changes the \\S*${path}\\S* of`));
});

test('collections are loaded once, and a change to one is refused', async () => {
  const { store, sagemaker } = await startStore();
  const vector = { name: 'taste', type: FeatureType.FRACTIONAL, collectionType: CollectionType.VECTOR, dimension: 2 };
  const load = (...more: object[]) =>
    store.loadTemplate(templateWith({ storageType: StorageType.IN_MEMORY, ...withFeatures(...more) }));
  load(vector);
  const FeatureGroupName = load(vector).featureGroupName('Sessions');
  expect(() => load({ ...vector, dimension: 3 })).toThrow('changes the type of taste');
  expect(() => load({ name: 'taste', type: FeatureType.FRACTIONAL })).toThrow('changes the type of taste');
  expect(() => load({ ...vector, name: 'mood' })).toThrow('a group can have only one');
  expect((await sagemaker.describeFeatureGroup({ FeatureGroupName })).FeatureDefinitions?.slice(3)).toEqual([
    {
      FeatureName: 'taste',
      FeatureType: 'Fractional',
      CollectionType: 'Vector',
      CollectionConfig: { VectorConfig: { Dimension: 2 } },
    },
  ]);
});

test('a change that cannot be made in place is refused, and nothing changes', async () => {
  const local = await startStore();
  const name = local.store.loadTemplate(templateWith()).featureGroupName('Sessions');
  const features = SCHEMA.features.map((feature) => ({ ...feature, type: FeatureType.STRING }));
  expect(() => local.store.loadTemplate(templateWith({ features, offlineStore: {}, ttl: Ttl.days(1) }))).toThrow(
    /changes the OfflineStoreConfig[^]*changes the type of clicks/,
  );
  expect(await ttlOf(local, name)).toEqual({ Unit: 'Days', Value: 30 });
});

test('parameters, imports, mappings and conditions are worked out', async () => {
  const local = await startStore({ region: 'eu-west-1' });
  const stack = newStack();
  const days = new cdk.CfnParameter(stack, 'Days', { type: 'Number', default: 7 });
  const stage = new cdk.CfnParameter(stack, 'Stage');
  const isProd = new cdk.CfnCondition(stack, 'IsProd', { expression: cdk.Fn.conditionEquals(stage, 'prod') });
  const weeks = new cdk.CfnMapping(stack, 'Weeks', { mapping: { dev: { ttl: 2 } } });
  const mapped = cdk.Token.asNumber(weeks.findInMap(stage.valueAsString, 'ttl'));
  const chosen = cdk.Token.asNumber(cdk.Fn.conditionIf('IsProd', 90, mapped));
  addGroup(stack, { featureGroupName: `${stage.valueAsString}-${stack.region}`, ttl: Ttl.days(days.valueAsNumber) });
  addGroup(stack, { featureGroupName: cdk.Fn.sub('${Stage}-${it}', { it: 'b' }), ttl: Ttl.weeks(chosen) }, 'B');
  addGroup(stack, { featureGroupName: cdk.Fn.importValue('shared:name') }, 'Imported');
  addRawGroup(stack).cfnOptions.condition = new cdk.CfnCondition(stack, 'Alias', { expression: isProd });
  const template = Template.fromStack(stack);

  expect(() => local.store.loadTemplate(template)).toThrow(/depends on Stage,[^]*depends on shared:name,/);
  const loaded = local.store.loadTemplate(template, { Stage: 'dev', 'shared:name': 'imported' });
  expect(await ttlOf(local, 'dev-eu-west-1')).toEqual({ Unit: 'Days', Value: 7 });
  expect(await ttlOf(local, 'dev-b')).toEqual({ Unit: 'Weeks', Value: 2 });
  expect(loaded.featureGroupName('Imported')).toBe('imported');
  expect(() => loaded.featureGroupName('Raw')).toThrow('does not name one group');
});

test('a FeatureGroupTtl sets the TTL of a group made elsewhere, which must exist', async () => {
  const stack = newStack();
  const featureGroup = FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Old', FeatureGroupName);
  new FeatureGroupTtl(stack, 'Ttl', { featureGroup, ttl: Ttl.hours(2) });
  const template = Template.fromStack(stack);
  const empty = await startStore();
  expect(() => empty.store.loadTemplate(template)).toThrow('sets the TTL of sessions, but no group of that name');
  const local = await startGroup();
  local.store.loadTemplate(template);
  expect(await ttlOf(local, FeatureGroupName)).toEqual({ Unit: 'Hours', Value: 2 });
});

test('what is no template, has no group, or would be refused by SageMaker is an error', async () => {
  const { store } = await startStore();
  expect(() => store.loadTemplate(newStack())).toThrow('Pass Template.fromStack(stack)');
  expect(() => store.loadTemplate('cdk.out/Shop.template.json' as never)).toThrow('has no Resources');
  expect(() => store.loadTemplate({ Resources: {} })).toThrow('has no feature group');
  const stack = newStack();
  addRawGroup(stack, { EnableOnlineStore: 'false', TtlDuration: { Unit: 'Days', Value: 1 } });
  expect(() => store.loadTemplate(Template.fromStack(stack))).toThrow('Raw: A TtlDuration needs an online store.');
});

test.each([
  ['CommaDelimitedList', {}, 30],
  ['List<Number>', { Days: '45, 90' }, 45],
])('an item of a %s parameter with %j is a TTL of %d days', async (type, values, Value) => {
  const local = await startStore();
  const stack = newStack();
  const days = new cdk.CfnParameter(stack, 'Days', { type, default: '30,90' });
  addGroup(stack, { ttl: Ttl.days(cdk.Token.asNumber(cdk.Fn.select(0, days.valueAsList))) });
  const name = local.store.loadTemplate(Template.fromStack(stack), values).featureGroupName('Sessions');
  expect(await ttlOf(local, name)).toEqual({ Unit: 'Days', Value });
});

const LIST_FEATURE = { FeatureName: 'tags', FeatureType: 'String', CollectionType: 'List' };
const templateOf = (more: object, FeatureGroupName = 'raw') => ({
  Resources: { Raw: { Type: 'AWS::SageMaker::FeatureGroup', Properties: { ...GROUP, FeatureGroupName, ...more } } },
});

test.each([
  [{ Description: 'x'.repeat(300) }, 'at most 128 characters'],
  [{ OnlineStoreConfig: { EnableOnlineStore: true, Ttl: 30 } }, 'does not support OnlineStoreConfig.Ttl'],
  [{ OnlineStoreConfig: { EnableOnlineStore: 'yes' } }, 'true or false'],
  [{ FeatureDefinitions: [LIST_FEATURE] }, 'does not support FeatureDefinitions[0].CollectionType'],
  [{ OfflineStoreConfig: { 'Fn::If': ['Undecided', {}, { Ref: 'AWS::NoValue' }] } }, 'depends on Undecided'],
  [{ FeatureGroupName: { Ref: 'constructor' } }, 'depends on constructor'],
  [{ FeatureGroupName: 'SESSIONS' }, 'not the only group named SESSIONS'],
])('the properties %# are refused', async (more, text) => {
  const { store } = await startGroup();
  expect(() => store.loadTemplate(templateOf(more))).toThrow(text);
});

test('booleans and numbers may be text in a template, and are described with their own types', async () => {
  const { store, sagemaker } = await startStore();
  const ThroughputConfig = { ThroughputMode: 'Provisioned', ProvisionedReadCapacityUnits: '5' };
  store.loadTemplate(templateOf({ OnlineStoreConfig: { EnableOnlineStore: 'True' }, ThroughputConfig }));
  expect(await sagemaker.describeFeatureGroup({ FeatureGroupName: 'raw' })).toMatchObject({
    OnlineStoreConfig: { EnableOnlineStore: true },
    ThroughputConfig: { ProvisionedReadCapacityUnits: 5 },
  });
});

test('a new description is refused, since CloudFormation would replace the group', async () => {
  const { store } = await startStore();
  store.loadTemplate(templateOf({ Description: 'One' }));
  expect(() => store.loadTemplate(templateOf({ Description: 'Two' }))).toThrow('changes the Description of raw');
});
