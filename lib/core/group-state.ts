import { isObject } from './problems';
import { StorageType } from './store-rules';
import type { Ttl } from './ttl';
import { fromTtlDuration, type ReceivedTtlDuration } from './ttl-duration';

/** The members of a `DescribeFeatureGroup` response that say what a group is doing. */
export interface GroupStatuses {
  readonly FeatureGroupStatus?: string;
  readonly LastUpdateStatus?: { readonly Status?: string };
}

/** `unusable` is `CreateFailed`, `Deleting` or `DeleteFailed`: waiting does not help. */
export type GroupReadiness = 'ready' | 'creating' | 'updating' | 'unusable';

/** Reads a boolean from the API or from a template, where CloudFormation also accepts it as text in any case. */
export function isTrue(value: unknown): boolean {
  return value === true || (typeof value === 'string' && value.toLowerCase() === 'true');
}

/** Takes a description, a create request or a template's properties. In a template, check for unknown values first. */
export function hasOnlineStore({ OnlineStoreConfig: config }: { readonly OnlineStoreConfig?: unknown }): boolean {
  return isObject(config) && isTrue(config.EnableOnlineStore);
}

export function readinessOf({ FeatureGroupStatus: status, LastUpdateStatus: update }: GroupStatuses): GroupReadiness {
  if (status === 'Creating') return 'creating';
  if (status !== 'Created') return 'unusable';
  return update?.Status === 'InProgress' ? 'updating' : 'ready';
}

/** Whether records can be read and written, which an update does not prevent. */
export function acceptsRecordCalls(group: GroupStatuses): boolean {
  return ['ready', 'updating'].includes(readinessOf(group));
}

/** A description may leave out the standard tier. */
export function storageTypeOf(group: { readonly OnlineStoreConfig?: { readonly StorageType?: string } }): StorageType {
  return (group.OnlineStoreConfig?.StorageType ?? StorageType.STANDARD) as StorageType;
}

export function defaultTtlOf(group: {
  readonly OnlineStoreConfig?: { readonly TtlDuration?: ReceivedTtlDuration | null };
}): Ttl {
  return fromTtlDuration(group.OnlineStoreConfig?.TtlDuration);
}
