import {
  App,
  Aspects,
  aws_iam as iam,
  aws_kms as kms,
  aws_lambda as lambda,
  aws_sns as sns,
  Fn,
  NestedStack,
  Stack,
} from 'aws-cdk-lib';
import { LambdaAction, SnsAction } from 'aws-cdk-lib/aws-cloudwatch-actions';
import { EnforcementMode, TtlEnforcer } from '../../lib';
import { newStack, only, readable, resourcesOf, templateOf, warningsOf } from '../support/stacks';

const POLICY = 'AWS::SNS::TopicPolicy';
const KEY_ARN = 'arn:aws:kms:us-east-1:123456789012:key/1';
const source = { 'aws:SourceAccount': '${AWS::AccountId}' };
const allowed = { Effect: 'Allow', Principal: { Service: 'cloudwatch.amazonaws.com' } };
const PUBLISH = {
  ...allowed,
  Sid: expect.stringMatching(/^[A-Za-z0-9]+$/),
  Action: 'sns:Publish',
  Resource: '${OnCall}',
  Condition: { StringEquals: source },
};
const USE_KEY = {
  ...allowed,
  Action: ['kms:Decrypt', 'kms:GenerateDataKey*'],
  Resource: '*',
  Condition: { StringEqualsIfExists: source },
};

const alarmIn = (stack: Stack, id = 'Enforcer') => new TtlEnforcer(stack, id, { mode: EnforcementMode.ENFORCE }).alarm;
const topicWarnings = (stack: Stack) => warningsOf(stack).filter((text) => text.includes(':alarmTopic'));
const resourceOf = (topic: sns.Topic) => topic.node.defaultChild as sns.CfnTopic;
const securedTopic = (stack: Stack) =>
  new sns.Topic(stack, 'OnCall', { enforceSSL: true, masterKey: new kms.Key(stack, 'Key') });
const allowEvents = (topic: sns.Topic) => topic.grantPublish(new iam.ServicePrincipal('events.amazonaws.com'));

/** What the stack's topic policies and keys allow CloudWatch. */
function grantsIn(stack: Stack): object[] {
  return [POLICY, 'AWS::KMS::Key']
    .flatMap((type) => resourcesOf(templateOf(stack), type))
    .flatMap(({ Properties }) => readable(Properties.PolicyDocument ?? Properties.KeyPolicy).Statement)
    .filter(({ Principal }) => Principal.Service === 'cloudwatch.amazonaws.com');
}

test.each(['addAlarmAction', 'addOkAction', 'addInsufficientDataAction'] as const)(
  '%s lets CloudWatch use a topic with a policy and a key, and leaves their other statements',
  (method) => {
    const stack = newStack();
    alarmIn(stack)[method](new SnsAction(securedTopic(stack)));
    expect([grantsIn(stack), topicWarnings(stack)]).toEqual([[PUBLISH, USE_KEY], []]);
    expect(only(templateOf(stack), POLICY).Properties.PolicyDocument.Statement[0].Effect).toBe('Deny');
  },
);

test("a topic with no policy keeps SNS's default one", () => {
  const stack = newStack();
  alarmIn(stack).addAlarmAction(new SnsAction(new sns.Topic(stack, 'OnCall')));
  expect([resourcesOf(templateOf(stack), POLICY), topicWarnings(stack)]).toEqual([[], []]);
});

test.each<[string, (stack: Stack, topic: sns.Topic) => unknown, object]>([
  ['a grant to a service', (_, topic) => allowEvents(topic), PUBLISH],
  [
    'a policy of its own',
    (stack, topic) => new sns.TopicPolicy(stack, 'Policy', { topics: [topic], enforceSSL: true }),
    PUBLISH,
  ],
  [
    "an aspect's policy",
    (stack, topic) => Aspects.of(stack.node.root).add({ visit: (node) => void (node === topic && allowEvents(topic)) }),
    PUBLISH,
  ],
  ['a key', (stack, topic) => (resourceOf(topic).kmsMasterKeyId = new kms.Key(stack, 'Key').keyId), USE_KEY],
])('%s that is added after the action counts too', (_, change, grant) => {
  const stack = newStack();
  const topic = new sns.Topic(stack, 'OnCall');
  alarmIn(stack).addAlarmAction(new SnsAction(topic));
  change(stack, topic);
  expect([grantsIn(stack), topicWarnings(stack)]).toEqual([[grant], []]);
});

test('an action that an aspect adds counts too', () => {
  const stack = newStack();
  const [topic, alarm] = [securedTopic(stack), alarmIn(stack)];
  Aspects.of(stack).add({ visit: (node) => void (node === alarm && alarm.addAlarmAction(new SnsAction(topic))) });
  expect(grantsIn(stack)).toEqual([PUBLISH, USE_KEY]);
});

