import type { SageMakerClient } from '@aws-sdk/client-sagemaker';
import { acceptsRecordCalls, defaultTtlOf, hasOnlineStore } from '../../../core/group-state';
import { StorageType } from '../../../core/store-rules';
import { groupHold } from '../../../stores/holds';
import type { DescribedGroup } from '../../../stores/online/describe-group';
import type { StoreInspection } from '../../../stores/store';

/** The settings of an online store, as JSON. */
export interface OnlineInspection extends StoreInspection {
  /** The rule that says why there is no store to work on. */
  readonly unavailable?: 'group-missing' | 'no-online-store' | 'group-not-ready';
  readonly status?: string;
  /** Null for no default TTL. */
  readonly liveSeconds?: number | null;
  readonly isInMemory?: boolean;
  /** The provisioned capacity units. Absent on demand. */
  readonly capacity?: { readonly read: number; readonly write: number };
  /** As much of the description as reading records needs. */
  readonly group?: Pick<DescribedGroup, 'foundAs' | 'EventTimeFeatureName' | 'FeatureDefinitions'>;
}

export async function inspectOnlineStore(
  sagemaker: SageMakerClient,
  group: DescribedGroup | undefined,
): Promise<OnlineInspection> {
  if (!group) return { mustScan: false, unavailable: 'group-missing' };
  return { ...settingsOf(group), hold: await groupHold(sagemaker, group.FeatureGroupArn) };
}

function settingsOf(group: DescribedGroup): OnlineInspection {
  const status = group.FeatureGroupStatus;
  if (!hasOnlineStore(group)) return { mustScan: false, unavailable: 'no-online-store' };
  if (!acceptsRecordCalls(group)) return { mustScan: false, unavailable: 'group-not-ready', status };

  const { foundAs, EventTimeFeatureName, ThroughputConfig: throughput } = group;
  const FeatureDefinitions = group.FeatureDefinitions?.filter((one) => one.FeatureName === EventTimeFeatureName);
  const { ProvisionedReadCapacityUnits: read = 1, ProvisionedWriteCapacityUnits: write = 1 } = { ...throughput };
  const ttl = defaultTtlOf(group);
  const liveSeconds = ttl.isNone ? null : ttl.toSeconds();
  return {
    identity: String(group.CreationTime?.getTime()),
    liveTtl: ttl.toString(),
    mustScan: false,
    createdAt: group.CreationTime?.getTime(),
    hasOfflineStore: group.OfflineStoreConfig !== undefined,
    liveSeconds,
    isInMemory: group.OnlineStoreConfig?.StorageType === StorageType.IN_MEMORY,
    capacity: throughput?.ThroughputMode === 'Provisioned' ? { read, write } : undefined,
    group: { foundAs, EventTimeFeatureName, FeatureDefinitions },
  };
}
