import { App, Aspects, aws_dynamodb as dynamodb, aws_s3 as s3, CfnParameter, Stack, Stage } from 'aws-cdk-lib';
import { Annotations, Match } from 'aws-cdk-lib/assertions';
import {
  EnforcementMode,
  FeatureGroupTtl,
  FeatureGroupWithTtl,
  TableItems,
  Ttl,
  TtlEnforcer,
  TtlPolicy,
} from '../../lib';
import { addGroup, addRawGroup, errorsOf, newStack, warningsOf } from '../support/stacks';

type Build = (stack: Stack) => unknown;

const maximum = Ttl.days(30);
const enforcer = (stack: Stack, mode = EnforcementMode.ENFORCE) => new TtlEnforcer(stack, 'Enforcer', { mode });
const reporter = (stack: Stack) => enforcer(stack, EnforcementMode.REPORT_ONLY);
const offline = (stack: Stack, ttl?: Ttl) => addGroup(stack, { offlineStore: { ttl } });
const old = (stack: Stack) => FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Old', 'old');
const inLake = (stack: Stack) =>
  FeatureGroupWithTtl.fromFeatureGroupAttributes(stack, 'Old', {
    featureGroupName: 'old',
    offlineStore: { bucket: s3.Bucket.fromBucketName(stack, 'Lake', 'lake') },
  });
const table = (stack: Stack) =>
  new dynamodb.TableV2(stack, 'Carts', {
    partitionKey: { name: 'id', type: dynamodb.AttributeType.STRING },
    timeToLiveAttribute: 'expires_at',
  });

/** The policy's annotations, as "level path rule". */
function findings(props: object, build: Build): string[] {
  const stack = newStack();
  Aspects.of(stack.node.root).add(new TtlPolicy({ maximum, ...props }));
  build(stack);
  const notes = Annotations.fromStack(stack).findInfo('*', Match.anyValue());
  const all = {
    error: errorsOf(stack),
    warning: warningsOf(stack),
    note: notes.map(({ id, entry }) => `${id}: ${entry.data}`),
  };
  return Object.entries(all).flatMap(([level, messages]) =>
    messages.flatMap((message) => {
      const [, id, rule, warningId = ''] = /^\/Shop\/(\w+).*\[rule: (.+?)\](?: \[ack: .*(:\w+)\])?/.exec(message) ?? [];
      return rule ? `${level}${warningId} ${id} ${rule}` : [];
    }),
  );
}

test.each<[string, Build, string[]]>([
  ['an unlimited offline store', offline, ['note Sessions offline-unlimited']],
  ['one with a TTL', (stack) => enforcer(stack).addFeatureGroup(offline(stack, Ttl.days(900))), []],
  ['an exempt one', (stack) => TtlPolicy.exempt(offline(stack), 'Nothing personal'), []],
  ['no offline store', addGroup, []],
])('with no offlineMaximum: %s', (_title, build, expected) => {
  expect(findings({}, build)).toEqual(expected);
});

test.each<[string, Build, string[]]>([
  ['the maximum', (stack) => enforcer(stack).addFeatureGroup(offline(stack, Ttl.hours(90 * 24))), []],
  ['offlineTtl', (stack) => enforcer(stack).addFeatureGroup(offline(stack), { offlineTtl: Ttl.days(90) }), []],
  ['no offline store', addGroup, []],
  ['an import that is only read', old, []],
  ['no TTL', (stack) => enforcer(stack).addFeatureGroup(offline(stack)), ['error Sessions no-offline-ttl']],
  [
    'an offline-only CfnFeatureGroup',
    (stack) => (addRawGroup(stack, null).offlineStoreConfig = { S3StorageConfig: { S3Uri: 's3://lake' } }),
    ['error Raw no-offline-ttl'],
  ],
  [
    'a longer TTL',
    (stack) => enforcer(stack).addFeatureGroup(offline(stack, Ttl.days(91))),
    ['error Sessions offline-ttl-over-maximum'],
  ],
  [
    'an import whose online TTL the app manages',
    (stack) => withTtl(stack, inLake(stack)),
    ['error Ttl no-offline-ttl'],
  ],
  [
    'the same with an offline TTL',
    (stack) => enforcer(stack).addFeatureGroup(withTtl(stack, inLake(stack)), { offlineTtl: Ttl.days(90) }),
    [],
  ],
  [
    'a longer TTL for an import',
    (stack) => enforcer(stack).addFeatureGroup(old(stack), { offlineTtl: Ttl.days(91) }),
    ['error Old offline-ttl-over-maximum'],
  ],
  [
    'a parameter',
    (stack) =>
      enforcer(stack).addFeatureGroup(
        offline(stack, Ttl.days(new CfnParameter(stack, 'Days', { type: 'Number' }).valueAsNumber)),
      ),
    ['warning:ttlNotJudged Sessions offline-ttl-unknown'],
  ],
  [
    'an enforcer that only reports',
    (stack) => reporter(stack).addFeatureGroup(offline(stack, Ttl.days(90))),
    ['warning:enforcerReportsOnly Sessions enforcer-reports-only'],
  ],
])('with offlineMaximum: %s', (_title, build, expected) => {
  expect(findings({ offlineMaximum: Ttl.days(90) }, build)).toEqual(expected);
});

