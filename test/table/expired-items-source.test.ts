import {
  App,
  aws_dynamodb as dynamodb,
  aws_kms as kms,
  aws_lambda as lambda,
  aws_lambda_event_sources as sources,
  aws_sqs as sqs,
  Duration,
  Stack,
} from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { ExpiredItemsSource } from '../../lib';
import { acknowledge } from '../support/stacks';
import { functionIn, messagesOf, only, partitionKey, propertiesOf, stackIn, STREAM, tableIn } from './support';

const TABLE_ARN = 'arn:aws:dynamodb:us-east-1:111111111111:table/old';
const STREAM_ARN = `${TABLE_ARN}/stream/2030-01-01T00:00:00.000`;

let stack: Stack;
beforeEach(() => void (stack = stackIn()));

function consume(table: dynamodb.ITable, props?: object): ExpiredItemsSource {
  const source = new ExpiredItemsSource(table, props);
  functionIn(stack).addEventSource(source);
  return source;
}
const mapping = () => propertiesOf(stack, 'AWS::Lambda::EventSourceMapping')[0];
const actions = () => propertiesOf(stack, 'AWS::IAM::Policy')[0].PolicyDocument.Statement.flatMap((s: any) => s.Action);

test('by default retries are bounded, and what fails lands whole in a bucket that the function can only write', () => {
  const source = consume(tableIn(stack, STREAM));
  expect(mapping()).toMatchObject({
    StartingPosition: 'TRIM_HORIZON',
    FunctionResponseTypes: ['ReportBatchItemFailures'],
    BisectBatchOnFunctionError: true,
    MaximumRetryAttempts: 10,
    MaximumRecordAgeInSeconds: 23 * 3600,
    DestinationConfig: { OnFailure: { Destination: stack.resolve(source.failureBucket!.bucketArn) } },
  });
  Template.fromStack(stack).hasResource('AWS::S3::Bucket', {
    DeletionPolicy: 'Retain',
    Properties: { LifecycleConfiguration: { Rules: [{ ExpirationInDays: 14, Status: 'Enabled' }] } },
  });
  expect(actions().filter((action: string) => action.startsWith('s3:'))).toEqual(['s3:ListBucket', 's3:PutObject']);
  expect(actions()).toContain('dynamodb:GetRecords');
  expect(stack.resolve(source.eventSourceMappingId)).toEqual({ Ref: expect.stringContaining('EventSource') });
  expect(JSON.stringify(stack.resolve(source.eventSourceMappingArn))).toContain('event-source-mapping:');
  expect(messagesOf(stack)).toEqual([]);
});

test("failed batches can't reach a bucket of the same name in another account", () => {
  consume(tableIn(stack, STREAM));
  const statements = propertiesOf(stack, 'AWS::IAM::Policy')[0].PolicyDocument.Statement;
  expect(statements.filter(({ Action }: any) => /^s3:/.test(Action)).map(({ Condition }: any) => Condition)).toEqual(
    Array(2).fill({ StringEquals: { 's3:ResourceAccount': stack.resolve(stack.account) } }),
  );
});

test("the bucket is encrypted with the table's key", () => {
  const key = new kms.Key(stack, 'Key');
  consume(tableIn(stack, { ...STREAM, encryption: dynamodb.TableEncryptionV2.customerManagedKey(key) }));
  const [rule] = propertiesOf(stack, 'AWS::S3::Bucket')[0].BucketEncryption.ServerSideEncryptionConfiguration;
  expect(rule.ServerSideEncryptionByDefault.KMSMasterKeyID).toEqual(stack.resolve(key.keyArn));
  expect(actions()).toEqual(expect.arrayContaining(['kms:GenerateDataKey', 'kms:Decrypt']));
});

test('every default gives way, to zero and false too', () => {
  const queue = new sqs.Queue(stack, 'Queue');
  const source = consume(tableIn(stack, STREAM), {
    onFailure: new sources.SqsDlq(queue),
    retryAttempts: 0,
    maxRecordAge: Duration.hours(1),
    bisectBatchOnError: false,
    reportBatchItemFailures: false,
    startingPosition: lambda.StartingPosition.LATEST,
    batchSize: 7,
  });
  expect(mapping()).toMatchObject({
    DestinationConfig: { OnFailure: { Destination: stack.resolve(queue.queueArn) } },
    MaximumRetryAttempts: 0,
    MaximumRecordAgeInSeconds: 3600,
    BisectBatchOnFunctionError: false,
    StartingPosition: 'LATEST',
    BatchSize: 7,
  });
  expect(mapping().FunctionResponseTypes).toBeUndefined();
  expect(source.failureBucket).toBeUndefined();
  expect(propertiesOf(stack, 'AWS::S3::Bucket')).toEqual([]);
});

