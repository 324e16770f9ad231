import type { FindingMessages, FindingOf } from '../../core/finding';
import type { StoreKind } from '../../core/report';
import { ttlOfSeconds } from '../../core/ttl';
import type { ErrorKind } from '../aws-errors';
import type { Failure } from './failure';

/** Why a run may no longer work on a target. */
export type StopReason =
  | 'execution-ended'
  | 'stack-not-ready'
  | 'mode-changed'
  | 'target-removed'
  | 'limit-changed'
  | 'created-again'
  | 'version-changed';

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
  'run-too-long': Record<string, never>;
}

export type RunFinding = FindingOf<RunRules>;

const NEXT_RUN = 'The next run starts again from the beginning, and nothing is lost.';

const STOP_REASONS: Readonly<Record<StopReason, string>> = {
  'execution-ended': 'its execution was stopped, failed or timed out',
  'stack-not-ready': 'a deployment of its stack began',
  'mode-changed': "the enforcer's mode changed",
  'target-removed': 'the target was removed from the enforcer',
  'limit-changed': 'the declared limit changed',
  'created-again': "the group or table was deleted or created again, or the table's TTL setting was changed",
  'version-changed': 'another version of cdk-feature-store-ttl was deployed',
};

const FIXES: Readonly<Record<ErrorKind, string>> = {
  credentials: 'Check the credentials, and run it again.',
  denied: 'Allow that action. Check key policies, permissions boundaries and service control policies too.',
  throttled: 'Lower the rate, or raise the capacity.',
  unavailable: 'Run it again. In a VPC, check that the function can reach this service.',
  rejected: "Look up the error's name in the documentation of the service.",
  other: 'If it happens again, report it as a bug in cdk-feature-store-ttl.',
};

export const RUN_MESSAGES: FindingMessages<RunRules> = {
  'check-failed': ({ kind, error, message }) => ({
    text: `The check did not finish, because a call failed with ${error}${message ? `: ${message}` : '.'}`,
    fix: FIXES[kind],
  }),
  'deletions-start': ({ limitSeconds, at, store, backlog, unit }) => ({
    text:
      `The limit of ${ttlOfSeconds(limitSeconds).toString()} is new. The first run after ${at} starts to delete older data, ` +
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
      `The limit of ${ttlOfSeconds(limitSeconds).toString()} is new, and the enforcer deletes nothing by it yet. ` +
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
  'run-stopped': ({ reason }) => ({ text: `The run ended early, because ${STOP_REASONS[reason]}.`, fix: NEXT_RUN }),
  'offline-store-not-enforced': () => ({
    text: 'The group also has an offline store, for which this enforcer has no limit. AWS never deletes that history.',
    fix: 'Set offlineStore.ttl on the group, or pass offlineTtl to addFeatureGroup().',
  }),
  'run-failed': () => ({
    text: "The run ended early, because the target's execution failed.",
    fix: `Open the execution in Step Functions to see the error. ${NEXT_RUN}`,
  }),
  'run-too-long': () => ({
    text: 'The run ended early, because it reached the limit on its duration or on its number of steps.',
    fix: 'Raise the rate, or the capacity of the group or table.',
  }),
};

export function stoppedBecause(reason: StopReason): RunFinding {
  return { rule: 'run-stopped', level: 'not-checked', details: { reason } };
}

export function failedWith(details: Failure): RunFinding {
  return { rule: 'check-failed', level: 'not-checked', details };
}
