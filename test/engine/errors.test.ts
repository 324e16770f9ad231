import {
  callError,
  classifyError,
  DamagedFileError,
  ignoring,
  isTemporary,
  type ErrorKind,
} from '../../lib/engine/errors';
import { StoppedError } from '../../lib/engine/stop';
import { awsError } from '../support/in-process';

/** The SDK adds `$metadata`, with no status, to whatever is thrown while it sends a request. */
const whileSending = (error: Error, members: object = {}) => Object.assign(error, { $metadata: {} }, members);

test.each<[unknown, ErrorKind]>([
  [Object.assign(new Error(), { name: 'CredentialsProviderError' }), 'credentials'],
  [awsError('ExpiredTokenException', 403), 'credentials'],
  [awsError('UnrecognizedClientException'), 'credentials'],
  [awsError('AccessDeniedException'), 'denied'],
  [awsError('AccessForbidden', 403), 'denied'],
  [awsError('Unknown', 403), 'denied'],
  [awsError('ThrottlingException'), 'throttled'],
  [awsError('ProvisionedThroughputExceededException'), 'throttled'],
  [awsError('SlowDown', 503), 'throttled'],
  [awsError('Unknown', 429), 'throttled'],
  [awsError('KmsThrottlingException'), 'throttled'],
  [awsError('KMSThrottlingException'), 'throttled'],
  [awsError('OperationTimeoutException'), 'unavailable'],
  [awsError('ConcurrentModificationException'), 'unavailable'],
  [awsError('InternalFailure', 500), 'unavailable'],
  [awsError('Unknown', 507), 'unavailable'],
  [new DOMException('Too slow.', 'TimeoutError'), 'unavailable'],
  [Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' }), 'unavailable'],
  [whileSending(new Error('self-signed certificate')), 'unavailable'],
  [awsError('ValidationException'), 'rejected'],
  [Object.assign(awsError('Odd'), { $metadata: { httpStatusCode: 400, clockSkewCorrected: true } }), 'rejected'],
  [awsError('ResourceLimitExceeded'), 'rejected'],
  [awsError('PermanentRedirect', 301), 'rejected'],
  [awsError('KMSAccessDenied', 300), 'rejected'],
  [whileSending(new Error('Cut off.'), { name: 'ContentRangeError' }), 'unavailable'],
  [new TypeError('A bug.'), 'other'],
  [whileSending(new TypeError('A bug.')), 'other'],
  [whileSending(new TypeError('A bug.'), { $metadata: { httpStatusCode: 200 } }), 'other'],
  [whileSending(new Error('Cancelled.'), { name: 'AbortError' }), 'other'],
  [new Error('Ours.'), 'other'],
  ['text', 'other'],
  [undefined, 'other'],
])('%s is %s', (error, kind) => {
  expect(classifyError(error)).toBe(kind);
  expect(isTemporary(error)).toBe(kind === 'throttled' || kind === 'unavailable');
});

test('only an error with an expected name or kind is ignored', () => {
  const ignore = ignoring('NoSuchKey', 'denied');
  expect([awsError('NoSuchKey', 404), awsError('Odd', 403)].map(ignore)).toEqual([undefined, undefined]);
  expect(() => ignore(awsError('NoSuchBucket', 404))).toThrow('NoSuchBucket');
});

test.each([
  ['sagemaker:ListFeatureGroups', true],
  ['athena:GetWorkGroup', true],
  ['s3:GetObjectAttributes', false],
  ['sagemaker:DeleteFeatureGroupRecord', false],
  ['guests:Scan', false],
])("AWS's message about %s is kept: %s", (action, isKept) => {
  expect(callError(awsError('Odd', 400, 'Why.'), { action, region: 'r' }).message === 'Why.').toBe(isKept);
});

test('a damaged file is named', () => {
  expect(String(new DamagedFileError('s3://b/k'))).toBe("DamagedFile: The enforcer's file s3://b/k is damaged.");
});

test.each([
  ['interrupted', 'interrupted'],
  ['execution-ended', 'execution was stopped'],
  ['stack-not-ready', 'deployment'],
  ['mode-changed', 'mode'],
  ['target-removed', 'removed'],
  ['limit-changed', 'limit'],
  ['created-again', 'created again'],
  ['version-changed', 'another version'],
] as const)('a run that stops with %s says why', (reason, words) => {
  expect(String(new StoppedError(reason))).toMatch(
    new RegExp(`^Stopped: The run ended early, because .*${words}.*\\.$`),
  );
});
