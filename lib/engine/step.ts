import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Allowance } from './allowance';
import type { RetryPolicy } from './retries';

/** The only source of time for an operation, so that tests can run days in milliseconds. */
export interface StepClock {
  /** Epoch milliseconds. */
  now(): number;
  /** Resolves after `ms`, or as soon as `signal` is aborted. It never rejects. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

/** What every step gets beside its state and its clients. */
export interface StepContext extends RetryPolicy {
  /** The time at which the step starts no more work, as at `signal`. It then waits for the calls in progress, and returns. */
  readonly deadline: number;
  /** Absent if there is no maximum. */
  readonly allowance?: Allowance;
  /** The fraction of each of the account's quotas that the whole phase may use. It replaces the job's rate. */
  readonly quotaShare?: number;
  /**
   * Throws unless the step may still make changes, and makes no call while the last check is recent. Call it before
   * each change, because slow answers can make a step outlast the check for a hold or a new store with which it began.
   */
  readonly checkAgain?: () => Promise<void>;
}

export const SYSTEM_CLOCK: StepClock = {
  now: () => Date.now(),
  sleep: (ms, signal) => sleep(ms, undefined, { signal }).catch(() => undefined),
};

export function mustStop({ clock, deadline, signal }: StepContext): boolean {
  return signal?.aborted === true || clock.now() >= deadline;
}

/** Aborted when one of these is. It takes any number of listeners, because each call that waits for a retry adds one. */
export function anySignal(...signals: readonly (AbortSignal | undefined)[]): AbortSignal {
  const signal = AbortSignal.any(signals.filter((one) => one !== undefined));
  setMaxListeners(0, signal);
  return signal;
}
