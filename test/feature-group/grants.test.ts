import { App, Aws, aws_iam as iam, aws_kms as kms, aws_s3 as s3, Fn, Stack } from 'aws-cdk-lib';
import { FeatureGroupGrants, FeatureGroupWithTtl } from '../../lib';
import { matchesAny } from '../rehearsal/iam';
import {
  acknowledge,
  addGroup,
  addRawGroup,
  arnOf,
  newStack,
  only,
  permissionsOf,
  templateOf,
  warningsOf,
} from '../support/stacks';

const env = { account: '111111111111', region: 'eu-west-1' };
const newRole = (stack: Stack) =>
  new iam.Role(stack, 'Scorer', { assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com') });

const RECORD_GRANTS = [
  ['readRecords', ['GetRecord', 'BatchGetRecord']],
  ['writeRecords', ['PutRecord', 'BatchWriteRecord']],
  ['readWriteRecords', ['GetRecord', 'BatchGetRecord', 'PutRecord', 'BatchWriteRecord']],
  ['deleteRecords', ['DeleteRecord']],
  ['listRecords', ['ListRecords']],
] as const;

const GRANTS: Record<string, (stack: Stack, encryptionKey: kms.IKey) => FeatureGroupGrants> = {
  'a new group': (stack, encryptionKey) => addGroup(stack, { featureGroupName: 'Sessions', encryptionKey }).grants,
  'an imported group': (stack, encryptionKey) =>
    FeatureGroupWithTtl.fromFeatureGroupAttributes(stack, 'Old', { featureGroupName: 'Sessions', encryptionKey })
      .grants,
  'a reference to an imported group': (stack, encryptionKey) =>
    FeatureGroupGrants.fromFeatureGroup(
      FeatureGroupWithTtl.fromFeatureGroupAttributes(stack, 'Old', { featureGroupName: 'Sessions', encryptionKey }),
    ),
  'a CfnFeatureGroup': (stack, { keyArn }) => {
    const group = addRawGroup(stack, { EnableOnlineStore: true, SecurityConfig: { KmsKeyId: keyArn } });
    group.featureGroupName = 'Sessions';
    return FeatureGroupGrants.fromFeatureGroup(group);
  },
};

describe.each(Object.entries(GRANTS))('on %s', (_, grantsOf) => {
  function granted(method: keyof FeatureGroupGrants, ...actions: string[]) {
    const stack = newStack();
    const grants = grantsOf(stack, new kms.Key(stack, 'Key'));
    grants[method](newRole(stack), ...actions).assertSuccess();
    return permissionsOf(templateOf(stack), 'Scorer');
  }
  const onGroup = (actions: readonly string[]) =>
    Object.fromEntries(actions.map((action) => [`sagemaker:${action}`, [arnOf('Sessions'), arnOf('sessions')]]));
  const onKey = { 'kms:Decrypt': ['${Key.Arn}'] };

  test.each(RECORD_GRANTS)('%s allows its actions on both spellings, and the key', (method, actions) => {
    expect(granted(method)).toEqual({ ...onGroup(actions), ...onKey });
  });

  test('describe() and actions() include the key only for actions on records', () => {
    expect(granted('describe')).toEqual(onGroup(['DescribeFeatureGroup']));
    expect(granted('actions', 'sagemaker:ListTags', 'sagemaker:AddTags')).toEqual(onGroup(['ListTags', 'AddTags']));
    expect(granted('actions', 'sagemaker:Get*')).toEqual({ ...onGroup(['Get*']), ...onKey });
  });
});

describe('a CfnFeatureGroup', () => {
  const ID = '1234abcd-12ab-34cd-56ef-1234567890ab';
  const ARN = `arn:aws:kms:eu-west-1:111111111111:key/${ID}`;
  const grantsOf = (stack: Stack, KmsKeyId?: string, options?: object) =>
    FeatureGroupGrants.fromFeatureGroup(
      addRawGroup(stack, { EnableOnlineStore: true, SecurityConfig: { KmsKeyId } }),
      options,
    );

  test.each<[string, (stack: Stack) => string | undefined, string[] | undefined]>([
    ['no key', () => undefined, undefined],
    ["a Key's id", (stack) => new kms.Key(stack, 'Key').keyId, ['${Key.Arn}']],
    ["a CfnKey's id", (stack) => new kms.CfnKey(stack, 'Key').ref, ['${Key.Arn}']],
    ['a literal ARN', () => ARN, [ARN]],
    ['a literal id', () => ID, [ARN.replace('aws', '${AWS::Partition}')]],
  ])('with %s is granted with that key', (_, keyId, keys) => {
    const stack = newStack({ env });
    grantsOf(stack, keyId(stack)).readRecords(newRole(stack));
    expect([permissionsOf(templateOf(stack), 'Scorer')['kms:Decrypt'], warningsOf(stack)]).toEqual([keys, []]);
  });

  test('with an alias gets a warning, unless the key is passed', () => {
    const [warned, passed] = [newStack(), newStack()];
    grantsOf(warned, 'alias/ml').readRecords(newRole(warned));
    expect(warningsOf(warned)).toEqual([expect.stringContaining(':grantWithoutKey')]);
    grantsOf(passed, 'alias/ml', { encryptionKey: kms.Key.fromKeyArn(passed, 'Key', ARN) }).readRecords(
      newRole(passed),
    );
    expect([permissionsOf(templateOf(passed), 'Scorer')['kms:Decrypt'], warningsOf(passed)]).toEqual([[ARN], []]);
  });

  test('can be given its offline store, whose Glue names are granted in lower case', () => {
    const stack = newStack();
    const offlineStore = { bucket: new s3.Bucket(stack, 'Lake'), dataCatalog: { database: 'ML', tableName: 'Raw' } };
    grantsOf(stack, undefined, { offlineStore }).readOfflineStore(newRole(stack));
    expect(permissionsOf(templateOf(stack), 'Scorer')['glue:GetTable'][2]).toMatch(/:table\/ml\/raw$/);
  });
});

test('bad arguments are refused', () => {
  const stack = newStack();
  const [group, role] = [addGroup(stack), newRole(stack)];
  expect(() => FeatureGroupGrants.fromFeatureGroup('sessions' as any)).toThrow('the group is "sessions"');
  expect(() => FeatureGroupGrants.fromFeatureGroup(group, { offlineStore: {} as any })).toThrow('bucket is missing');
  expect(() => group.grants.actions(role)).toThrow('given no action');
  expect(() => group.grants.describe('scorer' as any)).toThrow('the grantee is "scorer"');
  for (const action of ['GetRecord', 's3:GetObject', ['sagemaker:GetRecord']]) {
    expect(() => group.grants.actions(role, action as any)).toThrow('is not a SageMaker action');
  }
});

describe('a grant that is not enough', () => {
  const OTHER = '222222222222';
  test.each<[string, (stack: Stack) => iam.IGrantable, string?]>([
    [
      'a role in a stack of another account',
      (stack) => newRole(new Stack(stack.node.root, 'Other', { env: { ...env, account: OTHER } })),
      'grantNeedsResourceShare',
    ],
    [
      'an imported role of another account',
      (stack) => iam.Role.fromRoleArn(stack, 'Role', `arn:aws:iam::${OTHER}:role/a`),
      'grantNeedsResourceShare',
    ],
    ['another account', () => new iam.AccountPrincipal(OTHER), 'grantNeedsResourceShare'],
    ['an ARN', () => new iam.ArnPrincipal(`arn:aws:iam::${OTHER}:role/a`), 'grantAddsNoPolicy'],
    ['an organization', () => new iam.OrganizationPrincipal('o-1234567890'), 'grantAddsNoPolicy'],
    ['a role of this account', newRole, undefined],
    ['an immutable role of this account', (stack) => newRole(stack).withoutPolicyUpdates(), undefined],
  ])('to %s', (_, grantee, id) => {
    const stack = newStack({ env });
    addGroup(stack).grants.writeRecords(grantee(stack));
    expect(warningsOf(stack)).toEqual(id ? [expect.stringMatching(`resource share.*:${id}`)] : []);
  });
});

test.each([
  ['a pseudo parameter', () => `${Aws.STACK_NAME}-sessions`, 'Shop-sessions'],
  ['Fn.sub()', () => Fn.sub('${AWS::StackName}-sessions'), '${Shop:ExportsOutputRefSessions8896A56D}'],
])("the stack's name in %s means the group's stack, not the grantee's", (_, name, granted) => {
  const app = new App();
  const [shop, scoring] = [new Stack(app, 'Shop'), new Stack(app, 'Scoring')];
  const group = addGroup(shop, { featureGroupName: name() });
  for (const stack of [shop, scoring]) group.grants.describe(newRole(stack));
  const arnsIn = (stack: Stack) => permissionsOf(templateOf(stack), 'Scorer')['sagemaker:DescribeFeatureGroup'];
  expect(arnsIn(scoring)).toEqual([arnOf(granted)]);
  expect(JSON.stringify(only(templateOf(shop), 'AWS::IAM::Policy', 'Scorer'))).toContain('AWS::StackName');
});

test('a grant crosses stacks', () => {
  const app = new App();
  const [shop, scoring] = [new Stack(app, 'Shop'), new Stack(app, 'Scoring')];
  addGroup(shop, { featureGroupName: 'sessions', encryptionKey: new kms.Key(shop, 'Key') }).grants.readRecords(
    newRole(scoring),
  );
  const permissions = permissionsOf(templateOf(scoring), 'Scorer');
  expect(permissions['sagemaker:GetRecord']).toEqual([arnOf('sessions')]);
  expect(permissions['kms:Decrypt']).toEqual([expect.stringContaining('Shop:ExportsOutputFnGetAttKey')]);
});

test("a grant on an imported ARN names that group's account and region", () => {
  const stack = newStack({ env });
  const arn = 'arn:aws:sagemaker:us-east-1:222222222222:feature-group/theirs';
  FeatureGroupWithTtl.fromFeatureGroupArn(stack, 'Theirs', arn).grants.listRecords(newRole(stack));
  expect(warningsOf(stack)).toEqual([expect.stringContaining('from 222222222222 to 111111111111')]);
  expect(permissionsOf(templateOf(stack), 'Scorer')).toEqual({
    'sagemaker:ListRecords': [arn.replace('aws', '${AWS::Partition}')],
  });
});

describe('readOfflineStore', () => {
  function grantOnSharedBucket() {
    const stack = newStack({ env }, { '@aws-cdk/core:enablePartitionLiterals': true });
    const offlineStore = {
      bucket: s3.Bucket.fromBucketName(stack, 'Lake', 'lake'),
      prefix: 'ml',
      encryptionKey: new kms.Key(stack, 'Key'),
    };
    addGroup(stack, { featureGroupName: 'web-sessions', offlineStore }).grants.readOfflineStore(newRole(stack));
    return templateOf(stack);
  }

  test('allows finding and reading the history', () => {
    expect(permissionsOf(grantOnSharedBucket(), 'Scorer')).toMatchSnapshot();
  });

  test("reaches no other group's objects", () => {
    const allowed = permissionsOf(grantOnSharedBucket(), 'Scorer')['s3:GetObject'];
    const objectOf = (name: string) =>
      `arn:aws:s3:::lake/ml/111111111111/sagemaker/eu-west-1/offline-store/${name}-1767225600/data/a.parquet`;
    expect(['web-sessions', 'web-sessions-v2', 'web'].map((name) => matchesAny(allowed, objectOf(name)))).toEqual([
      true,
      false,
      false,
    ]);
  });

  test("uses * only for the objects in the group's own folder", () => {
    const resources = Object.values(permissionsOf(grantOnSharedBucket(), 'Scorer')).flat();
    expect(resources.filter((resource) => resource.includes('*'))).toEqual([
      'arn:aws:s3:::lake/ml/111111111111/sagemaker/eu-west-1/offline-store/web-sessions-??????????/*',
    ]);
  });

  test("reaches no other group's Glue table", () => {
    const allowed = permissionsOf(grantOnSharedBucket(), 'Scorer')['glue:GetTable'];
    const tableOf = (name: string) =>
      `arn:aws:glue:eu-west-1:111111111111:table/sagemaker_featurestore/${name}_1767225600`;
    const tables = ['web_sessions', 'web_sessions_v2', 'web'].map(tableOf);
    expect(tables.map((table) => matchesAny(allowed, table))).toEqual([true, false, false]);
  });

  test("allows decrypting with the bucket's own key", () => {
    const stack = newStack();
    const bucket = new s3.Bucket(stack, 'Lake', { encryptionKey: new kms.Key(stack, 'BucketKey') });
    addGroup(stack, { offlineStore: { bucket } }).grants.readOfflineStore(newRole(stack));
    acknowledge(stack, 'offlineKeyNotSet');
    expect(permissionsOf(templateOf(stack), 'Scorer')['kms:Decrypt']).toEqual(['${BucketKey.Arn}']);
  });

  test('says how to get an offline store when there is none', () => {
    const stack = newStack();
    expect(() => addGroup(stack).grants.readOfflineStore(newRole(stack))).toThrow(
      'Shop/Sessions: there is no offline store to read',
    );
  });
});