const withTtl = (stack: Stack, featureGroup = old(stack)) =>
  [new FeatureGroupTtl(stack, 'Ttl', { featureGroup, ttl: maximum }), featureGroup][1] as any;

test.each<[string, Build, string[]]>([
  ['an enforced group', (stack) => enforcer(stack).addFeatureGroup(addGroup(stack)), []],
  ['an enforced import', (stack) => enforcer(stack).addFeatureGroup(withTtl(stack)), []],
  [
    'an enforced CfnFeatureGroup',
    (stack) => enforcer(stack).addFeatureGroup(withTtl(stack, addRawGroup(stack) as any)),
    [],
  ],
  [
    'an enforced table',
    (stack) => enforcer(stack).addTable(table(stack), { ttl: maximum, items: TableItems.all() }),
    [],
  ],
  ['no online store', (stack) => addRawGroup(stack, { EnableOnlineStore: false }), []],
  ['an exempt group', (stack) => TtlPolicy.exempt(addGroup(stack), 'Nothing personal'), []],
  ['a group', addGroup, ['error Sessions no-enforcer']],
  ['an import with a TTL', withTtl, ['error Ttl no-enforcer']],
  ['a table', table, ['error Carts no-enforcer']],
  [
    'an enforcer that only reports',
    (stack) => reporter(stack).addFeatureGroup(addGroup(stack)),
    ['warning:enforcerReportsOnly Sessions enforcer-reports-only'],
  ],
])('with requireEnforcer: %s', (_title, build, expected) => {
  expect(findings({ requireEnforcer: true, includeTables: true }, build)).toEqual(expected);
});

test('a table needs an enforcer only with includeTables', () => {
  expect(findings({ requireEnforcer: true }, table)).toEqual([]);
});

test('in a stage below the policy, a note is printed and an error is thrown', () => {
  const synth = (props: object) => {
    const app = new App();
    Aspects.of(app).add(new TtlPolicy({ maximum, ...props }));
    offline(new Stack(new Stage(app, 'Prod'), 'Shop'));
    app.synth();
  };
  const emitWarning = jest.spyOn(process, 'emitWarning').mockImplementation(() => {});
  synth({});
  expect(emitWarning).toHaveBeenCalledWith(expect.stringContaining('[rule: offline-unlimited]'), 'Note');
  emitWarning.mockRestore();
  expect(() => synth({ offlineMaximum: maximum, requireEnforcer: true })).toThrow(/no-enforcer[^]*no-offline-ttl/);
});

test('offlineMaximum must be a known duration', () => {
  expect(() => new TtlPolicy({ maximum, offlineMaximum: Ttl.none() })).toThrow('offlineMaximum is Ttl.none()');
});

test.each(['stage', 'app'])('an exemption on the %s is recorded on its stacks, where the audit reads it', (level) => {
  const app = new App();
  const stage = new Stage(app, 'Prod');
  TtlPolicy.exempt(level === 'app' ? app : stage, 'Nothing personal');
  const { artifactId } = new Stack(stage, 'Shop');
  const entries = stage.synth().getStackArtifact(artifactId).findMetadataByType('cdk-feature-store-ttl:exemption');
  expect(entries.map(({ data }) => data)).toEqual(['Nothing personal']);
});
