import { setTimeout as sleep } from 'node:timers/promises';
import { faultOf, type Fault } from './batch-error';

const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 1_000;
const MAX_CALLS_WHEN_BUSY = 8;
const MAX_CALLS_WHEN_NOT_FOUND = 4;

/** Codes in a batch reply that mean the service was too busy for the record. */
const BUSY = /^(Unprocessed|InternalFailure|ServiceUnavailable|Throttl)/;

/** Whether the service, or the client when it read the reply, found the record itself invalid. */
export function isInvalid(fault: Fault): boolean {
  return /^(Validation|InvalidRecord)/.test(fault.code) && !isGroupNotFound(fault);
}

export function isDeniedCode(code: string): boolean {
  return /^Access(Denied|Forbidden)/.test(code);
}

/** How many calls in a row may end with this fault. The SDK has already retried a fault that has a cause. */
export function maxCallsFor(fault: Fault): number {
  if (isGroupNotFound(fault)) return MAX_CALLS_WHEN_NOT_FOUND;
  return fault.cause === undefined && BUSY.test(fault.code) ? MAX_CALLS_WHEN_BUSY : 1;
}

/** Exponential backoff with full jitter. */
export function backoffMs(failedCalls: number): number {
  return Math.random() * Math.min(FIRST_PAUSE_MS * 2 ** failedCalls, LONGEST_PAUSE_MS);
}

/** Makes one call, and repeats it briefly if the group is not found. */
export async function retryIfNotFound<Reply>(call: () => Promise<Reply>): Promise<Reply> {
  for (let calls = 1; ; calls++) {
    try {
      return await call();
    } catch (error) {
      if (calls >= maxCallsFor(faultOf(error))) throw error;
      await sleep(backoffMs(calls));
    }
  }
}

/**
 * The service sometimes says this of a group that exists (aws/sagemaker-python-sdk#2606).
 *
 * It arrives as a `ValidationError`, so only the message tells it from an invalid record.
 */
export function isGroupNotFound({ code, message }: Fault): boolean {
  if (code === 'ResourceNotFound') return true;
  return code.startsWith('Validation') && /Resource Not Found|can't find a FeatureGroup/i.test(message);
}
