import { findingsOf, notChecked, note, problem, ruleOf, type Finding } from '../core/finding';
import { holdFinding } from '../core/legal-hold';
import type { StoreKind } from '../core/report';
import { count, duration } from '../core/words';
import { DamagedFileError, failureOf, type ErrorKind, type Failure } from './errors';
import { HeldError, StoppedError, type StopReason } from './stop';

interface WaitingLimit {
  readonly limitSeconds: number;
  /** Whether it waits because of an earlier legal hold, or of tags that could not be read. */
  readonly wasHeld?: boolean;
}

interface Warning extends WaitingLimit {
  readonly at: string;
  readonly store: StoreKind;
  /** Absent if an earlier version counted it. */
  readonly backlog?: number;
  readonly unit?: string;
}

export const KEEP_HOLDING = 'If the data may go, do nothing. If it must stay, place a legal hold before that time.';
const NEXT_RUN = 'The next run starts again from the beginning, and nothing is lost.';

/** Why a limit waits, to follow the word "The". */
export function whyWaiting({ limitSeconds, wasHeld }: WaitingLimit): string {
  return `limit of ${duration(limitSeconds)} ${wasHeld ? 'starts again after a hold' : 'is new'}`;
}

export const FIXES: Readonly<Record<ErrorKind, string>> = {
  credentials: 'Check the credentials, and run it again.',
  denied: 'Allow that action. Check key policies, permissions boundaries and service control policies too.',
  throttled: 'Lower the rate, or raise the capacity.',
  unavailable: 'Run it again. In a VPC, check that the function can reach this service.',
  rejected: "Look up the error's name in the documentation of the service.",
  other: 'If it happens again, report it as a bug in cdk-feature-store-ttl.',
};

export const RUN_RULES = {
  'check-failed': notChecked<Failure>('A call to AWS failed.', ({ kind, error, message, action, fix }) => ({
    text:
      message && !action
        ? `The check did not finish. ${message}`
        : `The check did not finish, because ${action ?? 'it'} failed with ${error}${message ? `: ${message}` : '.'}`,
    fix: fix ?? FIXES[kind],
  })),
  'deletions-start': ruleOf('problem', 'note')<Warning>(
    'A limit is in its waiting period, because it is new or shorter, or a legal hold has ended. If it would delete nothing, this is a note.',
    ({ at, store, backlog, unit, ...waiting }) => ({
      text:
        `The ${whyWaiting(waiting)}. The first run after ${at} starts to delete older data, ` +
        "and that can't be undone. " +
        (backlog === undefined
          ? 'This run could not count that data.'
          : `At the last count it applied to ${count(backlog, String(unit))}.`) +
        (store === 'online' && !waiting.wasHeld
          ? ' The deployment made it the default TTL, so AWS expires new writes by it, with no wait.'
          : ''),
      fix: waiting.wasHeld
        ? KEEP_HOLDING
        : store === 'online'
          ? "If the limit is right, do nothing. If it is wrong, deploy the right TTL now. REPORT_ONLY doesn't change the TTL."
          : 'If the limit is right, do nothing. If it is wrong, deploy the right one, or REPORT_ONLY, before that time.',
    }),
  ),
  'wait-not-started': notChecked<WaitingLimit>(
    'No run has counted all that a new or shorter limit would delete.',
    (waiting) => ({
      text:
        `The ${whyWaiting(waiting)}, and the enforcer deletes nothing by it yet. ` +
        'Its waiting period starts when a run has counted all the data that it would delete.',
      fix: "Fix what the other findings say about this run's scan.",
    }),
  ),
  'notice-not-sent': problem<WaitingLimit>('SNS has not accepted the notice of a new or shorter limit.', (waiting) => ({
    text: `The ${whyWaiting(waiting)}. Its waiting period has not started, because SNS has not accepted the notice.`,
    fix: "Open the last execution in Step Functions to see the error. Check the topic's policy and key.",
  })),
  'runs-skipped': problem<{ count: number }>(
    'Deployments kept two or more runs in a row from their work.',
    (details) => ({
      text: `The stack was not ready during the last ${count(details.count, 'run')}, so old data may be staying past its limit.`,
      fix: "Finish the deployment, or move the enforcer's schedule to a time with no deployments.",
    }),
  ),
  'stack-busy': note<{ status: string }>(
    'The stack was still being deployed after the run had waited for it.',
    ({ status }) => ({
      text: `The stack was ${status}, so this run changed nothing.`,
    }),
  ),
  'stack-stuck': problem<{ status: string }>('The stack is in a failed state.', ({ status }) => ({
    text: `The stack is ${status}. The enforcer repairs and deletes nothing while it is.`,
    fix: 'Finish or roll back the deployment.',
  })),
  'target-busy': notChecked<{ runId: string }>('An earlier run was still at work.', ({ runId }) => ({
    text: `The run ${runId} was still working on this target, so this run skipped it.`,
    fix: 'If this happens often, raise the rate or run the enforcer less often.',
  })),
  'run-stopped': notChecked<{ reason: StopReason }>(
    'The execution was stopped, or the stack, mode, limit, target, version or an erasure request changed during it.',
    ({ reason }) => ({ text: new StoppedError(reason).message, fix: NEXT_RUN }),
  ),
  'offline-store-not-enforced': note(
    'The group also has an offline store, for which this enforcer has no limit. AWS never deletes that history.',
    'Set offlineStore.ttl on the group, or pass offlineTtl to addFeatureGroup().',
  ),
  'run-failed': notChecked(
    "The run ended early, because the target's execution failed.",
    `Open the execution in Step Functions to see the error. ${NEXT_RUN}`,
  ),
  'run-unfinished': notChecked(
    'The run had not ended when this report was written. Its figures say what it had changed until then.',
    `If its execution is no longer running, start a run. ${NEXT_RUN}`,
  ),
  'count-incomplete': notChecked(
    'The run may have changed more than this report says, because it ended before it could count its last changes.',
  ),
  'file-damaged': notChecked<{ uri: string }>('A file of the enforcer is damaged.', ({ uri }) => ({
    text: `The enforcer's file ${uri} is damaged or missing, and was not used.`,
    fix: 'Find out what wrote to it. If the next run reports it again, delete it. A limit may then have to wait again.',
  })),
  'run-too-long': notChecked(
    'The run ended early, because it reached the limit on its duration or on its number of steps.',
    'Raise the rate, or the capacity of the group or table.',
  ),
};

export const runFinding = findingsOf(RUN_RULES);

/** Why a run ended early. */
export function endedBy(error: unknown): Finding {
  if (error instanceof HeldError) return holdFinding(error.hold);
  if (error instanceof StoppedError) return runFinding('run-stopped', { reason: error.reason });
  if (error instanceof DamagedFileError) return runFinding('file-damaged', { uri: error.uri });
  return runFinding('check-failed', failureOf(error));
}
