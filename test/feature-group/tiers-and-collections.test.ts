import { aws_iam as iam, aws_kms as kms, CfnParameter, type CfnResource } from 'aws-cdk-lib';
import {
  CollectionType,
  FeatureGroupGrants,
  FeatureGroupWithTtl,
  FeatureType,
  StorageType,
  Throughput,
} from '../../lib';
import {
  acknowledge,
  addGroup,
  arnOf,
  GROUP,
  newStack,
  only,
  readable,
  templateOf,
  templateWith,
  TTL_RESOURCE,
  warningsOf,
  withFeatures,
} from '../support/stacks';

const { STANDARD, STANDARD_V2, IN_MEMORY } = StorageType;
const LIST = { name: 'seen', type: FeatureType.STRING, collectionType: CollectionType.LIST };
const VECTOR = { name: 'taste', type: FeatureType.FRACTIONAL, collectionType: CollectionType.VECTOR, dimension: 384 };
const inMemory = (...features: object[]) => ({ storageType: IN_MEMORY, ...withFeatures(...features) });

describe('Standard_V2', () => {
  test.each([
    ['the default tier', {}, {}],
    ['a tier that was named', { storageType: STANDARD }, { creationStorageType: STANDARD }],
    [
      'every other setting',
      { offlineStore: {}, throughput: Throughput.provisioned({ readCapacity: 1, writeCapacity: 1 }) },
      {},
    ],
  ])('an upgrade from %s changes one property of the custom resource, and nothing else', (_, before, more) => {
    const expected = templateWith(before);
    only(expected, TTL_RESOURCE).Properties.StorageType = 'Standard_V2';
    expect(templateWith({ ...before, storageType: STANDARD_V2, ...more })).toEqual(expected);
  });

  test('going back with creationStorageType left in place changes no create-only value', () => {
    expect(templateWith({ creationStorageType: STANDARD })).toEqual(templateWith({ storageType: STANDARD }));
  });

  test.each([
    { storageType: STANDARD_V2, creationStorageType: STANDARD_V2 },
    { storageType: STANDARD_V2, creationStorageType: IN_MEMORY },
    { storageType: IN_MEMORY, creationStorageType: STANDARD },
  ])('%j is refused', (props) => {
    expect(() => addGroup(newStack(), props)).toThrow('it is only for upgrading a group that was deployed with');
  });
});

describe('collections', () => {
  test('are left to the handler, and add no resource', () => {
    const expected = templateWith(inMemory());
    only(expected, TTL_RESOURCE).Properties.CollectionFeatures = [
      { FeatureName: 'seen', FeatureType: 'String', CollectionType: 'List' },
      {
        FeatureName: 'taste',
        FeatureType: 'Fractional',
        CollectionType: 'Vector',
        CollectionConfig: { VectorConfig: { Dimension: 384 } },
      },
    ];
    expect(templateWith(inMemory(VECTOR, LIST))).toEqual(expected);
    expect(Object.keys(expected.Resources)).toHaveLength(6);
    expect(only(expected, GROUP).Properties.FeatureDefinitions).toHaveLength(3);
  });

  test.each([1, 8_192])('a vector can have %d values', (dimension) => {
    expect(JSON.stringify(templateWith(inMemory({ ...VECTOR, dimension })))).toContain(`"Dimension":${dimension}}`);
  });

  test('a dimension can be a parameter', () => {
    const stack = newStack();
    const dimension = new CfnParameter(stack, 'Size', { type: 'Number' }).valueAsNumber;
    acknowledge(addGroup(stack, inMemory({ ...VECTOR, dimension })), 'ttlOnInMemory');
    expect(JSON.stringify(templateOf(stack))).toContain('"Dimension":{"Ref":"Size"}');
  });

  test.each<[object, string]>([
    [withFeatures(LIST, VECTOR), 'collections (seen, taste), which only the InMemory tier supports'],
    [{ ...withFeatures(LIST), storageType: STANDARD_V2 }, 'which only the InMemory tier supports'],
    [inMemory(VECTOR, { ...VECTOR, name: 'mood' }), 'the vectors "taste", "mood", but a group can have only one'],
    [
      inMemory({ ...VECTOR, type: FeatureType.INTEGRAL }),
      'features[3] is a vector of Integral, but a vector must be Fractional',
    ],
    [inMemory({ ...VECTOR, type: FeatureType.STRING }), 'a vector must be Fractional'],
    [inMemory({ ...VECTOR, dimension: undefined }), 'features[3].dimension is missing'],
    ...[0, 8_193, 1.5, '384'].map((dimension): [object, string] => [
      inMemory({ ...VECTOR, dimension }),
      'from 1 to 8192',
    ]),
    [inMemory({ ...LIST, dimension: 3 }), 'features[3].dimension is 3, but only a vector has one'],
    [inMemory({ ...VECTOR, collectionType: undefined }), 'only a vector has one'],
    [inMemory({ ...VECTOR, collectionType: 'vector' }), 'collectionType is "vector". Use one of CollectionType.LIST'],
    [{ ...inMemory(LIST), recordIdentifierFeatureName: 'seen' }, 'recordIdentifierFeatureName "seen" is a collection'],
    [{ ...inMemory(VECTOR), eventTimeFeatureName: 'taste' }, 'eventTimeFeatureName "taste" is a collection'],
  ])('bad collection %# is refused at synthesis', (props, problem) => {
    expect(() => addGroup(newStack(), props)).toThrow(problem);
  });
});

