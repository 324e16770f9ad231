import { isServerError, isThrottlingError, isTransientError } from '@smithy/core/retry';
import { isDeniedCode } from '../runtime/retries';

/** What an SDK client throws. */
export interface AwsError extends Error {
  readonly code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number };
}

/**
 * - `credentials`: there are none, or AWS rejects them.
 * - `denied`: a permission is missing.
 * - `throttled`, `unavailable`: the same call may succeed later. `unavailable` includes a call with no response.
 * - `rejected`: AWS understood the request and will not carry it out.
 * - `other`: not a failed call. This is a bug or a cancellation, and is never retried.
 */
export type ErrorKind = 'credentials' | 'denied' | 'throttled' | 'unavailable' | 'rejected' | 'other';

const CREDENTIALS =
  /^(CredentialsProviderError|TokenProviderError|ExpiredToken|UnrecognizedClient|InvalidClientTokenId|InvalidAccessKeyId|InvalidSignature|SignatureDoesNotMatch)/;
/** These have the status 400, and the SDK doesn't know that they pass. */
const KMS_THROTTLED = /^KMSThrottling/i;
const ALSO_TEMPORARY = ['OperationTimeoutException', 'ConcurrentModificationException'];
const NOT_A_FAILED_CALL = /^(Abort|Type|Range|Reference)Error$/;

export function classifyError(thrown: unknown): ErrorKind {
  if (thrown instanceof SafeError) return thrown.kind;
  // The helpers read only members that may be missing, so any object is safe to pass.
  const error = Object(thrown) as Parameters<typeof isTransientError>[0];
  const status = error.$metadata?.httpStatusCode;
  if (CREDENTIALS.test(error.name)) return 'credentials';
  if (isThrottlingError(error) || KMS_THROTTLED.test(error.name)) return 'throttled';
  if (isDeniedCode(error.name) || status === 403) return 'denied';
  // On a machine with a wrong clock, the SDK marks the `$metadata` of any error as worth a retry.
  const unmarked = { ...error, name: error.name, $metadata: { httpStatusCode: status } };
  if (isTransientError(unmarked) || isServerError(error) || ALSO_TEMPORARY.includes(error.name)) return 'unavailable';
  if (status !== undefined && status >= 300) return 'rejected';
  // The SDK adds `$metadata` to whatever fails while it sends a request, such as TLS or a proxy.
  return '$metadata' in error && !NOT_A_FAILED_CALL.test(error.name) ? 'unavailable' : 'other';
}

/** Whether the same call may succeed later with no change by the user. */
export function isTemporary(error: unknown): boolean {
  return ['throttled', 'unavailable'].includes(classifyError(error));
}

/** For `catch`: an error with one of these names or kinds gives undefined, and any other is thrown again. */
export function ignoring(...expected: readonly string[]): (error: Error) => undefined {
  return (error) => {
    if (!expected.includes(error.name) && !expected.includes(classifyError(error))) throw error;
  };
}

/** The call to AWS during which an error arose. */
export interface FailedCall {
  /** As IAM names it, such as `sagemaker:ListRecords`. */
  readonly action: string;
  readonly region: string;
  /** The HTTP status. Absent if there was no response. */
  readonly status?: number;
}

/** The one kind of error whose message holds no identifier, and so may go into a report or a log. */
export class SafeError extends Error {
  public readonly kind: ErrorKind;
  public readonly fix?: string;
  public readonly call?: FailedCall;

  public constructor(
    public override readonly name: string,
    message: string,
    { kind = 'other', fix, call, cause }: Partial<Pick<SafeError, 'kind' | 'fix' | 'call' | 'cause'>> = {},
  ) {
    super(message, { cause });
    [this.kind, this.fix, this.call] = [kind, fix, call];
  }
}

export class DamagedFileError extends SafeError {
  public constructor(public readonly uri: string) {
    super('DamagedFile', `The enforcer's file ${uri} is damaged.`);
  }
}

/** What a report says about an error. */
export interface Failure extends Pick<SafeError, 'kind' | 'fix'> {
  readonly error: string;
  readonly message?: string;
  readonly action?: string;
}

const MAX_MESSAGE_LENGTH = 1_000;

/**
 * The calls that are about settings or about our own files, and name no record, item or row. AWS can quote a request
 * in any encoding, so the message of every other call is left out.
 */
const NAMES_NO_DATA =
  /^(cloudformation|states|sts|glue|sns):|:(Describe|GetBucket|List(Tables|Tags|Bucket$)|(Get|Put)Object$|StartQuery|\w+(Feature|Work)Groups?$)/;

/** The error of a call, in a form that is safe to show. Its `cause` is not. */
export function callError(cause: AwsError, call: Omit<FailedCall, 'status'>, kind = classifyError(cause)): SafeError {
  const status = cause.$metadata?.httpStatusCode;
  // With no response, the message is from this machine, and is about the network or the credentials.
  const isSafe = kind !== 'other' && (NAMES_NO_DATA.test(call.action) || status === undefined);
  const hint = kind === 'denied' ? ' The policy of a KMS key can also deny this call.' : '';
  const message = isSafe
    ? cause.message || String(cause.code)
    : `Its message is left out, because it might contain an identifier.${hint}`;
  return new SafeError(cause.name, message, { kind, call: { ...call, status }, cause });
}

export function failureOf(thrown: unknown): Failure {
  if (!(thrown instanceof SafeError)) return { kind: 'other', error: (Object(thrown) as Error).name ?? 'Error' };
  const { kind, name, message, fix, call } = thrown;
  return { kind, error: name, message: message.slice(0, MAX_MESSAGE_LENGTH), action: call?.action, fix };
}
