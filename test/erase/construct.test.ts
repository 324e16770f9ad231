import {
  aws_dynamodb as dynamodb,
  aws_iam as iam,
  aws_kms as kms,
  aws_s3 as s3,
  Duration,
  type Stack,
} from 'aws-cdk-lib';
import {
  EnforcementMode,
  FeatureGroupWithTtl,
  FeatureType,
  TableFormat,
  TableItems,
  Ttl,
  TtlEnforcer,
} from '../../lib';
import { erasureFindings } from '../../lib/cli/plan/rules/erasures';
import { EnforcerAccount } from '../enforcer/account';
import {
  addGroup,
  addRawGroup,
  entriesOf,
  newStack,
  only,
  permissionsOf,
  templateOf,
  warningsOf,
  withFeatures,
} from '../support/stacks';

const subjects = { user: 'user_id' };
const ROLE = 'EnforcerErasureRole';

function setUp(props: object = {}) {
  const stack = newStack();
  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE, ...props });
  const partitionKey = { name: 'id', type: dynamodb.AttributeType.STRING };
  const table = new dynamodb.Table(stack, 'Carts', { partitionKey, timeToLiveAttribute: 'ttl' });
  return { stack, enforcer, table };
}

function everyKind(mode: EnforcementMode, options: object) {
  const { stack, enforcer, table } = setUp({ mode });
  const bucket = s3.Bucket.fromBucketName(stack, 'Lake', 'lake');
  const encryptionKey = kms.Key.fromKeyArn(stack, 'Key', 'arn:aws:kms:us-east-1:123456789012:key/1');
  for (const tableFormat of [TableFormat.GLUE, TableFormat.ICEBERG]) {
    const offlineStore = { bucket, tableFormat, encryptionKey, ttl: Ttl.days(90) };
    enforcer.addFeatureGroup(
      addGroup(stack, { featureGroupName: tableFormat.toLowerCase(), offlineStore }, tableFormat),
      options,
    );
  }
  enforcer.addTable(table, { ttl: Ttl.days(30), items: TableItems.all(), ...options });
  return templateOf(stack);
}

test('subjects add one function with its own role, and give the other roles nothing', () => {
  const [without, withSubjects] = [{}, { subjects }].map((options) => everyKind(EnforcementMode.ENFORCE, options));
  expect(JSON.stringify(without)).not.toMatch(/erasure|DeleteItem|GetObjectVersion|CreateTable/i);
  const added = Object.keys(withSubjects.Resources).filter((id) => !(id in without.Resources));
  expect(added.filter((id) => !id.startsWith('EnforcerErasure'))).toEqual([]);
  for (const role of ['Online', 'Offline', 'Tables']) {
    expect(permissionsOf(withSubjects, `Enforcer${role}Role`)).toEqual(permissionsOf(without, `Enforcer${role}Role`));
  }
  expect(permissionsOf(withSubjects, ROLE)).toMatchSnapshot();
});

test("in REPORT_ONLY mode that role can change nothing but the enforcer's own files", () => {
  const permissions = permissionsOf(everyKind(EnforcementMode.REPORT_ONLY, { subjects }), ROLE);
  const changes = Object.entries(permissions).filter(
    ([action]) => !/:(Get|List|Describe|BatchGet|Query|Scan|Decrypt)/.test(action),
  );
  expect(changes.map(([action]) => action).sort()).toEqual(['s3:DeleteObject', 's3:PutObject']);
  expect(changes.flatMap(([, resources]) => resources).filter((arn) => !arn.includes('EnforcerStorageBucket'))).toEqual(
    [],
  );
});

test('grantRequestErasure allows only writing a new request', async () => {
  const { stack, enforcer, table } = setUp();
  enforcer.addTable(table, { subjects });
  enforcer.grantRequestErasure(new iam.Role(stack, 'Api', { assumedBy: new iam.AccountRootPrincipal() }));
  const account = new EnforcerAccount();
  await account.deploy(stack);
  const [role, Bucket] = [
    account.resources.find(({ logicalId }) => logicalId.startsWith('Api'))!,
    [...account.s3.buckets.keys()][0],
  ];
  const isAllowed = (operation: string, Key: string, IfNoneMatch?: string) =>
    account.runtime.call(role.physicalId, 's3', operation, { Bucket, Key, IfNoneMatch }).then(
      () => true,
      () => false,
    );
  expect(await isAllowed('PutObject', 'erasure/requests/a.json', '*')).toBe(true);
  expect([
    await isAllowed('PutObject', 'erasure/requests/a.json'),
    await isAllowed('GetObject', 'erasure/requests/a.json'),
    await isAllowed('DeleteObject', 'erasure/requests/a.json'),
    ...(await Promise.all(
      ['erasure/ledger.json', 'state/a', 'receipts/a'].map((key) => isAllowed('PutObject', key, '*')),
    )),
  ]).toEqual(Array(6).fill(false));
});

