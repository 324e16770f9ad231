import {
  App,
  aws_dynamodb as dynamodb,
  aws_iam as iam,
  aws_kms as kms,
  custom_resources as cr,
  Stage,
  type Stack,
} from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { twoRegions } from '../../examples/docs/dynamodb-stacks';
import { ExpiredItemsSource } from '../../lib';
import { acknowledge, refusalsOf } from '../support/stacks';
import { functionIn, GLOBAL, messagesOf, only, partitionKey, propertiesOf, stackIn, tableIn } from './support';

let app: App, home: Stack, ireland: Stack;
beforeEach(() => {
  app = new App();
  home = stackIn('us-east-1', app);
  ireland = stackIn('eu-west-1', app);
});

const consume = (stack: Stack, table: dynamodb.ITable) =>
  functionIn(stack).addEventSource(new ExpiredItemsSource(table));
const consumeInBothRegions = (table: dynamodb.TableV2) => {
  consume(home, table);
  consume(ireland, table.replica('eu-west-1'));
};
const statements = () => propertiesOf(ireland, 'AWS::IAM::Policy').flatMap((policy) => policy.PolicyDocument.Statement);

test("a replica's consumer reads the real stream, looked up once the table exists", () => {
  twoRegions(home, functionIn(home), functionIn(ireland));
  const [[lookupId, lookup]] = Object.entries(Template.fromStack(ireland).findResources('Custom::ReplicaStreamArn'));
  expect(JSON.stringify(lookup.Properties.Create)).toMatch(/DescribeTable.*sessions/);
  expect(propertiesOf(ireland, 'AWS::Lambda::EventSourceMapping')[0].EventSourceArn).toEqual({
    'Fn::GetAtt': [lookupId, 'Table.LatestStreamArn'],
  });
  const describe = statements().find(({ Action }) => Action === 'dynamodb:DescribeTable');
  expect(JSON.stringify(describe.Resource)).toContain(':dynamodb:eu-west-1:111111111111:table/sessions"');
  expect(ireland.dependencies).toEqual([home]);
  expect([...messagesOf(home), ...messagesOf(ireland)]).toEqual([]);
});

test('logical ids are frozen, since a new one loses the place in the stream or the failed batches', () => {
  twoRegions(home, functionIn(home), functionIn(ireland));
  const ids = [home, ireland].map((stack) => Object.keys(Template.fromStack(stack).toJSON().Resources));
  expect(
    ids
      .flat()
      .filter((id) => /ExpiredItems|EventSource|^Sessions/.test(id))
      .sort(),
  ).toMatchSnapshot();
});

test("a replica's consumer uses the replica's key", () => {
  const keyArn = 'arn:aws:kms:eu-west-1:111111111111:key/replica';
  const encryption = dynamodb.TableEncryptionV2.customerManagedKey(new kms.Key(home, 'Key'), { 'eu-west-1': keyArn });
  consumeInBothRegions(tableIn(home, { ...GLOBAL, encryption }));
  const onKeys = statements().filter(({ Action }) => String(Action).includes('kms:'));
  expect(onKeys.map(({ Resource }) => Resource)).toEqual([keyArn, keyArn, keyArn]);
});

test('a function in another region than the stream is refused', () => {
  const table = tableIn(home, GLOBAL);
  expect(() => consume(ireland, table)).toThrow('pass table.replica("eu-west-1")');
  expect(() => consume(home, table.replica('eu-west-1'))).toThrow('is in eu-west-1, and Lambda reads');
});

test('a table with no name is refused until that is acknowledged, because the CDK will name it', () => {
  consumeInBothRegions(tableIn(home, { replicas: GLOBAL.replicas }));
  expect(refusalsOf(ireland)).toEqual(only('replicaOfUnnamedTable', 'replaces a table'));
  acknowledge(ireland, 'replicaOfUnnamedTable');
  expect(messagesOf(ireland)).toEqual([]);
});

