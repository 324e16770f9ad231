import type { Context } from 'aws-lambda';
import type { EnforcerConfig } from '../../lib/core/enforcer-config';
import { METRIC_NAMESPACE, type EnforcerRequest } from '../../lib/core/enforcer-protocol';
import { HOUR_MS } from '../../lib/core/time';
import { fromTtlDuration } from '../../lib/core/ttl-duration';
import { failureOf } from '../../lib/engine/errors';
import { allWithRetries } from '../../lib/engine/retries';
import type { StepClock } from '../../lib/engine/step';
import { Deployment } from '../../lib/hosts/enforcer/deployment';
import { enforce } from '../../lib/hosts/enforcer/enforce';
import type { Services } from '../../lib/hosts/enforcer/run';
import { erasureFor } from '../../lib/operations/erase/work-for';
import { retentionFor } from '../../lib/operations/retention/work-for';
import type { WorkGroup } from '../../lib/stores/offline/athena';
import type { Clients } from './clients';
import { handleLimitsRequest, type LimitsRequest } from './limits-resource';

/** Left for the calls in progress, and for storing the state. */
const RESERVE_MS = 120_000;
/** A call can take 20 seconds, and the last one has to end before the invocation does. */
const LAST_CALL_MS = 25_000;

/** What the function runs in. */
export interface Surroundings {
  readonly clients: Clients;
  readonly clock: StepClock;
  readonly version: string;
  readonly log: (line: string) => void;
}

export type Handler = (
  request: EnforcerRequest | LimitsRequest,
  context: Pick<Context, 'getRemainingTimeInMillis'>,
) => Promise<unknown>;

export function createHandler({ clients, clock, version, log }: Surroundings): Handler {
  return async (request, context) => {
    const remainingMs = context.getRemainingTimeInMillis();
    if ('RequestType' in request) {
      if (request.RequestType === 'Create') {
        // An alarm that looks back over a day sees only the hours that have ended.
        log(embeddedMetrics(clock.now() - HOUR_MS, { Enforcer: request.ResourceProperties.Enforcer }, { Created: 1 }));
      }
      return handleLimitsRequest(request, remainingMs, clients.s3);
    }
    const endsAt = clock.now() + remainingMs;
    const deadline = endsAt - Math.min(RESERVE_MS, remainingMs / 2);
    const retrying = allWithRetries(clients, { clock, retryUntil: endsAt - LAST_CALL_MS });
    const workGroupOf = ({ workGroup: name }: EnforcerConfig): WorkGroup | undefined =>
      name === undefined ? undefined : { client: retrying.athena, name };
    const services: Services = {
      s3: retrying.s3,
      sns: retrying.sns,
      deployment: new Deployment(retrying.stepFunctions, retrying.cloudFormation),
      version,
      workFor: (target, config, journals) =>
        retentionFor(
          retrying,
          { ...target, ttl: fromTtlDuration(target.ttl) },
          { ...journals, workGroup: workGroupOf(config) },
        ),
      erasureFor: (spec, config, files) => erasureFor(retrying, spec, files, workGroupOf(config)),
      publish: (dimensions, values) => log(embeddedMetrics(clock.now(), dimensions, values)),
    };
    const answer = await enforce(request, services, { clock, deadline, endsAt }).catch((error: unknown) =>
      throwWithoutIdentifiers(request, error),
    );
    return answer ?? {};
  };
}

/** Lambda logs an error, and Step Functions keeps it for 90 days. */
function throwWithoutIdentifiers({ action }: EnforcerRequest, thrown: unknown): never {
  const { error, kind, message } = failureOf(thrown);
  const leftOut = `The step "${action}" failed (${kind}). The error's message is hidden, because it might contain a record identifier.`;
  throw Object.assign(new Error(message ?? leftOut), { name: error });
}

/** CloudWatch turns a log line in this format into metrics, so the function needs no permission or endpoint for them. */
function embeddedMetrics(Timestamp: number, dimensions: Record<string, string>, values: object): string {
  const Metrics = Object.keys(values).map((Name) => ({ Name, Unit: 'Count' }));
  const CloudWatchMetrics = [{ Namespace: METRIC_NAMESPACE, Dimensions: [Object.keys(dimensions)], Metrics }];
  return JSON.stringify({ _aws: { Timestamp, CloudWatchMetrics }, ...dimensions, ...values });
}