test('a role in another account gets its grant in the policies of the bucket and the key', () => {
  const stack = newStack();
  const encryptionKey = new kms.Key(stack, 'Key');
  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE, encryptionKey });
  enforcer.addFeatureGroup(addGroup(stack), { subjects });
  const arn = 'arn:aws:iam::222222222222:role/privacy';
  enforcer.grantRequestErasure(new iam.ArnPrincipal(arn));
  const template = templateOf(stack);
  const granted = [
    ...only(template, 'AWS::S3::BucketPolicy').Properties.PolicyDocument.Statement,
    ...only(template, 'AWS::KMS::Key').Properties.KeyPolicy.Statement,
  ].filter(({ Principal }) => Principal.AWS === arn);
  expect(granted.map(({ Action, Condition }) => [Action, Condition])).toEqual([
    ['s3:PutObject', { Null: { 's3:if-none-match': 'false' } }],
    ['kms:GenerateDataKey', undefined],
    ['kms:Decrypt', { StringLike: { 'kms:ViaService': 's3.*' } }],
  ]);
});

test("a grantee's policy names the bucket's account if the stack has one", () => {
  const stack = newStack({ env: { account: '111111111111', region: 'us-east-1' } });
  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE });
  enforcer.addFeatureGroup(addGroup(stack), { subjects });
  enforcer.grantRequestErasure(new iam.Role(stack, 'Api', { assumedBy: new iam.AccountRootPrincipal() }));
  const [{ Condition }] = only(templateOf(stack), 'AWS::IAM::Policy', 'Api').Properties.PolicyDocument.Statement;
  expect(Condition.StringEquals).toEqual({ 's3:ResourceAccount': '111111111111' });
});

describe('a role reaches objects', () => {
  function ownersFor(bucketName: string, props: (stack: Stack) => object = () => ({})): unknown[] {
    const stack = newStack();
    const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE, ...props(stack) });
    enforcer.addFeatureGroup(addGroup(stack), { subjects });
    enforcer.grantRequestErasure(new iam.Role(stack, 'Api', { assumedBy: new iam.AccountRootPrincipal() }));
    return entriesOf(templateOf(stack), 'AWS::IAM::Policy')
      .flatMap(([, { Properties }]: any) => Properties.PolicyDocument.Statement)
      .filter(({ Action, Resource }) => /s3:\w+Object/.test(Action) && JSON.stringify(Resource).includes(bucketName))
      .map(({ Condition }) => Condition?.StringEquals?.['s3:ResourceAccount']);
  }

  test("in the enforcer's bucket only while its account owns that name", () => {
    expect(ownersFor('EnforcerStorageBucket')).toEqual(Array(10).fill({ Ref: 'AWS::AccountId' }));
  });

  test("in the user's report bucket in any account", () => {
    const props = (stack: Stack) => ({ reportBucket: s3.Bucket.fromBucketName(stack, 'Reports', 'audit-reports') });
    expect(ownersFor('audit-reports', props)).toEqual(Array(3).fill(undefined));
  });
});

test("it lets the caller encrypt with the enforcer's key, and decrypt only through S3", () => {
  const stack = newStack();
  const enforcer = new TtlEnforcer(stack, 'Enforcer', {
    mode: EnforcementMode.ENFORCE,
    encryptionKey: new kms.Key(stack, 'Key'),
  });
  enforcer.addFeatureGroup(addGroup(stack), { subjects });
  enforcer.grantRequestErasure(new iam.Role(stack, 'Api', { assumedBy: new iam.AccountRootPrincipal() }));
  const template = templateOf(stack);
  expect(Object.keys(permissionsOf(template, 'Api')).sort()).toEqual([
    'kms:Decrypt',
    'kms:GenerateDataKey',
    's3:PutObject',
  ]);
  expect(only(template, 'AWS::IAM::Policy', 'Api').Properties.PolicyDocument.Statement).toContainEqual(
    expect.objectContaining({ Action: 'kms:Decrypt', Condition: { StringLike: { 'kms:ViaService': 's3.*' } } }),
  );
});

