import type { aws_iam as iam, aws_kms as kms, RemovalPolicy } from 'aws-cdk-lib';
import type { FeatureGroupSchema } from '../core/feature';
import type { StorageType } from '../core/store-rules';
import type { Ttl } from '../core/ttl';
import type { OfflineStoreAttributes, OfflineStoreProps } from './offline-store-props';
import type { Throughput } from './throughput';

/** Properties of a `FeatureGroupWithTtl`. Those marked create-only can change only along with the name. */
export interface FeatureGroupWithTtlProps extends FeatureGroupSchema {
  /**
   * How long a record stays in the online store after its event time, or `Ttl.none()`.
   *
   * It changes in place. A change takes minutes to apply, and affects only records written after that. They take
   * the new TTL at once, whatever an enforcer's waiting period. `TtlPolicy`'s `minimum` refuses one that is too short.
   */
  readonly ttl: Ttl;

  /**
   * The group's name, unique in its account and region. A new name makes a new, empty group.
   *
   * @default - a lower-case name made from the stack's name and the construct's path
   */
  readonly featureGroupName?: string;

  /**
   * What the group holds, in at most 128 characters. Create-only.
   *
   * @default - no description
   */
  readonly description?: string;

  /**
   * The online store's tier. Create-only, even from the default to `StorageType.STANDARD`.
   *
   * The one change in place is the upgrade to `StorageType.STANDARD_V2`, which can't be undone. If the group was deployed
   * with `StorageType.STANDARD`, also set `creationStorageType`.
   *
   * @default - the standard tier
   */
  readonly storageType?: StorageType;

  /**
   * Only for upgrading a group that was deployed with `storageType: StorageType.STANDARD`: that value. Create-only.
   *
   * CloudFormation would want a new group if the value left its template.
   *
   * @default - the template of a `StorageType.STANDARD_V2` group names no tier
   */
  readonly creationStorageType?: StorageType;

  /**
   * The symmetric key that encrypts the online store. Create-only.
   *
   * @default - a key that AWS manages
   */
  readonly encryptionKey?: kms.IKey;

  /**
   * How reads and writes are billed and limited.
   *
   * @default Throughput.onDemand()
   */
  readonly throughput?: Throughput;

  /**
   * Keeps the history of every write in S3, for ever unless it has its own `ttl`. `{}` takes every default.
   *
   * Create-only, except for its `ttl`.
   *
   * @default - no offline store
   */
  readonly offlineStore?: OfflineStoreProps;

  /**
   * Only for adopting a group that was created with a role but no offline store. It is granted nothing. Create-only.
   *
   * @default - the offline store's role, if there is one
   */
  readonly adoptedRole?: iam.IRole;

  /**
   * Tags for the create request, for accounts that require some. Create-only: use `Tags.of()` for all others.
   *
   * @default - tags are applied just after creation
   */
  readonly creationTags?: Record<string, string>;

  /**
   * What happens to the group, and its records, when it leaves the stack.
   *
   * @default RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE
   */
  readonly removalPolicy?: RemovalPolicy;
}

/** What is known about a group that was made elsewhere. */
export interface FeatureGroupAttributes {
  /**
   * The name of a group in the stack's account and region. Give this or the ARN.
   *
   * @default - taken from the ARN
   */
  readonly featureGroupName?: string;

  /**
   * The group's ARN. Give this or the name.
   *
   * @default - made from the name
   */
  readonly featureGroupArn?: string;

  /**
   * The online store's customer key, which grants must include.
   *
   * @default - the group has none
   */
  readonly encryptionKey?: kms.IKey;

  /**
   * Where the offline store is.
   *
   * @default - unknown, so `grants.readOfflineStore` throws, and an `offlineTtl` gives a warning
   */
  readonly offlineStore?: OfflineStoreAttributes;

  /**
   * The throughput mode, which decides the names of the consumption metrics.
   *
   * @default - unknown, so those metrics throw
   */
  readonly throughput?: Throughput;
}
