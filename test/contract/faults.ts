import type { EnforcerAccount } from '../enforcer/account';
import type { AwsCall } from '../support/account';
import { MINUTE, quotingError, quotingMessage } from './data';
import type { Host } from './hosts';
import type { HostName } from './setup';
import type { Store } from './stores';

/** What a fault can act on. */
export interface Surroundings {
  readonly account: EnforcerAccount;
  readonly store: Store;
  readonly host: Host;
}

export interface Fault {
  readonly name: string;
  /** Whether the run has to finish its work all the same, has to end without a pass, or may do either. */
  readonly outcome: 'finishes' | 'no pass' | 'finishes if it is retried';
  /** By default it applies to all. */
  readonly hosts?: HostName[];
  readonly onlyChanges?: boolean;
  /** Whether an Athena statement that is running at that moment would outlast the run. */
  readonly slowsStatement?: boolean;
  /** Acts on the call at which the fault begins. */
  strike?(call: AwsCall, surroundings: Surroundings): unknown;
  /** Acts on each later call that reads or changes the data. */
  later?(call: AwsCall, sinceMs: number, surroundings: Surroundings): unknown;
}

const THROTTLING: Record<string, [name: string, status: number]> = {
  s3: ['SlowDown', 503],
  dynamoDb: ['ProvisionedThroughputExceededException', 400],
  athena: ['TooManyRequestsException', 400],
  records: ['ThrottlingException', 400],
};

export const denial = ({ service, input }: AwsCall) =>
  quotingError(service === 's3' ? 'AccessDenied' : 'AccessDeniedException', 403, input);
export const outage = ({ input }: AwsCall) => quotingError('ServiceUnavailable', 503, input);
const throttling = ({ service, input }: AwsCall) => quotingError(...THROTTLING[service], input);

function failing(name: string, errorOf: (call: AwsCall) => Error, forMs = Infinity): Fault {
  const lasts = forMs === Infinity;
  const later = (call: AwsCall, sinceMs: number) => sinceMs < forMs && Promise.reject(errorOf(call));
  return { name, outcome: lasts ? 'no pass' : 'finishes', slowsStatement: lasts, later };
}

function killing(name: string, afterCall: boolean): Fault {
  const strike = (call: AwsCall, { host }: Surroundings) => host.kill!(call, afterCall);
  return { name, outcome: 'finishes if it is retried', hosts: ['command', 'enforcer'], strike };
}

export const IGNORED: Fault = {
  name: 'changes are accepted and do nothing',
  outcome: 'no pass',
  onlyChanges: true,
  later: (call, _, { store }) => store.effectOf(call) === 'change' && store.ignore(call),
};

const RECREATION_MS = MINUTE + 5_000;

/** The first store carries out the call, and the answer arrives just after the second store is there. */
function answerLate(call: AwsCall, sinceMs: number, { account }: Surroundings): void {
  if (sinceMs >= RECREATION_MS) return;
  call.answerWith((carryOut) => carryOut().finally(() => account.clock.sleep(RECREATION_MS - sinceMs + 1)));
}

/** That takes over a minute. No call fails meanwhile, so only a look at the store's identity can tell. */
export const CREATED_AGAIN: Fault = {
  name: 'the store is deleted and created again',
  outcome: 'no pass',
  strike: (call, surroundings) => {
    void surroundings.account.clock.sleep(RECREATION_MS).then(() => surroundings.store.createAgain());
    answerLate(call, 0, surroundings);
  },
  later: answerLate,
};

/** The faults that begin at one call. */
export const FAULTS: Fault[] = [
  failing('access is lost', denial),
  failing('an outage of 70 seconds', outage, 70_000),
  failing('an outage that never ends', outage),
  failing('throttling for 30 seconds', throttling, 30_000),
  failing('throttling that never ends', throttling),
  { name: 'answers outlast a step', outcome: 'finishes', later: (_, __, { account }) => account.clock.sleep(45_000) },
  IGNORED,
  CREATED_AGAIN,
  { name: 'a stop', outcome: 'no pass', slowsStatement: true, strike: (_, { host }) => host.stop() },
  killing('a kill before a call', false),
  killing('a kill after a call', true),
  {
    name: 'an answer is lost',
    outcome: 'finishes',
    strike: (call) =>
      call.answerWith(async (carryOut) => {
        await carryOut();
        throw Object.assign(new Error(quotingMessage(call.input)), { name: 'TimeoutError', $metadata: {} });
      }),
  },
];
