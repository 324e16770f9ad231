import { getEventListeners } from 'node:events';
import { Readable } from 'node:stream';
import { DynamoDB, paginateListTables } from '@aws-sdk/client-dynamodb';
import {
  DeleteObjectsCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  ListObjectVersionsCommand,
  S3,
} from '@aws-sdk/client-s3';
import { DescribeFeatureGroupCommand, SageMaker } from '@aws-sdk/client-sagemaker';
import {
  DeleteRecordCommand,
  ListRecordsCommand,
  SageMakerFeatureStoreRuntime,
} from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { DescribeExecutionCommand, SFN } from '@aws-sdk/client-sfn';
import { failureOf, SafeError } from '../../lib/engine/errors';
import { allWithRetries, SEND_ONCE, withRetries, type RetryPolicy } from '../../lib/engine/retries';
import { FakeClock } from '../support/fake-clock';
import { answeredBy, awsError } from '../support/in-process';

const noResponse = (code = 'ECONNRESET', message = '') => Object.assign(new Error(message), { code, $metadata: {} });
const DOWN = awsError('Unavailable', 503);

/** One call that gets the errors in turn, and then an answer. */
function calling(errors: Error[], policy: Partial<RetryPolicy> = {}, type: any = DynamoDB) {
  const clock = new FakeClock(0);
  const times: number[] = [];
  const plain = answeredBy<any>(new type(), () =>
    errors[times.push(clock.now()) - 1] ? Promise.reject(errors[times.length - 1]) : { RecordIdentifiers: [] },
  );
  const client = withRetries(plain, { clock, ...policy });
  const send = (command: object = new ListRecordsCommand({} as any), through = client) =>
    through.send(command).then(
      () => 'answered',
      (error: SafeError) => error,
    );
  return { clock, times, client, send };
}

afterEach(() => jest.restoreAllMocks());

test.each([
  [DOWN, 50],
  [awsError('ThrottlingException'), 50],
  [noResponse(), 8],
  [awsError('AccessDenied', 403), 1],
  [awsError('ValidationException'), 1],
  [new TypeError('A bug.'), 1],
  [
    Object.assign(awsError('InvalidSignatureException'), {
      $metadata: { httpStatusCode: 400, clockSkewCorrected: true },
    }),
    2,
  ],
])('a call that keeps failing with %s is made %i times', async (error, attempts) => {
  const { times, send } = calling(Array(99).fill(error));
  expect([await send(), times.length]).toEqual([expect.objectContaining({ name: error.name, cause: error }), attempts]);
});

test('the pauses grow from 0.1 to 3 seconds, and vary by half of that', async () => {
  for (const [random, factor] of [
    [0, 0.5],
    [1, 1.5],
  ]) {
    jest.spyOn(Math, 'random').mockReturnValue(random);
    const { times, send } = calling(Array(7).fill(DOWN));
    expect(await send()).toBe('answered');
    const pauses = times.slice(1).map((time, index) => (time - times[index]) / factor);
    expect(pauses).toEqual([100, 200, 400, 800, 1_600, 3_000, 3_000]);
  }
});

test.each([[[undefined]], [[awsError('AccessDenied', 403)]]])(
  'an endpoint that has answered %j gets all attempts',
  async (first) => {
    const { times, send } = calling([...(first as Error[]), ...Array(99).fill(noResponse())]);
    await send();
    await send();
    expect(times).toHaveLength(51);
  },
);

test('a client that is wrapped again has one layer, with both policies', async () => {
  const beforeRetry = jest.fn(async () => {});
  const { clock, times, client, send } = calling(Array(99).fill(DOWN), { maxAttempts: 3 });
  await send(undefined, allWithRetries({ client }, { clock, beforeRetry }).client);
  expect([times.length, beforeRetry.mock.calls]).toMatchObject([
    3,
    [
      [1, { kind: 'unavailable' }],
      [2, {}],
    ],
  ]);
});

