import { classifyError, isTemporary, type ErrorKind } from '../../lib/engine/errors';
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
  [awsError('InternalFailure', 500), 'unavailable'],
  [awsError('Unknown', 507), 'unavailable'],
  [new DOMException('Too slow.', 'TimeoutError'), 'unavailable'],
  [Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' }), 'unavailable'],
  [whileSending(new Error('self-signed certificate')), 'unavailable'],
  [awsError('ValidationException'), 'rejected'],
  [Object.assign(awsError('Odd'), { $metadata: { httpStatusCode: 400, clockSkewCorrected: true } }), 'rejected'],
  [awsError('ResourceLimitExceeded'), 'rejected'],
  [awsError('PermanentRedirect', 301), 'rejected'],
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
