import type { FeatureDefinition } from '../../core/feature-definition';
import type { RetypedFeature, SchemaDiff } from '../../core/schema-diff';

/** A change that CloudFormation can't declare, and that nothing can undo. One update makes one of them. */
export type Extension =
  { readonly kind: 'collections'; readonly features: readonly FeatureDefinition[] } | { readonly kind: 'upgrade' };

/** An update with no `extension` sets the TTL. */
interface OfUpdate {
  readonly extension?: Extension;
}

/** Why the live group is not yet, or can't become, what is declared. Each caller puts it into its own words. */
export type ReconcileProblem =
  | { readonly kind: 'no-group' }
  | { readonly kind: 'no-online-store' }
  | { readonly kind: 'unusable'; readonly status?: string; readonly reason?: string }
  | { readonly kind: 'creating' | 'updating' }
  | { readonly kind: 'retyped-features'; readonly features: readonly RetypedFeature[] }
  /** SageMaker accepted collections, and then showed them with other types. */
  | { readonly kind: 'collections-changed'; readonly features: readonly RetypedFeature[] }
  | { readonly kind: 'missing-features'; readonly features: SchemaDiff['added'] }
  /** SageMaker returned an error for the update. */
  | (OfUpdate & { readonly kind: 'update-rejected'; readonly reason: string })
  /** SageMaker accepted the update, and then reported that it failed. */
  | (OfUpdate & { readonly kind: 'update-failed'; readonly reason: string })
  /** SageMaker accepted the update, but does not show it yet. `reason` belongs to an earlier update that failed. */
  | (OfUpdate & { readonly kind: 'update-not-applied'; readonly reason?: string });

/** An update that SageMaker accepted. */
export interface SentUpdate extends OfUpdate {
  /** The live TTL when it was sent. Null for no TTL. */
  readonly secondsBefore: number | null;
  /** The reason of a `Failed` status that an earlier update left, until the status changes. */
  readonly earlierFailure?: string;
}

/** A summary of the last description, for reports. */
export interface LastSeen {
  readonly arn: string;
  /** As text, such as `30 days` or `none`. */
  readonly ttl: string;
  readonly status?: string;
  readonly lastUpdateStatus?: string;
}

/** The problem that the last steps have been waiting out. */
export interface Waiting {
  /** What to report if the caller runs out of time. */
  readonly problem: ReconcileProblem;
  /** When a problem of this kind was first seen, in epoch milliseconds. */
  readonly since: number;
  readonly pauses: number;
}

/** The progress of making one group what is declared. It is plain JSON. */
export interface ReconcileState {
  /** With no `failure`, the group is idle, and has shown the declared features, tier and TTL. */
  readonly isDone: boolean;
  readonly failure?: ReconcileProblem;
  /** How long to wait before the next step. */
  readonly waitMs: number;
  readonly waiting?: Waiting;
  /** Present once any step has sent an update. It describes the latest one. */
  readonly sentUpdate?: SentUpdate;
  readonly lastSeen?: LastSeen;
}

export function startReconcile(): ReconcileState {
  return { isDone: false, waitMs: 0 };
}