test('no call is tried again after the signal, after the time limit, or if the check before it throws', async () => {
  jest.spyOn(Math, 'random').mockReturnValue(0.5);
  const beforeRetry = () => Promise.reject(new Error('Stopped.'));
  const results = [];
  for (const policy of [{ signal: AbortSignal.abort() }, { retryUntil: 300 }, { beforeRetry }]) {
    const { times, send } = calling([DOWN, DOWN, DOWN], policy);
    results.push([(await send()).name, times]);
  }
  expect(results).toEqual([
    ['Unavailable', [0]],
    ['Unavailable', [0, 100]],
    ['Error', [0]],
  ]);
});

test('an abandoned call is not waited for, and no other starts', async () => {
  const abandon = new AbortController();
  const answer = jest.fn((_, { Limit }) => (Limit ? { TableNames: [] } : new Promise(() => {})));
  const policy = { clock: new FakeClock(), abandon: abandon.signal, maxAttempts: 1 };
  const client = withRetries(answeredBy(new DynamoDB(), answer), policy);
  await client.listTables({ Limit: 1 });
  const hanging = client.listTables({});
  await policy.clock.sleep(1);
  expect(getEventListeners(abandon.signal, 'abort')).toHaveLength(1);
  abandon.abort();
  for (const call of [hanging, client.listTables({})])
    await expect(call).rejects.toMatchObject({ name: 'Abandoned', kind: 'unavailable' });
  expect(answer).toHaveBeenCalledTimes(2);
});

test('a paginator asks again only for the page that failed', async () => {
  const answer = jest
    .fn()
    .mockReturnValueOnce({ LastEvaluatedTableName: 'a' })
    .mockRejectedValueOnce(DOWN)
    .mockReturnValue({ TableNames: [] });
  const client = withRetries(
    answeredBy(new DynamoDB(), (_, input) => answer(input.ExclusiveStartTableName)),
    { clock: new FakeClock() },
  );
  for await (const page of paginateListTables({ client }, {})) expect(page).toBeDefined();
  expect(answer.mock.calls.flat()).toEqual([undefined, 'a', 'a']);
});

test.each([
  [SageMakerFeatureStoreRuntime, 'answered'],
  [SageMaker, expect.objectContaining({ kind: 'rejected' })],
])('only a call on records is tried again if its group is not found (%#)', async (type, result) => {
  expect(await calling([awsError('ValidationError', 400, 'Resource Not Found')], {}, type).send()).toEqual(result);
});

describe("AWS's message", () => {
  const failure = async (type: any, command: any, error: Error) =>
    failureOf(await calling([error], { maxAttempts: 1 }, type).send(new command({})));

  test.each<[string, any, any, boolean]>([
    ['sagemaker:DeleteRecord', SageMakerFeatureStoreRuntime, DeleteRecordCommand, false],
    ['sagemaker:ListRecords', SageMakerFeatureStoreRuntime, ListRecordsCommand, false],
    ['s3:DeleteObject', S3, DeleteObjectsCommand, false],
    ['s3:ListBucketVersions', S3, ListObjectVersionsCommand, false],
    ['s3:ListBucket', S3, ListObjectsV2Command, true],
    ['s3:GetObject', S3, GetObjectCommand, true],
    ['s3:GetObject', S3, HeadObjectCommand, true],
    ['sagemaker:DescribeFeatureGroup', SageMaker, DescribeFeatureGroupCommand, true],
    ['states:DescribeExecution', SFN, DescribeExecutionCommand, true],
  ])('about %s is kept only if that call names no data', async (action, type, command, isKept) => {
    for (const [name, status] of [
      ['AccessDenied', 403],
      ['InvalidSignatureException', 403],
      ['Odd', 400],
      ['Odd', 500],
    ] as const) {
      const found = await failure(type, command, awsError(name, status, 'YW5u'));
      expect(found).toMatchObject({
        error: name,
        action,
        message: expect.stringMatching(isKept ? /^YW5u$/ : /^Its message is left out/),
      });
      expect(found.message!.includes('KMS')).toBe(!isKept && name === 'AccessDenied');
    }
  });

  test.each([
    [noResponse('ENOTFOUND', 'No such host.'), 'No such host.'],
    [noResponse('ECONNREFUSED'), 'ECONNREFUSED'],
    [new TypeError('About ann.'), 'Its message is left out, because it might contain an identifier.'],
    [noResponse('EPIPE', 'x'.repeat(2_000)), 'x'.repeat(1_000)],
  ])('with no response is kept if it is about the network (%#)', async (error, message) => {
    expect((await failure(SageMakerFeatureStoreRuntime, DeleteRecordCommand, error)).message).toBe(message);
  });
});

