import type { aws_s3 as s3 } from 'aws-cdk-lib';
import type { IConstruct } from 'constructs';
import type { StoreSettings } from '../cdk/enforcement';
import { isIntrinsic, tryRender } from '../cdk/rendered';
import { isTrue } from '../core/group-state';
import { TableFormat } from '../core/store-rules';
import { DEFAULT_RECOVERY_DAYS, DEFAULT_SNAPSHOT_AGE_SECONDS } from '../core/worst-case';
import { cleanPrefix } from '../feature-group/offline-access';
import { listed } from '../table/table-template';
import type { OfflinePlace } from './offline-place';
import type { Target } from './target';

interface WithRecovery {
  readonly PointInTimeRecoverySpecification?: { PointInTimeRecoveryEnabled?: unknown; RecoveryPeriodInDays?: unknown };
  readonly Replicas?: WithRecovery[];
}

interface BucketProperties {
  readonly ReplicationConfiguration?: { Rules?: ReplicationRule[] };
  readonly ObjectLockConfiguration?: { Rule?: { DefaultRetention?: { Days?: unknown; Years?: unknown } } };
  readonly VersioningConfiguration?: unknown;
  readonly LifecycleConfiguration?: { Rules?: LifecycleRule[] };
}

interface LifecycleRule extends Readonly<Record<string, unknown>> {
  readonly NoncurrentVersionExpiration?: { NoncurrentDays?: unknown; NewerNoncurrentVersions?: unknown };
}

interface ReplicationRule {
  readonly Status?: unknown;
  readonly Prefix?: unknown;
  readonly Filter?: { Prefix?: unknown; And?: unknown; TagFilter?: unknown };
}

const RULE_FILTERS = ['TagFilters', 'ObjectSizeGreaterThan', 'ObjectSizeLessThan'];

/** Every replica has its own recovery, and the longest one counts. */
export function tableSettings({
  cfnResource,
  fromAttribute,
  items,
}: Pick<Target, 'cfnResource' | 'fromAttribute' | 'items'>): StoreSettings {
  const properties = cfnResource && tryRender<WithRecovery>(cfnResource)?.Properties;
  const days = [properties, ...listed(properties?.Replicas)].map(recoveryDaysOf);
  const recoveryDays = Math.max(...days.map((one) => one || 0));
  return {
    table: { hasFromAttribute: fromAttribute !== undefined, hasSelection: Array.isArray(items), recoveryDays },
    unknown: !properties || days.some(Number.isNaN) ? 'its point-in-time recovery' : undefined,
  };
}

/** A store whose format is not known is judged as Iceberg, which takes longer. */
export function offlineSettings(place: OfflinePlace | undefined): StoreSettings {
  const bucket = (place?.bucket as IConstruct | undefined)?.node.defaultChild as s3.CfnBucket | undefined;
  const properties = bucket && tryRender<BucketProperties>(bucket)?.Properties;
  const folder = folderOf(place?.prefix);
  if (listed(properties?.ReplicationConfiguration?.Rules).some((rule) => replicates(rule, folder))) {
    return {
      obstacle: `${bucket?.node.path} replicates it, and nothing deletes the replicas. Leave the store out of that rule.`,
    };
  }
  const { Days = 0, Years = 0 } = { ...properties?.ObjectLockConfiguration?.Rule?.DefaultRetention };
  const lockDays = Number(Days) + Number(Years) * 366 || undefined;
  return { lockDays, ...(place?.tableFormat !== TableFormat.GLUE && icebergSettings(bucket, properties, folder)) };
}

function icebergSettings(
  bucket: s3.CfnBucket | undefined,
  properties: BucketProperties | undefined,
  folder: string,
): StoreSettings {
  const iceberg = { snapshotAgeSeconds: DEFAULT_SNAPSHOT_AGE_SECONDS, versionDays: 0 };
  if (!bucket) return { iceberg, unknown: "its bucket's versioning" };
  if (!properties?.VersioningConfiguration) return { iceberg };

  const days = listed(properties.LifecycleConfiguration?.Rules).map((rule) => noncurrentDaysOf(rule, folder));
  // S3 rounds the time of an expiry up to the next midnight.
  const versionDays = Math.min(...days.filter((one) => !Number.isNaN(one))) + 1;
  if (versionDays < Infinity) return { iceberg: { ...iceberg, versionDays } };
  if (days.some(Number.isNaN)) return { iceberg, unknown: "its bucket's lifecycle rule for noncurrent versions" };
  return {
    obstacle:
      `${bucket.node.path} keeps a version of each file that VACUUM deletes. Give it a lifecycle rule with ` +
      'noncurrentVersionExpiration.',
  };
}

/** Only if that is certain. Each run reads the live rules. */
function replicates({ Status, Prefix, Filter }: ReplicationRule, folder: string): boolean {
  const prefix = Prefix ?? Filter?.Prefix ?? '';
  return (
    Status === 'Enabled' &&
    !Filter?.And &&
    !Filter?.TagFilter &&
    typeof prefix === 'string' &&
    folder.startsWith(prefix)
  );
}

function folderOf(prefix: string | undefined): string {
  const cleaned = cleanPrefix(prefix);
  return cleaned === undefined ? '' : `${cleaned}/`;
}

/** NaN if only the deployment will tell. */
function recoveryDaysOf(table: WithRecovery | undefined): number {
  const specification = table?.PointInTimeRecoverySpecification;
  const { PointInTimeRecoveryEnabled: enabled, RecoveryPeriodInDays: days = DEFAULT_RECOVERY_DAYS } = {
    ...specification,
  };
  if ([table, specification, enabled].some(isIntrinsic)) return NaN;
  return isTrue(enabled) ? Number(days) : 0;
}

/** Infinity unless the rule expires every noncurrent version of the store, and NaN if the app doesn't show that. */
function noncurrentDaysOf(rule: LifecycleRule, folder: string): number {
  if (isIntrinsic(rule)) return NaN;
  const { NoncurrentDays: days = rule.NoncurrentVersionExpirationInDays, NewerNoncurrentVersions: kept } = {
    ...rule.NoncurrentVersionExpiration,
  };
  const { Prefix: prefix = '', Status: status } = rule;
  const isFiltered = RULE_FILTERS.some((name) => [rule[name] ?? []].flat().length > 0);
  if (days === undefined || kept || status === 'Disabled' || isFiltered) return Infinity;
  if (typeof prefix === 'string' && folder.startsWith(prefix)) return Number(days);
  // A longer prefix may name the group's own folder.
  return typeof prefix !== 'string' || prefix.startsWith(folder) ? NaN : Infinity;
}
