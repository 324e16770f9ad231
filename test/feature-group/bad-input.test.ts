import { aws_iam as iam, aws_kms as kms, Duration, RemovalPolicy } from 'aws-cdk-lib';
import { FeatureGroupWithTtl, FeatureType, StorageType, TableFormat, Throughput, Ttl } from '../../lib';
import {
  acknowledge,
  addGroup,
  GROUP,
  newStack,
  only,
  refusalsOf,
  SCHEMA,
  templateWith,
  warningsOf,
  withFeatures,
} from '../support/stacks';

const { STRING, INTEGRAL, FRACTIONAL } = FeatureType;
const feature = (name: unknown, more: object = {}) => withFeatures({ name, type: STRING, ...more });
const many = (count: number, more: object = {}) =>
  withFeatures(...Array.from({ length: count }, (_, index) => ({ name: `f${index}`, type: STRING, ...more })));
const eventTime = (type: FeatureType) => ({ ...feature('ts', { type }), eventTimeFeatureName: 'ts' });
const pairs = (count: number, value = 'v') =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, value]));
const provisioned = (readCapacity: number) => Throughput.provisioned({ readCapacity, writeCapacity: 1 });

test.each<[object, string]>([
  [{ ttl: undefined }, 'ttl is missing, but a Ttl is required. Pass one such as Ttl.days(30), or Ttl.none()'],
  [{ ttl: undefined, ttlDays: 30 }, 'ttlDays (30) is not a prop'],
  [{ ttl: Duration.days(30) }, 'ttl is a Duration, but must be a Ttl. Wrap it: Ttl.of(duration).'],
  [{ ttl: 30 }, 'ttl is 30, but must be a Ttl'],
  [{ ttl: Ttl.none }, 'but must be a Ttl'],
  [{ ttl: Ttl.days(0) }, 'ttl is Ttl.days(0), but the amount must be a whole number from 1'],
  [{ ttl: Ttl.days(-1) }, 'ttl is Ttl.days(-1)'],
  [{ ttl: Ttl.days(NaN) }, 'ttl is Ttl.days(NaN)'],
  [{ ttl: Ttl.days(undefined as any) }, 'ttl is Ttl.days(undefined)'],
  [{ ttl: Ttl.days(1.5) }, 'Write Ttl.hours(36).'],
  [{ ttl: Ttl.of(Duration.millis(1_500)) }, 'Round it.'],
  [{ ttl: Ttl.seconds(2 ** 31) }, 'Use a larger unit or a shorter time.'],
  [{ featureGroupName: 'bad name!' }, 'featureGroupName "bad name!" must be letters'],
  [{ featureGroupName: '' }, 'featureGroupName is empty'],
  [{ featureGroupName: 'x'.repeat(65) }, 'has 65 characters, but at most 64 are allowed'],
  [{ featureGroupName: 7 }, 'featureGroupName is 7, but must be a name'],
  [{ features: [] }, 'features is [], but must list at least one feature'],
  [{ features: { user_id: STRING } }, 'but must list at least one feature'],
  [withFeatures('age'), 'features[3] is "age", but must be a feature'],
  [feature('_age'), 'Use a name such as "age".'],
  [feature('age.years'), 'Use a name such as "age_years".'],
  [feature('is_deleted'), 'features[3].name "is_deleted" is reserved'],
  [feature('Write_Time'), '"Write_Time" is reserved'],
  [feature('api_invocation_time'), 'is reserved'],
  [feature('clicks'), 'features has "clicks" twice'],
  [feature('Clicks'), '"clicks" and "Clicks", which differ only in case'],
  [feature('age', { type: 'string' }), 'features[3].type is "string". Use one of FeatureType.STRING'],
  [feature('age', { type: undefined }), 'features[3].type is missing'],
  [feature('age', { descripton: 'Years' }), 'features[3].descripton ("Years") is not a prop'],
  [feature('age', { description: 'x'.repeat(256) }), 'has 256 characters, but at most 255'],
  [feature('age', { parameters: { owner: 'a,b' } }), 'features[3].parameters holds "a,b"'],
  [feature('age', { parameters: pairs(26) }), 'has 26 entries, but at most 25'],
  ...['\n', '\r', '\u0085', '\u2028', '\u2029'].map((lineBreak): [object, string] => [
    feature('age', { description: `In years${lineBreak}` }),
    'has a line break',
  ]),
  [feature('age', { parameters: { Ref: 'JIRA-1' } }), 'features[3].parameters has the key "Ref", which CloudFormation'],
  [feature('age', { parameters: { 'Fn::Transform': 'log', owner: 'ml' } }), 'reads as an intrinsic function'],
  [feature('age', { parameters: JSON.parse('{"__proto__": "a"}') }), 'leaves out of the template'],
  [{ removalPolcy: RemovalPolicy.DESTROY }, 'removalPolcy ("destroy") is not a prop. Did you mean removalPolicy?'],
  [{ encryptionKeyArn: 'arn' }, 'Did you mean encryptionKey?'],
  [{ offlineStore: { bucketName: 'lake' } }, 'Did you mean offlineStore.bucket?'],
  [many(2_498), 'features has 2501 entries, but at most 2500'],
  [many(2_497, { description: 'A feature' }), 'has time to publish 500'],
  [many(100, { parameters: pairs(25, 'v'.repeat(255)) }), 'a deployment can carry 400000'],
  [{ recordIdentifierFeatureName: undefined }, 'recordIdentifierFeatureName is undefined, but is required'],
  [{ recordIdentifierFeatureName: 'id' }, '"id" is not one of the features. Add it to features'],
  [{ eventTimeFeatureName: 'Event_Time ' }, 'Write "event_time".'],
  [eventTime(INTEGRAL), 'eventTimeFeatureName "ts" is Integral, but an event time must be String'],
  [{ description: 'x'.repeat(129) }, 'has 129 characters, but at most 128'],
  [{ storageType: 'StandardV2' }, 'storageType is "StandardV2". Use one of'],
  [{ removalPolicy: RemovalPolicy.SNAPSHOT }, 'removalPolicy is "snapshot"'],
  [{ encryptionKey: 'arn:aws:kms:key' }, 'or import it with Key.fromKeyArn().'],
  [{ throughput: 'OnDemand' }, 'Use Throughput.onDemand() or Throughput.provisioned().'],
  [{ throughput: provisioned(0) }, 'throughput.readCapacity is 0'],
  [{ throughput: provisioned(40_001) }, 'from 1 to 40000'],
  [{ storageType: StorageType.IN_MEMORY, offlineStore: {} }, 'InMemory, which takes no offlineStore'],
  [{ storageType: StorageType.IN_MEMORY, throughput: provisioned(1) }, 'InMemory, which takes no provisioned'],
  [{ offlineStore: {}, offlineTtl: Ttl.days(9) }, 'Write offlineStore: { ttl }'],
  [{ offlineStore: true }, 'Pass {} for the defaults'],
  [{ offlineStore: { bucket: 'my-bucket' } }, 'Bucket.fromBucketName()'],
  [{ offlineStore: { prefix: 's3://lake/history' } }, 'is a URI'],
  [{ offlineStore: { dataCatalog: { database: 'ml' } } }, 'dataCatalog.tableName is missing'],
  [{ offlineStore: { tableFormat: TableFormat.ICEBERG }, ...eventTime(FRACTIONAL) }, 'Iceberg'],
  [{ offlineStore: { tableFormat: TableFormat.ICEBERG, disableGlueTableCreation: true } }, 'disableGlueTableCreation'],
  [{ creationTags: { 'aws:team': 'ml' } }, 'creationTags has the key "aws:team"'],
  [{ tags: { team: 'ml' } }, 'tags is not a prop. Use Tags.of()'],
  [{ creationTags: pairs(51) }, 'has 51 entries, but at most 50'],
])('case %# is refused', (props, message) => {
  expect(() => addGroup(newStack(), props)).toThrow(message);
});