test("the key behind the app's own alias is granted", () => {
  const stack = newStack();
  const masterKey = new kms.Key(stack, 'Key').addAlias('on-call');
  alarmIn(stack).addAlarmAction(new SnsAction(new sns.Topic(stack, 'OnCall', { masterKey })));
  expect([grantsIn(stack), topicWarnings(stack)]).toEqual([[USE_KEY], []]);
});

test.each(['another', 'a nested'])('a topic in %s stack is granted once for two enforcers, with no cycle', (kind) => {
  const stack = newStack();
  const home = kind === 'another' ? new Stack(stack.node.root as App, 'Alerts') : new NestedStack(stack, 'Alerts');
  const action = new SnsAction(securedTopic(home));
  for (const id of ['One', 'Two']) alarmIn(stack, id).addAlarmAction(action);
  expect([grantsIn(home), topicWarnings(stack), home.dependencies]).toEqual([[PUBLISH, USE_KEY], [], []]);
});

test.each([true, false])("another account's topic, with enforceSSL %p, is granted or warned of", (enforceSSL) => {
  const stack = newStack({ env: { account: '111111111111', region: 'us-east-1' } });
  const home = new Stack(stack.node.root as App, 'Alerts', { env: { account: '222222222222', region: 'us-east-1' } });
  alarmIn(stack).addAlarmAction(new SnsAction(new sns.Topic(home, 'OnCall', { topicName: 'on-call', enforceSSL })));
  const grant = { ...PUBLISH, Condition: { StringEquals: { 'aws:SourceAccount': '111111111111' } } };
  expect([grantsIn(home), topicWarnings(stack)]).toEqual(
    enforceSSL ? [[grant], []] : [[], [expect.stringContaining('is in another account')]],
  );
});

const withKey = (stack: Stack, masterKey: kms.IKey) => new sns.Topic(stack, 'OnCall', { masterKey });
const changed = (stack: Stack, change: (topic: sns.Topic) => unknown) => {
  const topic = new sns.Topic(stack, 'OnCall');
  change(topic);
  return topic;
};

test.each<[string, (stack: Stack) => sns.ITopic]>([
  ['is imported', (stack) => sns.Topic.fromTopicArn(stack, 'OnCall', 'arn:aws:sns:us-east-1:123456789012:on-call')],
  ['is imported', (stack) => sns.Topic.fromTopicArn(stack, 'OnCall', Fn.importValue('OnCall'))],
  ['has a key', (stack) => withKey(stack, kms.Key.fromKeyArn(stack, 'Key', KEY_ARN))],
  ['has a key', (stack) => withKey(stack, kms.Alias.fromAliasName(stack, 'Key', 'alias/aws/sns'))],
  ['has a key', (stack) => changed(stack, (one) => resourceOf(one).addPropertyOverride('KmsMasterKeyId', KEY_ARN))],
  [
    'replaces the default policy',
    (stack) =>
      changed(
        stack,
        ({ topicArn }) => new sns.CfnTopicPolicy(stack, 'Own', { topics: [topicArn], policyDocument: {} }),
      ),
  ],
  [
    'replaces the default policy',
    (stack) =>
      changed(stack, ({ topicArn }) => new sns.CfnTopicInlinePolicy(stack, 'Own', { topicArn, policyDocument: {} })),
  ],
])('where nothing can be granted, one warning says "%s" (%#)', (reason, create) => {
  const stack = newStack();
  alarmIn(stack).addAlarmAction(new SnsAction(create(stack)));
  expect(topicWarnings(stack)).toEqual([expect.stringMatching(new RegExp(`${reason}.*cloudwatch.amazonaws.com`))]);
});

test.each([
  ['us-east-1', { fifo: true }],
  ['eu-west-1', { topicName: 'on-call' }],
])('a topic in %s with %j gets a warning', (region, props) => {
  const stack = newStack({ env: { account: '111111111111', region: 'us-east-1' }, crossRegionReferences: true });
  const home = new Stack(stack.node.root as App, 'Alerts', { env: { account: '111111111111', region } });
  alarmIn(stack).addAlarmAction(new SnsAction(new sns.Topic(home, 'OnCall', props)));
  expect(topicWarnings(stack)).toEqual([expect.stringContaining("a standard topic in the enforcer's region")]);
});

test('an action of another kind is bound once for each alarm, with no warning', () => {
  const stack = newStack();
  const code = lambda.Code.fromInline('exports.handler = () => {}');
  const pager = new lambda.Function(stack, 'Pager', {
    code,
    handler: 'index.handler',
    runtime: lambda.Runtime.NODEJS_22_X,
  });
  alarmIn(stack).addAlarmAction(new LambdaAction(pager, { useUniquePermissionId: true }));
  expect([resourcesOf(templateOf(stack), 'AWS::Lambda::Permission').length, topicWarnings(stack)]).toEqual([3, []]);
});
