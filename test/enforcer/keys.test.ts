import {
  Aspects,
  aws_dynamodb as dynamodb,
  aws_ec2 as ec2,
  aws_iam as iam,
  aws_kms as kms,
  aws_logs as logs,
  aws_s3 as s3,
  aws_stepfunctions as sfn,
  PropertyInjectors,
  type Stack,
} from 'aws-cdk-lib';
import { EnforcementMode, TableFormat, Ttl, TtlEnforcer, TtlHandler } from '../../lib';
import { Iam } from '../rehearsal/iam';
import { stateMachineArn } from '../rehearsal/plain-types';
import { addGroup, entriesOf, newStack, only, templateOf } from '../support/stacks';
import { resolveResources } from './account';

const KEY_ARN = 'arn:aws:kms:us-east-1:123456789012:key/1';
const LOG_ACTIONS = ['Encrypt', 'Decrypt', 'ReEncryptFrom', 'GenerateDataKey', 'DescribeKey'];
const ENFORCER_ROLES = ['EnforcerOnlineRole', 'EnforcerOfflineRole', 'EnforcerTablesRole'];

function addEnforcer(stack: Stack, props: { encryptionKey?: kms.IKey; [other: string]: unknown } = {}): TtlEnforcer {
  const { encryptionKey } = props;
  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.REPORT_ONLY, ...props });
  const offlineStore = { ttl: Ttl.days(90), tableFormat: TableFormat.ICEBERG, encryptionKey };
  enforcer.addFeatureGroup(addGroup(stack, { encryptionKey, offlineStore }));
  const partitionKey = { name: 'id', type: dynamodb.AttributeType.STRING };
  const table = new dynamodb.TableV2(stack, 'Carts', { partitionKey, timeToLiveAttribute: 'expires_at' });
  enforcer.addTable(table, { ttl: Ttl.days(30), fromAttribute: 'updated_at' });
  return enforcer;
}

function inject(stack: Stack, { PROPERTY_INJECTION_ID: constructUniqueId }: any, props: object): void {
  PropertyInjectors.of(stack).add({ constructUniqueId, inject: (given) => ({ ...props, ...given }) });
}

function changeEach(stack: Stack, type: any, props: object): void {
  Aspects.of(stack.node.root).add({ visit: (node) => void (node instanceof type && Object.assign(node, props)) });
}

async function deployed(stack: Stack) {
  const resources = resolveResources(templateOf(stack));
  const policies = new Iam(false);
  await Promise.all(resources.map((one) => policies.types[one.type]?.create?.(one)));
  const find = (prefix: string) => resources.find(({ logicalId }) => logicalId.startsWith(prefix))!;
  const mayUseKey = (role: string, action: string, context: Record<string, string>, keyArn = KEY_ARN) =>
    policies.isAllowed(find(role).physicalId, `kms:${action}`, keyArn, context);
  return { find, mayUseKey };
}

describe('every function may write to its encrypted log group, through CloudWatch Logs only', () => {
  test.each<[string, (stack: Stack, encryptionKey: kms.IKey) => object | void]>([
    [
      'encryptionKey',
      (stack, encryptionKey) => {
        TtlHandler.configure(stack, { encryptionKey });
        return { encryptionKey };
      },
    ],
    ['a property injector', (stack, encryptionKey) => inject(stack, logs.LogGroup, { encryptionKey })],
    ['an aspect', (stack, { keyArn }) => changeEach(stack, logs.CfnLogGroup, { kmsKeyId: keyArn })],
  ])('with a key from %s', async (_, encrypt) => {
    const stack = newStack();
    addEnforcer(stack, { ...encrypt(stack, kms.Key.fromKeyArn(stack, 'Key', KEY_ARN)) });
    const { mayUseKey } = await deployed(stack);
    for (const role of [...ENFORCER_ROLES, 'FeatureGroupTtlProviderRole']) {
      const via = (service: string) => ({ 'kms:ViaService': `${service}.us-east-1.amazonaws.com` });
      expect(LOG_ACTIONS.filter((action) => mayUseKey(role, action, via('logs')))).toEqual(LOG_ACTIONS);
      expect(mayUseKey(role, 'Encrypt', via('s3'))).toBe(false);
      expect(mayUseKey(role, 'Encrypt', via('logs'), `${KEY_ARN}2`)).toBe(false);
    }
    for (const [id, { DependsOn }] of entriesOf(templateOf(stack), 'AWS::Lambda::Function')) {
      expect(DependsOn).toContainEqual(expect.stringMatching(`^${id.replace(/Handler\w{8}$/, '')}ExecutionInline`));
    }
  });
});