test('keys and roles that Feature Store cannot use are refused', () => {
  const stack = newStack();
  const key = new kms.Key(stack, 'Key');
  const role = iam.Role.fromRoleName(stack, 'Role', 'ml');
  const cases: [object, string][] = [
    [{ encryptionKey: key, storageType: StorageType.IN_MEMORY }, 'takes no encryptionKey'],
    [{ encryptionKey: key.addAlias('alias/ml') }, 'is an alias'],
    [{ encryptionKey: new kms.Key(stack, 'Rsa', { keySpec: kms.KeySpec.RSA_2048 }) }, 'only symmetric'],
    [{ adoptedRole: role, offlineStore: {} }, 'Move it to offlineStore.role.'],
  ];
  cases.forEach(([props, message], index) => expect(() => addGroup(stack, props, `G${index}`)).toThrow(message));
});

test.each([
  (encryptionKey: kms.IKey) => ({ encryptionKey }),
  (encryptionKey: kms.IKey) => ({ offlineStore: { encryptionKey } }),
])('a key in another region is refused', (propsWith) => {
  const stack = newStack({ env: { region: 'eu-west-1' } });
  const key = kms.Key.fromKeyArn(stack, 'Key', 'arn:aws:kms:us-east-1:111111111111:key/1');
  expect(() => addGroup(stack, propsWith(key))).toThrow(
    'encryptionKey is in us-east-1, but this stack is in eu-west-1',
  );
});