test.each([
  [new SyntaxError('ann is not JSON'), { kind: 'other', error: 'SyntaxError' }],
  [undefined, { kind: 'other', error: 'Error' }],
  [new SafeError('Ours', 'Why.', { fix: 'How.' }), { kind: 'other', error: 'Ours', message: 'Why.', fix: 'How.' }],
])('a report has the message of %p only if that is a SafeError', (error, failure) => {
  expect(failureOf(error)).toEqual(failure);
});

describe("a client that sends each call once, in place of the SDK's strategy", () => {
  const reply = (statusCode: number, __type: string) => async () => ({
    response: { statusCode, headers: {}, body: Buffer.from(JSON.stringify({ __type })) },
  });

  test.each([
    ['a failure of TLS or a proxy', () => Promise.reject(new Error('bad record mac')), 'unavailable', 3, 3],
    ['an outage', reply(500, 'InternalServerError'), 'unavailable', 3, 3],
    ['throttling', reply(400, 'ThrottlingException'), 'throttled', 3, 0],
    ['a refusal', reply(400, 'ValidationException'), 'rejected', 1, 0],
  ])('tells what %s is', async (_, answer, kind, requests, unanswered) => {
    const [handle, onUnanswered] = [jest.fn<Promise<object>, []>(answer), jest.fn()];
    const plain = new DynamoDB({ retryStrategy: SEND_ONCE, requestHandler: { handle } as any });
    const client = withRetries(plain, { clock: new FakeClock(), maxAttempts: 3, onUnanswered });

    await expect(client.listTables()).rejects.toMatchObject({ kind });
    expect([handle.mock.calls.length, onUnanswered.mock.calls.length]).toEqual([requests, unanswered]);
  });
});

describe.each(['', '{}', '<html><body>Please sign in</body></html>'])('the reply %j with the status 200', (body) => {
  const clientOf = (type: any) => {
    const handle = async () => ({
      response: { statusCode: 200, headers: {}, body: Readable.from([Buffer.from(body)]) },
    });
    return withRetries<any>(new type({ retryStrategy: SEND_ONCE, requestHandler: { handle } }), {
      clock: new FakeClock(),
    });
  };

  test.each<[string, any, object]>([
    ['scan', DynamoDB, { TableName: 'carts' }],
    ['listTables', DynamoDB, {}],
    ['describeTimeToLive', DynamoDB, { TableName: 'carts' }],
    ['listObjectVersions', S3, { Bucket: 'lake' }],
    ['listObjectsV2', S3, { Bucket: 'lake' }],
    ['listFeatureGroups', SageMaker, {}],
    ['listRecords', SageMakerFeatureStoreRuntime, { FeatureGroupName: 'sessions' }],
    ['batchGetRecord', SageMakerFeatureStoreRuntime, { Identifiers: [] }],
    ['listStateMachines', SFN, {}],
  ])('never means that %s found nothing', async (method, type, input) => {
    // A body that can't be parsed is the SDK's own error.
    const name = expect.stringMatching(body ? /./ : /^EmptyReply$/);
    await expect(clientOf(type)[method](input)).rejects.toMatchObject({ name, kind: 'unavailable' });
  });
});
