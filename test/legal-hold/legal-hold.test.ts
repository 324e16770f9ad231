import {
  App,
  aws_dynamodb as dynamodb,
  aws_sns as sns,
  CfnParameter,
  NestedStack,
  Stack,
  Stage,
  Tags,
} from 'aws-cdk-lib';
import { Construct } from 'constructs';
import { HeldStack } from '../../examples/docs/legal-hold';
import { EnforcementMode, FeatureGroupWithTtl, LegalHold, TableItems, TableWithTtl, Ttl, TtlEnforcer } from '../../lib';
import {
  acknowledge,
  addGroup,
  addRawGroup,
  GROUP,
  newStack,
  only,
  refusalsOf,
  templateOf,
  TTL_RESOURCE,
  warningsOf,
} from '../support/stacks';

const tag = (reference: string) => ({ Key: `cdk-feature-store-ttl:hold:${reference}`, Value: 'held' });
const env = { account: '123456789012', region: 'us-east-1' };
const partitionKey = { name: 'id', type: dynamodb.AttributeType.STRING };
const addTable = (scope: Construct, props = {}) => new dynamodb.Table(scope, 'Carts', { partitionKey, ...props });
const handlerTags = (stack: Stack) => only(templateOf(stack), TTL_RESOURCE).Properties.Tags;

test("a group's holds stack, go to the handler, and change nothing else in the template", () => {
  const [plain, held] = [newStack(), newStack()];
  addGroup(plain);
  const group = addGroup(held);
  for (const reference of ['LH-43', 'LH-42', 'LH-42']) LegalHold.of(group).add(reference);
  const template = templateOf(held);
  const { Properties } = only(template, TTL_RESOURCE);
  expect([Properties.Tags, only(template, GROUP).Properties.Tags]).toEqual([[tag('LH-42'), tag('LH-43')], undefined]);
  delete Properties.Tags;
  expect(template).toEqual(templateOf(plain));
});

test.each([dynamodb.TableV2, TableWithTtl])('every replica of a %p is held, also one that is added later', (Table) => {
  const stack = newStack({ env });
  const props = { tableName: 'carts', partitionKey, timeToLiveAttribute: 'ttl', replicas: [{ region: 'eu-west-1' }] };
  const table = new Table(stack, 'Carts', props);
  LegalHold.of(table).add('LH-42');
  table.addReplica({ region: 'us-west-2' });
  table.replica('eu-west-1');
  const { Replicas } = only(templateOf(stack), 'AWS::DynamoDB::GlobalTable').Properties;
  expect(Replicas.map(({ Tags }: any) => Tags)).toEqual(Array(3).fill([tag('LH-42')]));
});

test('a hold on a stack reaches later groups and tables and nested stacks, and tags nothing else', () => {
  const stack = newStack();
  LegalHold.of(stack).add('Case 2027/1');
  const nested = new NestedStack(stack, 'Inner');
  const enforcer = new TtlEnforcer(stack, 'Enforcer', { mode: EnforcementMode.ENFORCE });
  enforcer.notify(new sns.Topic(stack, 'OnCall'));
  enforcer.addFeatureGroup(addGroup(nested));
  enforcer.addTable(addTable(stack, { timeToLiveAttribute: 'ttl' }), { ttl: Ttl.days(30), items: TableItems.all() });
  const template = templateOf(stack);
  expect(only(template, 'AWS::DynamoDB::Table').Properties.Tags).toEqual([tag('Case 2027/1')]);
  expect(JSON.stringify(template).match(/:hold:/g)).toHaveLength(1);
  expect(handlerTags(nested)).toEqual([tag('Case 2027/1')]);
});

test('removing the tag with Tags.of() does not lift a hold', () => {
  const stack = newStack();
  LegalHold.of(addGroup(stack)).add('LH-42');
  Tags.of(stack).remove(tag('LH-42').Key);
  expect(handlerTags(stack)).toEqual([tag('LH-42')]);
});

describe('a hold on the app', () => {
  function stageIn(app: App): Stack {
    const stack = new Stack(new Stage(app, 'Prod'), 'Shop');
    addGroup(stack);
    return stack;
  }

  test('reaches into its stages', () => {
    const app = new App();
    const stack = stageIn(app);
    LegalHold.of(app).add('LH-42');
    app.synth();
    expect(handlerTags(stack)).toEqual([tag('LH-42')]);
  });

  test.each<[string, (app: App, hold: () => void) => unknown]>([
    ['is created later', (app, hold) => (hold(), stageIn(app))],
    ['was synthesized earlier', (app, hold) => (Stage.of(stageIn(app))!.synth(), hold())],
  ])('is refused if a stage %s', (_, build) => {
    const app = new App();
    build(app, () => LegalHold.of(app).add('LH-42'));
    expect(() => app.synth()).toThrow(/not in the template of Prod.Shop.Sessions.*LegalHold.of\(\) on that stage/);
  });
});