test('one error lists every problem', () => {
  const props = { ttl: Ttl.days(0), featureGroupName: 'my group', ...eventTime(INTEGRAL) };
  expect(() => addGroup(newStack(), props)).toThrowErrorMatchingSnapshot();
});

test('no props at all is a list of what is missing', () => {
  expect(() => new FeatureGroupWithTtl(newStack(), 'Sessions', undefined as any)).toThrow(
    /2 problems\n.*ttl is missing.*\n.*features/,
  );
});

test.each<[string, object]>([
  [
    'real names',
    withFeatures(...['age_18-29', '7d', 'a', 'a__b', 'x'.repeat(64)].map((name) => ({ name, type: STRING }))),
  ],
  ["props of the user's own", { alarmThreshold: 5, ttlDays: 30, etl: true, ...feature('age', { owner: 'ml' }) }],
  ['parameters that CloudFormation reads as text', feature('age', { parameters: { Ref: 'JIRA-1', ref: 'a' } })],
  ["a line break in the group's own description", { description: 'One\nTwo' }],
  ['2,500 features', many(2_497)],
  ['500 described features', many(500, { description: 'é'.repeat(255) })],
  ['the longest TTL', { ttl: Ttl.weeks(2 ** 31 - 1) }],
  ['a description of 128 characters, some of two code units', { description: '😀'.repeat(128) }],
])('%s are accepted', (_, props) => {
  const { features } = { ...SCHEMA, ...props };
  expect(only(templateWith(props), GROUP).Properties.FeatureDefinitions).toHaveLength(features.length);
});

test("a stack's own props can be spread into a group, tags included", () => {
  const props = { env: { region: 'eu-west-1' }, tags: { team: 'ml' }, terminationProtection: true };
  expect(addGroup(newStack(props), props).ttl).toEqual(Ttl.days(30));
});

test.each([
  feature('age', { description: 'From {{resolve:ssm:/a}}' }),
  { description: '{{resolve:secretsmanager:key}}' },
])('a dynamic reference in a description is refused until it is acknowledged: %j', (props) => {
  const stack = newStack();
  addGroup(stack, props);
  expect(refusalsOf(stack)).toEqual([expect.stringContaining('textIsDynamicReference')]);
  acknowledge(stack, 'textIsDynamicReference');
  expect(warningsOf(stack)).toEqual([]);
});
