import type { FeatureDefinition } from './feature-definition';
import type { StorageType } from './store-rules';
import type { ReceivedTtlDuration } from './ttl-duration';

/** A feature's searchable description and parameters. */
export interface FeatureMetadata {
  readonly FeatureName: string;
  readonly Description?: string;
  readonly Parameters?: Readonly<Record<string, string>>;
}

/**
 * The properties of `Custom::FeatureGroupTtl`.
 *
 * Deployed stacks send old ones back in a rollback, so a member is never renamed or reshaped, and new ones are optional.
 */
export interface TtlResourceProperties {
  readonly FeatureGroupName: string;
  /** Absent for no TTL. */
  readonly TtlDuration?: ReceivedTtlDuration;
  /** The features that CloudFormation creates, by type and joined with spaces. Absent for a group made elsewhere. */
  readonly Features?: Readonly<Record<string, string>>;
  /** The lists, sets and vectors, which CloudFormation can't declare. The handler adds them. */
  readonly CollectionFeatures?: readonly FeatureDefinition[];
  /** CloudFormation can't declare this tier either, so the handler upgrades the group. */
  readonly StorageType?: StorageType.STANDARD_V2;
  readonly FeatureMetadata?: readonly FeatureMetadata[];
  readonly Tags?: readonly { readonly Key: string; readonly Value: string }[];
  /** Never read. It changes whenever CloudFormation updates the group, which makes the resource check it again. */
  readonly Trigger?: unknown;
}