test.each([
  ['collections', inMemory(LIST), 'Standard', true],
  ['Standard_V2', { storageType: STANDARD_V2 }, 'InMemory', true],
  ['collections', inMemory(LIST), { Ref: 'Tier' }, false],
  ['Standard_V2', { storageType: STANDARD_V2 }, 'Standard', false],
  ['neither', {}, 'InMemory', false],
])('an override of the tier of a group with %s (%#)', (_, props, tier, isRefused) => {
  const group = addGroup(newStack(), props);
  (group.node.defaultChild as CfnResource).addPropertyOverride('OnlineStoreConfig.StorageType', tier);
  expect(group.node.validate()).toEqual(isRefused ? [expect.stringContaining('Use the storageType prop')] : []);
});

describe('grants.updateFeatures()', () => {
  const start = () => {
    const stack = newStack();
    return { stack, role: new iam.Role(stack, 'Writer', { assumedBy: new iam.AccountRootPrincipal() }) };
  };

  test('allows only updates of the named features, and the key', () => {
    const { stack, role } = start();
    const encryptionKey = new kms.Key(stack, 'Key');
    const group = addGroup(stack, { featureGroupName: 'sessions', storageType: STANDARD_V2, encryptionKey });
    group.grants.updateFeatures(role, ['clicks', 'event_time', 'clicks']);
    expect(readable(only(templateOf(stack), 'AWS::IAM::Policy', 'Writer').Properties.PolicyDocument.Statement)).toEqual(
      [
        {
          Effect: 'Allow',
          Action: 'sagemaker:PutRecord',
          Resource: arnOf('sessions'),
          Condition: {
            Bool: { 'sagemaker:IsUpdateRecord': 'true' },
            Null: { 'sagemaker:UpdatableFeatures': 'false' },
            'ForAllValues:StringEquals': { 'sagemaker:UpdatableFeatures': ['clicks', 'event_time'] },
          },
        },
        { Effect: 'Allow', Action: 'kms:Decrypt', Resource: '${Key.Arn}' },
      ],
    );
  });

  test.each<[any, string]>([
    [[], "Pass a list of at least one feature's name"],
    [undefined, 'Pass a list'],
    ['clicks', 'Pass a list'],
    [['Clicks'], 'featureNames[0] "Clicks" is not one of the group\'s features'],
    [['clicks', '${aws:username}'], 'featureNames[1]'],
  ])('refuses %j', (names, problem) => {
    const { stack, role } = start();
    expect(() => FeatureGroupGrants.fromFeatureGroup(addGroup(stack)).updateFeatures(role, names)).toThrow(problem);
  });

  test.each([
    [undefined, 1],
    [STANDARD, 1],
    [STANDARD_V2, 0],
    [IN_MEMORY, 0],
  ])('on the tier %s, it gives %d warnings that no update can work', (storageType, warnings) => {
    const { stack, role } = start();
    FeatureGroupGrants.fromFeatureGroup(addGroup(stack, { storageType })).updateFeatures(role, ['clicks']);
    expect(warningsOf(stack).filter((text) => text.includes('updateOnStandardTier'))).toHaveLength(warnings);
  });

  test('takes any valid name for an imported group, whose features it does not know', () => {
    const { stack, role } = start();
    const { grants } = FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Other', 'other');
    expect(grants.updateFeatures(role, ['anything']).success).toBe(true);
    expect(() => grants.updateFeatures(role, ['*'])).toThrow('featureNames[0]');
  });
});
