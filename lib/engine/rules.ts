import type { FindingMessages, FindingOf } from '../core/finding';
import type { StoreKind } from '../core/report';
import { duration } from '../core/words';
import { DamagedFileError, failureOf, type ErrorKind, type Failure } from './errors';
import { StoppedError, type StopReason } from './stop';

/** The rules that are about a run, whatever its kind of store. */
export interface RunRules {
  'check-failed': Failure;
  'deletions-start': {
    readonly limitSeconds: number;
    readonly at: string;
    readonly store: StoreKind;
    /** Absent if this run could not count all the data. */
    readonly backlog?: number;
    readonly unit?: string;
  };
  'wait-not-started': { readonly limitSeconds: number };
  'stack-busy': { readonly status: string };
  'stack-stuck': { readonly status: string };
  'target-busy': { readonly runId: string };
  'run-stopped': { readonly reason: StopReason };
  'offline-store-not-enforced': Record<string, never>;
  'run-failed': Record<string, never>;
  'run-unfinished': Record<string, never>;
  'count-incomplete': Record<string, never>;
  'file-damaged': { readonly uri: string };
  'run-too-long': Record<string, never>;
}

export type RunFinding = FindingOf<RunRules>;

const NEXT_RUN = 'The next run starts again from the beginning, and nothing is lost.';

const FIXES: Readonly<Record<ErrorKind, string>> = {
  credentials: 'Check the credentials, and run it again.',
  denied: 'Allow that action. Check key policies, permissions boundaries and service control policies too.',
  throttled: 'Lower the rate, or raise the capacity.',
  unavailable: 'Run it again. In a VPC, check that the function can reach this service.',
  rejected: "Look up the error's name in the documentation of the service.",
  other: 'If it happens again, report it as a bug in cdk-feature-store-ttl.',
};

export const RUN_MESSAGES: FindingMessages<RunRules> = {
  'check-failed': ({ kind, error, message, action, fix }) => ({
    text:
      message && !action
        ? `The check did not finish. ${message}`
        : `The check did not finish, because ${action ?? 'it'} failed with ${error}${message ? `: ${message}` : '.'}`,
    fix: fix ?? FIXES[kind],
  }),
  'deletions-start': ({ limitSeconds, at, store, backlog, unit }) => ({
    text:
      `The limit of ${duration(limitSeconds)} is new. The first run after ${at} starts to delete older data, ` +
      "and that can't be undone. " +
      (backlog === undefined
        ? 'This run could not count that data.'
        : `Today it would apply to ${backlog.toLocaleString('en-US')} ${unit}${backlog === 1 ? '' : 's'}.`) +
      (store === 'online'
        ? ' The deployment made it the default TTL, so AWS expires new writes by it, with no wait.'
        : ''),
    fix:
      store === 'online'
        ? "If the limit is right, do nothing. If it is wrong, deploy the right TTL now. REPORT_ONLY doesn't change the TTL."
        : 'If the limit is right, do nothing. If it is wrong, deploy the right one, or REPORT_ONLY, before that time.',
  }),
  'wait-not-started': ({ limitSeconds }) => ({
    text:
      `The limit of ${duration(limitSeconds)} is new, and the enforcer deletes nothing by it yet. ` +
      'Its waiting period starts when a run has counted all the data that it would delete.',
    fix: "Fix what the other findings say about this run's scan.",
  }),
  'stack-busy': ({ status }) => ({ text: `The stack was ${status}, so this run changed nothing.` }),
  'stack-stuck': ({ status }) => ({
    text: `The stack is ${status}. The enforcer repairs and deletes nothing while it is.`,
    fix: 'Finish or roll back the deployment.',
  }),
  'target-busy': ({ runId }) => ({
    text: `The run ${runId} was still working on this target, so this run skipped it.`,
    fix: 'If this happens often, raise the rate or run the enforcer less often.',
  }),
  'run-stopped': ({ reason }) => ({ text: new StoppedError(reason).message, fix: NEXT_RUN }),
  'offline-store-not-enforced': () => ({
    text: 'The group also has an offline store, for which this enforcer has no limit. AWS never deletes that history.',
    fix: 'Set offlineStore.ttl on the group, or pass offlineTtl to addFeatureGroup().',
  }),
  'run-failed': () => ({
    text: "The run ended early, because the target's execution failed.",
    fix: `Open the execution in Step Functions to see the error. ${NEXT_RUN}`,
  }),
  'run-unfinished': () => ({
    text: 'The run had not ended when this report was written. Its figures say what it had changed until then.',
    fix: `If its execution is no longer running, start a run. ${NEXT_RUN}`,
  }),
  'count-incomplete': () => ({
    text: 'The run may have changed more than this report says, because it ended before it could count its last changes.',
  }),
  'file-damaged': ({ uri }) => ({
    text: `The enforcer's file ${uri} is damaged, and was not used.`,
    fix: 'Find out what wrote to it. If the next run reports it again, delete it. A limit may then have to wait again.',
  }),
  'run-too-long': () => ({
    text: 'The run ended early, because it reached the limit on its duration or on its number of steps.',
    fix: 'Raise the rate, or the capacity of the group or table.',
  }),
};

export const COUNT_INCOMPLETE: RunFinding = { rule: 'count-incomplete', level: 'not-checked', details: {} };

export function stoppedBecause(reason: StopReason): RunFinding {
  return { rule: 'run-stopped', level: 'not-checked', details: { reason } };
}

/** Why a run ended early. */
export function endedBy(error: unknown): RunFinding {
  if (error instanceof StoppedError) return stoppedBecause(error.reason);
  if (error instanceof DamagedFileError)
    return { rule: 'file-damaged', level: 'not-checked', details: { uri: error.uri } };
  return { rule: 'check-failed', level: 'not-checked', details: failureOf(error) };
}
