import { isTransientError } from '@smithy/core/retry';
import { faultOf } from '../runtime/batch-error';
import { isGroupNotFound } from '../runtime/retries';
import { callError, isTemporary, SafeError, type AwsError } from './errors';
import type { StepClock } from './step';

// The only layer that tries a call again. Each client that it wraps has the SDK's own retries turned off.

export interface RetryPolicy {
  readonly clock: StepClock;
  /** Once it is aborted, no call is tried again. */
  readonly signal?: AbortSignal;
  /** Once it is aborted, a call in progress is no longer waited for. */
  readonly abandon?: AbortSignal;
  /** The time after which no call is tried again. */
  readonly retryUntil?: number;
  readonly maxAttempts?: number;
  /** Called for each attempt that got no clear answer, and so may have taken effect. */
  readonly onUnanswered?: (command: object) => void;
  /** Runs after the pause that follows an attempt. It throws to stop the call. */
  readonly beforeRetry?: (attempts: number, error?: SafeError) => Promise<void>;
}

export interface SdkClient {
  readonly config: { readonly serviceId: string; readonly systemClockOffset?: number; region(): Promise<string> };
  send(command: never, options?: never): unknown;
}

/** About 135 seconds of pauses. */
const MAX_ATTEMPTS = 50;
/** An endpoint that has never answered is more likely a wrong setting than an outage. */
const MAX_ATTEMPTS_WITH_NO_ANSWER = 8;
const FIRST_PAUSE_MS = 100;
/** Short, so that a call that was throttled a few times still gets its turn among newer ones. */
const LONGEST_PAUSE_MS = 3_000;

const RECORDS_SERVICE = 'SageMaker FeatureStore Runtime';
/** The services and operations that IAM calls by another name than the SDK does. */
const IAM_PREFIXES: Readonly<Record<string, string>> = { [RECORDS_SERVICE]: 'sagemaker', SFN: 'states' };
const IAM_ACTIONS: Readonly<Record<string, string>> = {
  's3:DeleteObjects': 's3:DeleteObject',
  's3:HeadObject': 's3:GetObject',
  's3:ListObjectsV2': 's3:ListBucket',
  's3:ListObjectVersions': 's3:ListBucketVersions',
};

/** AWS's reply to these has at least one member. The SDK reads a proxy's empty or HTML reply as "nothing found". */
const NEVER_EMPTY = /^(Scan|BatchGetRecord|Describe|List(?!Tags|Exports))/;
const EMPTY_REPLY = { name: 'EmptyReply', message: 'It is not from AWS. Check the proxy and endpoint.', $metadata: {} };

const ORIGIN = Symbol('origin');
const CALLS = Symbol('calls');
const answered = new WeakSet<SdkClient>();

/** A `retryStrategy` that marks errors as the SDK's own does, but spends no time preparing each call for a retry. */
export const SEND_ONCE = {
  retry: <Input, Output>(send: (input: Input) => Promise<Output>, input: Input): Promise<Output> =>
    send(input).catch((error: Error & AwsError) => {
      throw Object.assign(error, { $metadata: error.$metadata ?? {} });
    }),
};

/** The attempts at one call. A caller uses it directly only for failures that come inside a successful reply. */
export class Retries {
  public attempts = 1;

  public constructor(private readonly policy: RetryPolicy) {}

  /** Pauses after a failed attempt. False if there must be no other. */
  public async mayTryAgain(error?: SafeError): Promise<boolean> {
    const { clock, signal, retryUntil = Infinity, maxAttempts = MAX_ATTEMPTS, beforeRetry } = this.policy;
    if (this.attempts >= maxAttempts) return false;
    const pauseMs = Math.min(FIRST_PAUSE_MS * 2 ** (this.attempts - 1), LONGEST_PAUSE_MS) * (0.5 + Math.random());
    await clock.sleep(Math.round(pauseMs), signal);
    if (signal?.aborted || clock.now() >= retryUntil) return false;
    await beforeRetry?.(this.attempts, error);
    this.attempts++;
    return true;
  }
}

