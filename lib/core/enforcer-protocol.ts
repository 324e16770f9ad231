// What the enforcer's state machines and its functions say to each other. None of it holds a record identifier.

export const METRIC_NAMESPACE = 'FeatureStoreTtl';

/** The first three have the dimension Enforcer. The others have Enforcer and Target. */
export type EnforcerMetric = 'Findings' | 'RunsFinished' | 'Created' | 'Backlog' | 'Deleted' | 'Repaired';

/** How many targets a run works on at a time. The control-plane APIs allow few calls a second. */
export const PARALLEL_TARGETS = 4;

/** A run stops itself after 6 days. Step Functions would stop it after 7. */
export const MAX_RUN_DAYS = 6;

/** When S3 expires a work file that no run has removed. It rounds up to the next midnight, which makes at most 8 days. */
export const WORK_FILE_DAYS = MAX_RUN_DAYS + 1;

/** A run whose execution has a name with this start scans every target in full. */
export const RECHECK_PREFIX = 'recheck-';

/**
 * How long there may be no finished run, before the alarm fires and `report` stops passing.
 *
 * A run takes time, so it is more than the interval. An alarm counts whole hours, and looks back at most 7 days.
 */
export function missedRunHours(intervalSeconds: number): number {
  const hours = Math.ceil(intervalSeconds / 3_600);
  return hours + Math.min(24, Math.max(2, Math.ceil(hours / 2)));
}

/** The prefix of the files that can hold identifiers. */
export const WORK_PREFIX = 'work/';

/** The prefix of what an enforcer remembers between runs. */
export const STATE_PREFIX = 'state/';

/** The object in which each deployment records the limits that it changed. */
export const DEPLOYED_LIMITS_KEY = 'deployments/limits.json';

/** The properties of the custom resource that does so. Deployed stacks hold them, so none is ever changed. */
export interface LimitsResourceProperties {
  readonly Bucket: string;
  /** The targets that may be deleted from, without their paths. JSON, since CloudFormation turns other values to text. */
  readonly Targets: string;
  /** The enforcer's name in its metrics. */
  readonly Enforcer: string;
}

/** One execution of the enforcer's main state machine. */
export interface Run {
  readonly stateMachineArn: string;
  readonly executionArn: string;
  /** ISO 8601. */
  readonly startedAt: string;
}

/** `since` is the start of the execution. It and `lists` are absent if an earlier version started the execution. */
export type EnforcerRequest =
  | { readonly action: 'start-run'; readonly run: Omit<Run, 'startedAt'>; readonly since?: string }
  | { readonly action: 'finish-run'; readonly run: Run; readonly lists?: RunPlan['lists'] }
  | { readonly action: 'read-requests' | 'close-requests'; readonly run: Run }
  | { readonly action: 'advance'; readonly run: Run; readonly target: string; readonly events: number }
  | { readonly action: 'work'; readonly run: Run; readonly target: string; readonly part: number }
  | { readonly action: 'abandon'; readonly run: Run; readonly target: string };

/** The answer to `start-run`. Lists run in parallel, and the targets of one list in order. */
export interface RunPlan {
  /** Whether the stack is being deployed, so that the execution should wait and ask again. */
  readonly mustWait: boolean;
  readonly run: Run;
  readonly lists: { readonly target: string; readonly functionArn: string }[][];
}

/** The answer to `advance`. */
export interface Round {
  readonly isDone: boolean;
  /** The parts to send a `work` request for. */
  readonly parts: number[];
  /** How many events the execution's history will have after this round, retries aside. */
  readonly events: number;
}
