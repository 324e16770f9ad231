// What the enforcer's state machines and its functions say to each other. None of it holds a record identifier.

export const METRIC_NAMESPACE = 'FeatureStoreTtl';

/** `Findings` and `RunsFinished` have the dimension Enforcer. The others have Enforcer and Target. */
export type EnforcerMetric = 'Findings' | 'RunsFinished' | 'Backlog' | 'Deleted' | 'Repaired';

/** How many targets a run works on at a time. The control-plane APIs allow few calls a second. */
export const PARALLEL_TARGETS = 4;

/** A run stops itself after 6 days. Step Functions would stop it after 7. */
export const MAX_RUN_DAYS = 6;

/** When S3 expires the work files that a stopped run has left. */
export const WORK_FILE_DAYS = MAX_RUN_DAYS + 2;

/** The prefix of the files that can hold identifiers. */
export const WORK_PREFIX = 'work/';

/** The prefix of what an enforcer remembers between runs. */
export const STATE_PREFIX = 'state/';

/** The object in which each deployment records the limits that it changed. */
export const DEPLOYED_LIMITS_KEY = 'deployments/limits.json';

/** The properties of the custom resource that does so. Deployed stacks hold them, so they never change. */
export interface LimitsResourceProperties {
  readonly Bucket: string;
  /** The targets that may be deleted from, without their paths. JSON, since CloudFormation turns other values to text. */
  readonly Targets: string;
}

/** One execution of the enforcer's main state machine. */
export interface Run {
  readonly stateMachineArn: string;
  readonly executionArn: string;
  /** ISO 8601. */
  readonly startedAt: string;
}

export type EnforcerRequest =
  | { readonly action: 'start-run'; readonly run: Omit<Run, 'startedAt'> }
  | { readonly action: 'finish-run'; readonly run: Run }
  | { readonly action: 'advance'; readonly run: Run; readonly target: string; readonly events: number }
  | { readonly action: 'work'; readonly run: Run; readonly target: string; readonly part: number }
  | { readonly action: 'abandon'; readonly run: Run; readonly target: string };

/** The answer to `start-run`. Lists run in parallel, and the targets of one list in order. */
export interface RunPlan {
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
