import type { ItemSelection } from './item-selection';
import type { EnforcerRun, StoreKind } from './report';
import type { ReceivedTtlDuration } from './ttl-duration';

/** The Pass state whose `Result` is the configuration. `DescribeStateMachine` then always gives the deployed one. */
export const CONFIG_STATE = 'Read the deployed targets';

export const REPORTS_PREFIX = 'reports/';

/** One store that an enforcer looks after. */
export interface EnforcerTarget {
  readonly store: StoreKind;
  /** The name of the group or the table. */
  readonly name: string;
  /** The path of its construct. */
  readonly path: string;
  /** The declared limit. */
  readonly ttl: ReceivedTtlDuration;
  /** For a table: the attribute from which an item's age counts. Without it, the limit counts from now. */
  readonly fromAttribute?: string;
  /** For a table: whether an expiry in milliseconds or as text may be rewritten. */
  readonly convert?: boolean;
  /** For a table: the items that expire. Without it, every item is judged and none is written. */
  readonly items?: ItemSelection;
  /** For a table: whether it may be written although a repair can undo a write in a replica. */
  readonly allowGlobalTable?: boolean;
  /** The shortest promise of the `TtlPolicy`s that cover it. */
  readonly promiseSeconds?: number;
  /** The reason that was given to `TtlPolicy.exempt()`. It then has no promise. */
  readonly exemption?: string;
}

/** One store from which an enforcer erases people. */
export interface ErasureTarget extends Pick<EnforcerTarget, 'store' | 'name' | 'path'> {
  /** For each kind of identifier, the feature or the attribute that holds it. */
  readonly subjects: Readonly<Record<string, string>>;
}

/**
 * What a `TtlEnforcer` deploys for its functions, `plan` and `report` to read.
 *
 * Later versions read it from deployed stacks, so a member is never renamed or reshaped, and new ones are optional.
 */
export interface EnforcerConfig {
  readonly formatVersion: 1;
  readonly mode: EnforcerRun['mode'];
  readonly stackId: string;
  /** The longest time between two scheduled runs. */
  readonly intervalSeconds: number;
  readonly waitingPeriodSeconds: number;
  readonly fullScanIntervalSeconds: number;
  /** Records, or capacity units, a second for each target. */
  readonly rate: number;
  /** Whether the online stores ignore `rate`, and share a tenth of the account's quotas. */
  readonly sharesQuotas?: boolean;
  readonly workers: number;
  readonly workBucket: string;
  readonly reportBucket: string;
  /** The Athena workgroup, if there is an offline store among the targets. */
  readonly workGroup?: string;
  /** The ARNs of the SNS topics that get messages. Absent if there is none. */
  readonly topics?: readonly string[];
  /** The function that works on each kind of store. */
  readonly functions: Readonly<Partial<Record<StoreKind, string>>>;
  readonly targets: readonly EnforcerTarget[];
  /** Absent if no target has subjects. */
  readonly erasure?: {
    readonly functionArn: string;
    readonly deadlineSeconds: number;
    readonly targets: readonly ErasureTarget[];
  };
}

/** Names a target in S3 keys, in execution inputs and in metrics. */
export function targetKey({ store, name }: Pick<EnforcerTarget, 'store' | 'name'>): string {
  return `${store}/${name}`;
}

/** Erasing from a store has a lock and a history of its own. */
export const ERASE_PREFIX = 'erase/';

export function erasureKey(target: ErasureTarget): string {
  return ERASE_PREFIX + targetKey(target);
}

export function stackNameOf({ stackId }: EnforcerConfig): string {
  return stackId.split('/')[1] ?? stackId;
}

/** Where an enforcer's reports are in its report bucket. Below this, each is at `DATE/RUN/STORE/NAME.json`. */
export function reportPrefix(enforcerName: string): string {
  return `${REPORTS_PREFIX}${enforcerName}/`;
}

/** The configuration in a state machine's parsed definition. Undefined if it is not an enforcer's. */
export function configIn(definition: unknown): EnforcerConfig | undefined {
  const { States } = Object(definition) as { States?: Record<string, { Result?: EnforcerConfig } | undefined> };
  return States?.[CONFIG_STATE]?.Result;
}