describe('any table', () => {
  const old = (props: object) =>
    new dynamodb.Table(stack, 'Old', { partitionKey, timeToLiveAttribute: 'ttl', ...props });

  test('a Table', () => {
    const table = old({ stream: 'NEW_AND_OLD_IMAGES' });
    consume(table);
    expect(mapping().EventSourceArn).toEqual(stack.resolve(table.tableStreamArn));
  });

  test('an imported one', () => {
    consume(dynamodb.Table.fromTableAttributes(stack, 'Old', { tableArn: TABLE_ARN, tableStreamArn: STREAM_ARN }));
    expect(mapping().EventSourceArn).toBe(STREAM_ARN);
  });

  test('one in another stack, with no region known', () => {
    const app = new App();
    stack = new Stack(app, 'Consumers');
    consume(tableIn(new Stack(app, 'Data'), STREAM));
    expect(mapping().EventSourceArn).toHaveProperty('Fn::ImportValue');
    expect(messagesOf(stack).join()).not.toContain('cdk-feature-store-ttl');
  });

  test('two tables for one alias', () => {
    const alias = functionIn(stack).addAlias('live');
    for (const id of ['A', 'B']) alias.addEventSource(new ExpiredItemsSource(tableIn(stack, STREAM, id)));
    expect(propertiesOf(stack, 'AWS::Lambda::EventSourceMapping')).toHaveLength(2);
  });

  test.each<[string, () => dynamodb.ITable, string]>([
    ['no stream', () => tableIn(stack), 'us-east-1/Table has no stream. Give it'],
    ['keys only', () => tableIn(stack, { dynamoStream: 'KEYS_ONLY' }), 'is KEYS_ONLY, which leaves out'],
    ['new images', () => old({ stream: 'NEW_IMAGE' }), 'is NEW_IMAGE, which leaves out'],
    ['a Table with no stream', () => old({}), 'has no stream. Give it'],
    ['an import with no stream', () => dynamodb.TableV2.fromTableName(stack, 'T', 'old'), 'its tableStreamArn'],
  ])('is refused with %s', (_, table, message) => {
    expect(() => (consume(table()), mapping())).toThrow(message);
  });

  test('gets its stream from a replica added later', () => {
    const table = tableIn(stack);
    consume(table);
    table.addReplica({ region: 'eu-west-1' });
    acknowledge(table, 'replicaWithoutExpiryConsumer');
    expect(mapping().EventSourceArn).toEqual(stack.resolve(table.tableStreamArn));
  });

  test.each([
    () => tableIn(stack, { ...STREAM, timeToLiveEnabled: false }),
    () => new dynamodb.TableV2(stack, 'Plain', { partitionKey, ...STREAM }),
  ])('is warned of when nothing in it expires', (table) => {
    consume(table());
    expect(messagesOf(stack)).toEqual(only('expiryConsumerWithoutTtl'));
  });
});

test('misuse is named', () => {
  const table = tableIn(stack, STREAM);
  expect(() => new ExpiredItemsSource('sessions' as any)).toThrow('the table is "sessions"');
  expect(() => new ExpiredItemsSource(table, { filter: [] } as any)).toThrow('filter ([]) is not a prop');
  expect(() => new ExpiredItemsSource(table, { startingPosition: 'AT_TIMESTAMP' as any })).toThrow('TRIM_HORIZON');

  const source = new ExpiredItemsSource(table);
  expect(() => source.failureBucket).toThrow('Call addEventSource() first');
  const consumer = functionIn(stack);
  consumer.addEventSource(source);
  expect(() => functionIn(stack, 'Other').addEventSource(source)).toThrow('already added to a function');
  expect(() => consumer.addEventSource(new ExpiredItemsSource(table))).toThrow('already has one');
});