test('the policies of the one key and of the buckets can name every role, within 40 resources', () => {
  const stack = newStack();
  const encryptionKey = new kms.Key(stack, 'Key');
  const reportBucket = new s3.Bucket(stack, 'Reports', { encryptionKey });
  inject(stack, sfn.StateMachine, {
    encryptionConfiguration: new sfn.CustomerManagedEncryptionConfiguration(encryptionKey),
  });
  TtlHandler.configure(stack, { encryptionKey });
  const enforcer = addEnforcer(stack, { encryptionKey, reportBucket, vpc: new ec2.Vpc(stack, 'Vpc') });
  const principals = stack.node.findAll().filter((one) => one instanceof iam.Role);
  expect(principals).toEqual(expect.arrayContaining(enforcer.roles));
  encryptionKey.addToResourcePolicy(
    new iam.PolicyStatement({ principals, actions: ['kms:Decrypt'], resources: ['*'] }),
  );
  for (const bucket of stack.node.findAll().filter((one) => one instanceof s3.Bucket)) {
    const resources = [bucket.bucketArn];
    bucket.addToResourcePolicy(new iam.PolicyStatement({ principals, actions: ['s3:ListBucket'], resources }));
  }
  // This refuses a template with a cycle.
  const template = templateOf(stack);
  expect(JSON.stringify(only(template, 'AWS::KMS::Key'))).toMatch(/EnforcerTablesRole/);
  expect(JSON.stringify(only(template, 'AWS::IAM::Policy', 'EnforcerOnlineExecution'))).toMatch(/logs:PutLogEvents/);
  expect(Object.keys(template.Resources).filter((id) => id.startsWith('Enforcer')).length).toBeLessThanOrEqual(40);
});

describe("the roles may use an encrypted state machine's key, for its data only", () => {
  const byAspect = (kmsKeyId: string) => (stack: Stack) =>
    changeEach(stack, sfn.CfnStateMachine, { encryptionConfiguration: { type: 'CUSTOMER_MANAGED_KMS_KEY', kmsKeyId } });

  test.each<[string, (stack: Stack) => void, boolean]>([
    [
      'a property injector',
      (stack) => {
        const key = kms.Key.fromKeyArn(stack, 'Key', KEY_ARN);
        inject(stack, sfn.StateMachine, {
          encryptionConfiguration: new sfn.CustomerManagedEncryptionConfiguration(key),
        });
      },
      true,
    ],
    ['an aspect', byAspect(KEY_ARN), true],
    ['an aspect, by its alias', byAspect('alias/workflows'), false],
  ])('with a key from %s', async (_, encrypt, isNamed) => {
    const stack = newStack();
    encrypt(stack);
    addEnforcer(stack);
    const { find, mayUseKey } = await deployed(stack);
    const dataOf = (id: string) => ({ 'kms:EncryptionContext:aws:states:stateMachineArn': stateMachineArn(find(id)) });
    const allowed = (role: string, context: Record<string, string>) =>
      ['Decrypt', 'GenerateDataKey'].filter((action) => mayUseKey(role, action, context));
    for (const role of ENFORCER_ROLES) {
      expect([allowed(role, dataOf('EnforcerRun')), allowed(role, dataOf('EnforcerTarget'))]).toEqual([
        ['Decrypt'],
        [],
      ]);
    }
    for (const id of ['EnforcerRun', 'EnforcerTarget']) {
      expect(allowed('EnforcerWorkflowRole', dataOf(id))).toEqual(['Decrypt', 'GenerateDataKey']);
    }
    expect(allowed('EnforcerWorkflowRole', dataOf('Sessions'))).toEqual([]);
    expect(mayUseKey('EnforcerWorkflowRole', 'Decrypt', dataOf('EnforcerRun'), `${KEY_ARN}2`)).toBe(!isNamed);
    expect(only(templateOf(stack), 'AWS::Scheduler::Schedule').DependsOn).toContainEqual(
      expect.stringMatching(/^EnforcerWorkflowKeyAccess/),
    );
  });
});