test('a group with no TTL and no offline store gets no access to S3 or Athena, and no warning', () => {
  const { stack, enforcer } = setUp({ mode: EnforcementMode.REPORT_ONLY });
  enforcer.addFeatureGroup(addRawGroup(stack), { subjects });
  const template = templateOf(stack);
  expect([
    permissionsOf(template, ROLE)['s3:GetObjectVersion'],
    entriesOf(template, 'AWS::Athena::WorkGroup'),
    warningsOf(stack),
  ]).toEqual([undefined, [], []]);
});

test('an import that may have history gets its folder in any bucket, and a warning', () => {
  const { stack, enforcer } = setUp();
  enforcer.addFeatureGroup(FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Old', 'old'), { subjects });
  expect(permissionsOf(templateOf(stack), ROLE)['s3:GetObjectVersion']).toEqual([
    expect.stringContaining('offline-store/old-??????????/*'),
  ]);
  expect(warningsOf(stack)).toContainEqual(expect.stringContaining('offlineStoreUnknown'));
});

test.each<[string, (parts: ReturnType<typeof setUp>) => unknown, object?]>([
  [
    'subjects is "user_id"',
    ({ stack, enforcer }) => enforcer.addFeatureGroup(addGroup(stack), { subjects: 'user_id' as any }),
  ],
  ['Name each kind', ({ enforcer, table }) => enforcer.addTable(table, { subjects: {} })],
  [
    'subjects has the name "a user"',
    ({ enforcer, table }) => enforcer.addTable(table, { subjects: { 'a user': 'id' } }),
  ],
  [
    'name of one feature or attribute',
    ({ enforcer, table }) => enforcer.addTable(table, { subjects: { user: ['a'] as any } }),
  ],
  [
    'Did you mean subjects',
    ({ stack, enforcer }) => enforcer.addFeatureGroup(addGroup(stack), { subject: subjects } as any),
  ],
  [
    'has no such feature',
    ({ stack, enforcer }) => enforcer.addFeatureGroup(addGroup(stack), { subjects: { user: 'userid' } }),
  ],
  [
    'is Fractional',
    ({ stack, enforcer }) =>
      enforcer.addFeatureGroup(addGroup(stack, withFeatures({ name: 'f', type: FeatureType.FRACTIONAL })), {
        subjects: { user: 'F' },
      }),
  ],
  ['ttl is missing', ({ enforcer, table }) => enforcer.addTable(table, { subjects, items: TableItems.all() })],
  [
    'with subjects was already added',
    ({ enforcer, table }) => [1, 2].forEach(() => enforcer.addTable(table, { subjects })),
  ],
  ['no target has subjects', ({ stack, enforcer }) => enforcer.grantRequestErasure(new iam.User(stack, 'Api'))],
  [
    'a request can take 10 days',
    ({ stack, enforcer }) => enforcer.addFeatureGroup(addGroup(stack), { subjects }),
    { erasureDeadline: Duration.days(9) },
  ],
  ['erasureDeadline is 30, but must be a Duration', () => {}, { erasureDeadline: 30 }],
])('synthesis says: %s', (...[message, act, props]) => {
  expect(() => {
    const parts = setUp(props);
    act(parts);
    templateOf(parts.stack);
  }).toThrow(message);
});

describe('plan', () => {
  const config = (mode: string, given?: object): any => ({
    mode,
    erasure: given && {
      targets: ['online', 'offline'].map((store) => ({ store, name: 'g', path: 'Shop/G', subjects: given })),
    },
  });
  test.each([
    [config('ENFORCE'), config('ENFORCE', subjects), ['erasures-start']],
    [config('REPORT_ONLY', subjects), config('ENFORCE', subjects), ['erasures-start']],
    [config('ENFORCE', subjects), config('ENFORCE', { user: 'buyer' }), ['erasures-start', 'erasures-stop']],
    [config('ENFORCE', subjects), undefined, ['erasures-stop']],
    [config('ENFORCE', subjects), config('ENFORCE', subjects), []],
    [undefined, config('REPORT_ONLY', subjects), []],
  ])('%j becomes %j', (deployed, declared, rules) => {
    expect(erasureFindings(declared, deployed).map(({ rule }) => rule)).toEqual(rules);
  });
});
