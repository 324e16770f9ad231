import { App, aws_dynamodb as dynamodb, CfnCondition, CfnParameter, Fn, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import {
  functionIn,
  GLOBAL,
  messagesOf,
  only,
  partitionKey,
  propertiesOf,
  stackIn,
  tableIn,
  testOnRecentCdk,
} from './support';

const { STRING, NUMBER, BINARY } = dynamodb.AttributeType;
const STRONG = { multiRegionConsistency: 'STRONG', replicas: [{ region: 'us-east-2' }, { region: 'us-west-2' }] };
const ttlOf = (stack: Stack) => propertiesOf(stack, 'AWS::DynamoDB::GlobalTable')[0].TimeToLiveSpecification;

let stack: Stack;
beforeEach(() => void (stack = stackIn()));

test('a single-region table is one resource', () => {
  expect(tableIn(stack).timeToLiveAttribute).toBe('expires_at');
  expect(Template.fromStack(stack).toJSON().Resources).toMatchSnapshot();
  expect([...messagesOf(stack), ...messagesOf(stack, 'Info')]).toEqual([]);
});

test('it takes the place of a TableV2 with no change to the template, grants included', () => {
  const [ours, theirs] = [new Stack(new App(), 'S'), new Stack(new App(), 'S')];
  tableIn(ours).grantReadWriteData(functionIn(ours));
  new dynamodb.TableV2(theirs, 'Table', { partitionKey, timeToLiveAttribute: 'expires_at' }).grantReadWriteData(
    functionIn(theirs),
  );
  expect(Template.fromStack(ours).toJSON()).toEqual(Template.fromStack(theirs).toJSON());
});

test.each([
  [false, false],
  ['false', false],
  [' False', false],
  ['true', true],
  [undefined, true],
])('timeToLiveEnabled %p keeps the name, with Enabled %p', (timeToLiveEnabled, Enabled) => {
  tableIn(stack, { timeToLiveEnabled });
  expect(ttlOf(stack)).toEqual({ AttributeName: 'expires_at', Enabled });
});

test.each(['throttleAlarm', 'settlementQueue', 'ttlAlarmTopic', 'ttlAttribute'])(
  "the user's own prop %s is accepted",
  (name) => {
    tableIn(stack, { [name]: 'value' });
    expect(ttlOf(stack)).toEqual({ AttributeName: 'expires_at', Enabled: true });
  },
);

test('tokens pass through', () => {
  new CfnCondition(stack, 'On', { expression: Fn.conditionEquals('a', 'a') });
  const timeToLiveAttribute = new CfnParameter(stack, 'Updated').valueAsString;
  tableIn(stack, { timeToLiveAttribute, timeToLiveEnabled: Fn.conditionIf('On', true, false) });
  expect(ttlOf(stack)).toEqual({ AttributeName: { Ref: 'Updated' }, Enabled: { 'Fn::If': ['On', true, false] } });
  expect(messagesOf(stack)).toEqual([]);
});

describe('refusals', () => {
  const key = (type: string) => ({ name: 'expires_at', type });

  test.each<[object, string]>([
    [{ timeToLiveAttribute: undefined }, 'us-east-1/Table: timeToLiveAttribute is missing'],
    [{ timeToLiveAttribute: undefined, timeToLiveEnabled: false }, 'timeToLiveAttribute is missing'],
    [{ timeToLiveAttribute: '' }, 'timeToLiveAttribute is ""'],
    [{ timeToLiveAttribute: 30 }, 'must be text'],
    [{ timeToLiveAttribute: 'x'.repeat(256) }, 'at most 255'],
    [{ timeToLiveEnabled: 'off' }, 'timeToLiveEnabled is "off"'],
    [{ timeToLiveEnable: false }, 'timeToLiveEnable (false) is not a prop'],
    [{ ttlDays: 30 }, 'ttlDays (30) is not a prop'],
    [{ timeToLive: 30 }, 'DynamoDB has no default TTL'],
    [{ timeToLiveAttribute: undefined, ttlAttribute: 'ttl' }, 'Did you mean timeToLiveAttribute?'],
    [{ ttlEnabled: false }, 'Did you mean timeToLiveEnabled?'],
    [{ partitionKey: key(STRING) }, 'declared as a String key'],
    [{ sortKey: key(BINARY) }, 'declared as a Binary key'],
    [{ globalSecondaryIndexes: [{ indexName: 'index', partitionKey, sortKey: key(STRING) }] }, 'String key'],
    [
      { sortKey: { name: 's', type: STRING }, localSecondaryIndexes: [{ indexName: 'index', sortKey: key(STRING) }] },
      'String key',
    ],
    [STRONG, "strongly consistent global table can't use TTL"],
    [{ ...STRONG, sortKey: key(STRING) }, '2 problems'],
  ])('%j', (props, message) => expect(() => tableIn(stack, props)).toThrow(message));

  testOnRecentCdk('a key of several attributes', () => {
    const globalSecondaryIndexes = [{ indexName: 'index', partitionKeys: [partitionKey, key(STRING)] }];
    expect(() => tableIn(stack, { globalSecondaryIndexes })).toThrow('String key');
  });

  test('an index added later is checked at synthesis', () => {
    tableIn(stack).addGlobalSecondaryIndex({ indexName: 'late', partitionKey: { name: 'expires_at', type: STRING } });
    expect(() => Template.fromStack(stack)).toThrow('declared as a String key');
  });

  test('a Number key is fine, and a broken TTL can still be turned off', () => {
    tableIn(stack, { sortKey: key(NUMBER) }, 'Number');
    tableIn(stack, { sortKey: key(STRING), timeToLiveEnabled: false }, 'Off');
    expect(propertiesOf(stack, 'AWS::DynamoDB::GlobalTable')).toHaveLength(2);
  });
});

describe('warnings', () => {
  test("an index whose readers can't see the expiry", () => {
    const globalSecondaryIndexes = [
      { indexName: 'blind', partitionKey, projectionType: 'KEYS_ONLY' },
      { indexName: 'all', partitionKey },
      { indexName: 'included', partitionKey, projectionType: 'INCLUDE', nonKeyAttributes: ['expires_at'] },
      { indexName: 'keyed', partitionKey: { name: 'expires_at', type: NUMBER }, projectionType: 'KEYS_ONLY' },
    ];
    tableIn(stack, { globalSecondaryIndexes });
    expect(messagesOf(stack)).toEqual(only('ttlAttributeNotProjected', '"blind"'));
  });
});

describe('a global table', () => {
  test('has one TTL for all replicas', () => {
    tableIn(stack, GLOBAL);
    expect(Template.fromStack(stack).toJSON().Resources).toMatchSnapshot();
    expect(messagesOf(stack)).toEqual([]);
  });

  test('says what a deletion costs, counting replicas added later', () => {
    tableIn(stack, GLOBAL).addReplica({ region: 'ap-south-1' });
    expect(messagesOf(stack, 'Info')).toEqual(
      only('replicatedTtlDeletes', 'us-east-1, eu-west-1, ap-south-1 .*free in the region.*replicated write'),
    );
  });
});

test('the metric is a sum by table, in any region', () => {
  const table = tableIn(stack, GLOBAL);
  expect(table.metricTimeToLiveDeletedItemCount()).toMatchObject({
    namespace: 'AWS/DynamoDB',
    metricName: 'TimeToLiveDeletedItemCount',
    dimensions: { TableName: table.tableName },
    statistic: 'Sum',
  });
  const options = { region: 'eu-west-1', statistic: 'Maximum' };
  expect(table.metricTimeToLiveDeletedItemCount(options)).toMatchObject(options);
});