describe("the user's own AwsCustomResource", () => {
  const addLookup = () => consumeInBothRegions(tableIn(home, GLOBAL));
  const addOwn = (hasRole: boolean) =>
    new cr.AwsCustomResource(ireland, 'Own', {
      onCreate: { service: 'STS', action: 'GetCallerIdentity', physicalResourceId: cr.PhysicalResourceId.of('id') },
      policy: cr.AwsCustomResourcePolicy.fromSdkCalls({ resources: ['*'] }),
      installLatestAwsSdk: false,
      role: hasRole ? iam.Role.fromRoleName(ireland, 'Role', 'mine') : undefined,
    });
  const usesOwnRole = () => JSON.stringify(propertiesOf(ireland, 'AWS::Lambda::Function')).includes('role/mine');

  test('gets a warning if the lookup came first, so that its role is ignored', () => {
    addLookup();
    addOwn(true);
    expect(messagesOf(ireland)).toEqual(only('customResourcePropsIgnored', 'AwsCustomResource: role\\. .*before'));
    expect(usesOwnRole()).toBe(false);
  });

  test('keeps its role if it comes first, as the warning advises', () => {
    addOwn(true);
    addLookup();
    expect([messagesOf(ireland), usesOwnRole()]).toEqual([[], true]);
  });

  test('gets no warning if it does not configure the function', () => {
    addLookup();
    addOwn(false);
    expect(messagesOf(ireland)).toEqual([]);
  });
});

describe('regions without a consumer', () => {
  const missing = (regions: string) =>
    only('replicaWithoutExpiryConsumer', `no ExpiredItemsSource in ${regions} in this app\\. Only`);

  test('are named once', () => {
    const table = tableIn(home, GLOBAL);
    consume(home, table);
    consume(ireland, table.replica('eu-west-1'));
    table.addReplica({ region: 'ap-south-1' });
    table.addReplica({ region: 'us-west-2' });
    expect(refusalsOf(home)).toEqual(missing('ap-south-1, us-west-2'));
  });

  test("include the table's own", () => {
    consume(ireland, tableIn(home, GLOBAL).replica('eu-west-1'));
    expect(refusalsOf(home)).toEqual(missing('us-east-1'));
  });

  test("are not covered by another table's consumer", () => {
    consume(home, tableIn(home, GLOBAL));
    const other = tableIn(home, { ...GLOBAL, tableName: 'other' }, 'Other');
    consume(ireland, other.replica('eu-west-1'));
    functionIn(home, 'Second').addEventSource(new ExpiredItemsSource(other));
    expect(refusalsOf(home)).toEqual(missing('eu-west-1'));
  });

  test('are covered by a consumer that imports the replica by name', () => {
    consume(home, tableIn(home, GLOBAL));
    const tableStreamArn = 'arn:aws:dynamodb:eu-west-1:111111111111:table/sessions/stream/*';
    consume(
      ireland,
      dynamodb.TableV2.fromTableAttributes(ireland, 'Sessions', { tableName: 'sessions', tableStreamArn }),
    );
    expect(messagesOf(home)).toEqual([]);
    expect(propertiesOf(ireland, 'Custom::ReplicaStreamArn')).toHaveLength(1);
  });

  test('are found for the older Table', () => {
    const props = { partitionKey, timeToLiveAttribute: 'ttl', replicationRegions: ['eu-west-1'] };
    consume(home, new dynamodb.Table(home, 'Old', props));
    expect(refusalsOf(home)).toEqual(missing('eu-west-1'));
  });

  test('are reported on the function when the table is in another stage', () => {
    const stack = stackIn('eu-west-1', new Stage(app, 'Later'));
    tableIn(home, GLOBAL);
    const tableStreamArn = 'arn:aws:dynamodb:eu-west-1:111111111111:table/sessions/stream/2030';
    consume(stack, dynamodb.TableV2.fromTableAttributes(stack, 'Sessions', { tableName: 'sessions', tableStreamArn }));
    expect(refusalsOf(stack)).toEqual(missing('us-east-1'));
  });
});