describe('what it cannot tag', () => {
  const cases: [string, (stack: Stack) => Construct, string][] = [
    ['an imported group', (stack) => FeatureGroupWithTtl.fromFeatureGroupName(stack, 'Other', 'other'), 'is imported'],
    ['an imported table', (stack) => dynamodb.Table.fromTableName(stack, 'Other', 'other'), 'is imported'],
    ['an imported TableV2', (stack) => dynamodb.TableV2.fromTableName(stack, 'Other', 'other'), 'is imported'],
    ['a CfnFeatureGroup', (stack) => addRawGroup(stack, undefined, 'Other'), 'replaces a plain CfnFeatureGroup'],
    [
      'a CfnGlobalTable',
      (stack) =>
        new dynamodb.CfnGlobalTable(stack, 'Other', {
          attributeDefinitions: [{ attributeName: 'id', attributeType: 'S' }],
          keySchema: [{ attributeName: 'id', keyType: 'HASH' }],
          replicas: [{ region: 'us-east-1' }],
        }),
      'tags only in its replicas',
    ],
  ];
  const refusal = (why: string) => expect.stringMatching(`Shop/Other, because.*${why}.*:hold:LH-42" on it by hand`);

  test.each(cases)('%s is an error that cannot be acknowledged', (_, add, why) => {
    const stack = newStack();
    LegalHold.of(add(stack)).add('LH-42');
    acknowledge(stack, 'holdNotPlaced');
    expect(refusalsOf(stack)).toEqual([refusal(why)]);
  });

  test.each(cases)('%s beside a group that it holds is an error until that is acknowledged', (_, add, why) => {
    const refusals = [false, true].map((isAcknowledged) => {
      const stack = newStack();
      addGroup(stack);
      add(stack);
      LegalHold.of(stack).add('LH-42');
      if (isAcknowledged) acknowledge(stack, 'holdNotPlaced');
      return refusalsOf(stack);
    });
    expect(refusals).toEqual([[refusal(why)], []]);
  });

  test("a classic table's replica is an error", () => {
    const stack = newStack({ env });
    LegalHold.of(addTable(stack, { replicationRegions: ['eu-west-1'] })).add('LH-42');
    expect(refusalsOf(stack)).toEqual([expect.stringMatching(/Replicaeu-west-1.*does not tag its replicas/)]);
  });

  test('a scope with no group and no table is an error', () => {
    const stack = newStack();
    LegalHold.of(new sns.Topic(stack, 'Topic')).add('LH-42');
    expect(refusalsOf(stack)).toEqual([expect.stringContaining('"LH-42" covers no feature group and no table')]);
  });

  test('a table whose tags are overridden is an error', () => {
    const stack = newStack();
    const table = addTable(stack);
    (table.node.defaultChild as dynamodb.CfnTable).addPropertyDeletionOverride('Tags');
    LegalHold.of(table).add('LH-42');
    expect(refusalsOf(stack)).toEqual([expect.stringContaining('an override replaces its Tags')]);
  });

  test.each<[string, string | undefined, (stack: Stack) => unknown]>([
    ['has another name', 'carts', (stack) => dynamodb.Table.fromTableName(stack, 'Other', 'other')],
    [
      'has its name in another region',
      'carts',
      (stack) => dynamodb.Table.fromTableArn(stack, 'Other', `arn:aws:dynamodb:eu-west-1:${env.account}:table/carts`),
    ],
    [
      'has a name that synthesis does not know',
      undefined,
      (stack) => dynamodb.Table.fromTableName(stack, 'Other', new CfnParameter(stack, 'Name').valueAsString),
    ],
  ])('a held table does not stand for an import that %s', (_, tableName, addImport) => {
    const stack = newStack({ env });
    addTable(stack, { tableName });
    addImport(stack);
    LegalHold.of(stack).add('LH-42');
    expect(refusalsOf(stack)).toEqual([refusal('is imported')]);
  });

  test("another service's table is none of its business", () => {
    const stack = newStack();
    addGroup(stack);
    Object.assign(new Construct(stack, 'GlueTable'), { tableArn: 'arn', tableName: 'history' });
    LegalHold.of(stack).add('LH-42');
    expect(refusalsOf(stack)).toEqual([]);
  });

  test('an import of what it holds anyway is fine', () => {
    const stack = newStack();
    const [group, table] = [addGroup(stack, { featureGroupName: 'sessions' }), addTable(stack, { tableName: 'carts' })];
    FeatureGroupWithTtl.fromFeatureGroupName(stack, 'GroupByName', 'sessions');
    FeatureGroupWithTtl.fromFeatureGroupName(stack, 'GroupByRef', group.featureGroupName);
    dynamodb.Table.fromTableName(stack, 'TableByName', 'carts');
    dynamodb.Table.fromTableArn(stack, 'TableByRef', table.tableArn);
    LegalHold.of(stack).add('LH-42');
    expect([refusalsOf(stack), warningsOf(stack)]).toEqual([[], []]);
  });
});

test.each(['', ' LH-42', 'LH-42\n', 'LH,42', 'Müller', 'x'.repeat(102), 42, undefined])(
  'the reference %j is refused',
  (reference) => {
    expect(() => LegalHold.of(newStack()).add(reference as string)).toThrow(/^Shop: .*Use 1 to 101 ASCII letters/);
  },
);

test('the longest reference fits in a tag', () => {
  const stack = newStack();
  LegalHold.of(addGroup(stack)).add('x'.repeat(101));
  expect(handlerTags(stack)[0].Key).toHaveLength(128);
});

test('a token, and a scope that is no construct, are refused', () => {
  const stack = newStack();
  expect(() => LegalHold.of(stack).add(new CfnParameter(stack, 'Case').valueAsString)).toThrow('is a token');
  expect(() => LegalHold.of('orders' as any)).toThrow('got "orders", but needs a construct');
});

test("the manual's example holds its group", () => {
  expect(handlerTags(new HeldStack(new App(), 'Shop'))).toEqual([tag('LH-42')]);
});