/**
 * A client whose calls wait out throttling and outages, and fail only with a `SafeError`.
 *
 * For a client that this function returned, `changes` alter its policy, so retries never nest.
 */
export function withRetries<Client extends SdkClient>(client: Client, changes: RetryPolicy): Client {
  const earlier = (client as { [ORIGIN]?: { plain: SdkClient; policy: RetryPolicy } })[ORIGIN];
  const [plain, policy] = [earlier?.plain ?? client, { ...earlier?.policy, ...changes }];
  // The SDK's paginators accept only an instance of the client's class.
  return Object.assign(Object.create(plain) as Client, {
    [ORIGIN]: { plain, policy },
    send: (command: never, options?: never) => send(plain, command, options, policy),
  });
}

export function allWithRetries<Clients extends { readonly [Name in keyof Clients]: SdkClient }>(
  clients: Clients,
  policy: RetryPolicy,
): Clients {
  const entries = Object.entries<SdkClient>(clients).map(([name, client]) => [name, withRetries(client, policy)]);
  return Object.fromEntries(entries) as Clients;
}

async function send(client: SdkClient, command: never, options: undefined, policy: RetryPolicy): Promise<unknown> {
  for (const retries = new Retries(policy); ;) {
    try {
      const output = await unlessAbandoned(() => client.send(command, options) as Promise<unknown>, policy.abandon);
      const isEmpty = Object.keys(output ?? {}).every((member) => member === '$metadata');
      if (isEmpty && NEVER_EMPTY.test(operationOf(command))) throw Object.assign(new Error(), EMPTY_REPLY);
      answered.add(client);
      return output;
    } catch (cause) {
      const error = await errorOf(cause as AwsError, client, command);
      if (error.call?.status !== undefined) answered.add(client);
      if (error.kind === 'unavailable') policy.onUnanswered?.(command);
      // The SDK has corrected its clock, or will load new credentials.
      const isCorrected = retries.attempts === 1 && isTransientError(cause as Parameters<typeof isTransientError>[0]);
      const isReachable = answered.has(client) || retries.attempts < MAX_ATTEMPTS_WITH_NO_ANSWER;
      if (!((isTemporary(error) || isCorrected) && isReachable && (await retries.mayTryAgain(error)))) throw error;
    }
  }
}

function unlessAbandoned(call: () => Promise<unknown>, abandon: AbortSignal | undefined): Promise<unknown> {
  if (!abandon) return call();
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new SafeError('Abandoned', 'A call got no response.', { kind: 'unavailable' }));
    if (abandon.aborted) return giveUp();
    const calls = callsUnder(abandon);
    calls.push(giveUp);
    void call()
      .then(resolve, reject)
      .finally(() => calls.splice(calls.indexOf(giveUp), 1));
  });
}

/** The calls share one listener, because one for each is slow. So is a Set, which keeps finished calls in memory. */
function callsUnder(abandon: AbortSignal & { [CALLS]?: (() => void)[] }): (() => void)[] {
  if (!abandon[CALLS]) abandon.addEventListener('abort', () => abandon[CALLS]?.forEach((giveUp) => giveUp()));
  return (abandon[CALLS] ??= []);
}

/** The name of the operation is in the command's schema. The name of its class is lost in a minified bundle. */
const operationOf = ({ schema }: { schema: unknown[] }): string => String(schema[2]);

async function errorOf(cause: AwsError, { config }: SdkClient, command: never): Promise<SafeError> {
  if (cause instanceof SafeError) return cause;
  const action = `${IAM_PREFIXES[config.serviceId] ?? config.serviceId.toLowerCase()}:${operationOf(command)}`;
  const isFlaky =
    config.serviceId === RECORDS_SERVICE && cause.name !== 'ResourceNotFound' && isGroupNotFound(faultOf(cause));
  const call = { action: IAM_ACTIONS[action] ?? action, region: await config.region() };
  return callError(cause, call, isFlaky ? 'unavailable' : undefined);
}
