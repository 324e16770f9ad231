import { Aspects, CfnResource, Fn, type aws_sagemaker as sagemaker, type Stack } from 'aws-cdk-lib';
import { FeatureGroupTtl, FeatureGroupWithTtl, Ttl } from '../../lib';
import { addGroup, addRawGroup, GROUP, newStack, only, SCHEMA, templateOf, TTL_RESOURCE } from '../support/stacks';

type Override = (resource: sagemaker.CfnFeatureGroup) => unknown;

const DEFINITIONS = SCHEMA.features.map(({ name, type }) => ({ FeatureName: name, FeatureType: type }));
const set =
  (path: string, value: unknown): Override =>
  (resource) =>
    resource.addPropertyOverride(path, value);

const OWNERS: Record<string, (stack: Stack) => unknown> = {
  'a new group': addGroup,
  'a raw group': (stack) => new FeatureGroupTtl(stack, 'Ttl', { featureGroup: addRawGroup(stack), ttl: Ttl.days(30) }),
  'an imported group': (stack) =>
    new FeatureGroupTtl(stack, 'Ttl', {
      featureGroup: FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Old', 'old'),
      ttl: Ttl.days(30),
    }),
};

/** Applies the override from an aspect, which is as late as a user can. */
function withOverride(override: Override, type = GROUP, build: (stack: Stack) => unknown = addGroup) {
  const stack = newStack();
  build(stack);
  Aspects.of(stack).add({
    visit: (node) => void (CfnResource.isCfnResource(node) && node.cfnResourceType === type && override(node as any)),
  });
  return templateOf(stack);
}

describe.each(['a new group', 'a raw group'])('on %s', (owner) => {
  test.each<[string, Override]>([
    ["Don't override TtlDuration on Shop/", set('OnlineStoreConfig.TtlDuration.Value', 7)],
    ["Don't override TtlDuration on Shop/", set('OnlineStoreConfig.TtlDuration', undefined)],
    ['has no online store', set('OnlineStoreConfig.EnableOnlineStore', false)],
    ['has no online store', set('OnlineStoreConfig', undefined)],
  ])('override %# is refused with "%s"', (message, override) => {
    expect(() => withOverride(override, GROUP, OWNERS[owner])).toThrow(message);
  });
});

test.each<[string, Override]>([
  ['Use the ttl prop', (group) => (group.onlineStoreConfig = { EnableOnlineStore: true })],
  ['Use the ttl prop', (group) => (group.onlineStoreConfig = Fn.conditionIf('IsProd', {}, {}))],
  ["Don't override FeatureGroupName", (group) => (group.featureGroupName = 'legacy')],
  ["Don't override FeatureGroupName", set('FeatureGroupName', 'legacy')],
  ['removes the feature "clicks"', set('FeatureDefinitions', DEFINITIONS.slice(0, 2))],
  ['removes the feature "clicks" or changes its type', set('FeatureDefinitions.0.FeatureType', 'String')],
  ['Use the features prop', set('FeatureDefinitions', undefined)],
  ['Use the features prop', set('FeatureDefinitions', [])],
  ['removes the feature "user_id"', (group) => (group.featureDefinitions as unknown[]).pop()],
  ['Use the features prop', (group) => (group.featureDefinitions = [{ featureName: 'a', featureType: 'String' }])],
])('override %# on a new group is refused with "%s"', (message, override) => {
  expect(() => withOverride(override)).toThrow(message);
});

describe.each(Object.keys(OWNERS))('on the custom resource of %s', (owner) => {
  test.each([
    ['TtlDuration.Value', 7],
    ['TtlDuration', '7 days'],
    ['TtlDuration', undefined],
    ['FeatureGroupName', 'other'],
  ])('an override of %s with %j is refused', (path, value) => {
    const message = `Don't override ${path.split('.')[0]}`;
    expect(() => withOverride(set(path, value), TTL_RESOURCE, OWNERS[owner])).toThrow(message);
  });
});

test.each<[string, string, unknown]>([
  [GROUP, 'OnlineStoreConfig.StorageType', 'Standard_V2'],
  [GROUP, 'OnlineStoreConfig.SecurityConfig', { KmsKeyId: 'key' }],
  [GROUP, 'OnlineStoreConfig.TtlDuration.Value', 30],
  [GROUP, 'OfflineStoreConfig', { S3StorageConfig: { S3Uri: 's3://lake' } }],
  [GROUP, 'ThroughputConfig.ThroughputMode', 'Provisioned'],
  [GROUP, 'RecordIdentifierFeatureName', 'clicks'],
  [GROUP, 'EventTimeFeatureName', 'user_id'],
  [GROUP, 'RoleArn', 'arn:aws:iam::111111111111:role/ml'],
  [GROUP, 'Description', 'Sessions'],
  [GROUP, 'Tags', [{ Key: 'team', Value: 'ml' }]],
  [GROUP, 'FeatureDefinitions', [...DEFINITIONS, { FeatureName: 'age', FeatureType: 'Integral' }]],
  [GROUP, 'FeatureDefinitions', [{ 'Fn::If': ['IsProd', DEFINITIONS[0], DEFINITIONS[1]] }]],
  [TTL_RESOURCE, 'ServiceTimeout', '600'],
  [TTL_RESOURCE, 'Trigger', 'again'],
])('on %s, an override of %s reaches the template', (type, path, value) => {
  expect(only(withOverride(set(path, value), type), type).Properties).toHaveProperty(path, value);
});

test('a group that renders as nothing fails synthesis', () => {
  const hide: Override = (group) => Object.assign(group, { shouldSynthesize: () => false });
  expect(() => withOverride(hide)).toThrow('Shop/Sessions/Resource: the resource renders as nothing');
});
