import type { FeatureDefinition, UpdateFeatureGroupRequest } from '@aws-sdk/client-sagemaker';
import { MAX_FEATURE_ADDITIONS } from '../core/quotas';
import { Ttl } from '../core/ttl';
import { fromTtlDuration } from '../core/ttl-duration';
import type { GroupChange, LocalGroup } from './local-group';
import { definitionProblems, NEEDS_ONLINE_STORE, ttlDurationProblems } from './request-rules';
import { refuseRequest } from './service-error';

const NO_COLLECTIONS = 'A collection feature cannot be added to an existing feature group.';

/** What an `UpdateFeatureGroup` request does to `group`. It throws if SageMaker refuses the request. */
export function changeFor(request: UpdateFeatureGroupRequest, group: LocalGroup): GroupChange {
  refuseRequest(documentedProblems(request, group));
  const { FeatureAdditions: additions, OnlineStoreConfig: online, ThroughputConfig: throughput } = request;
  const { overlappingUpdate, emptyTtl, collectionAddition, provisionedUpgrade, ttlAfterUpgrade } = group.assumptions;
  const ttl = online?.TtlDuration && fromTtlDuration(online.TtlDuration);
  const addsCollection = additions?.some(({ CollectionType }) => CollectionType);
  const storageType = online?.StorageType && 'Standard_V2';
  if (group.isUpdating && (throughput || overlappingUpdate === 'refused')) refuseRequest(['An update is running.']);
  if (ttl?.isNone && emptyTtl === 'refused') refuseRequest(['A TtlDuration needs a Unit and a Value.']);
  if (addsCollection && collectionAddition === 'refused') refuseRequest([NO_COLLECTIONS]);
  if (storageType && group.throughput.ThroughputMode === 'Provisioned' && provisionedUpgrade === 'refused') {
    refuseRequest(['Standard_V2 does not support provisioned throughput.']);
  }
  const impliedTtl = storageType && ttlAfterUpgrade === 'removed' ? Ttl.none() : undefined;
  return {
    additions: collectionAddition === 'plain' ? additions?.map(withoutCollection) : additions,
    ttl: ttl?.isNone && emptyTtl === 'ignored' ? undefined : (ttl ?? impliedTtl),
    throughput: throughput && { ...throughput, ThroughputMode: throughput.ThroughputMode ?? 'Provisioned' },
    storageType,
    failureReason: addsCollection && collectionAddition === 'fails' ? NO_COLLECTIONS : undefined,
  };
}

function documentedProblems(request: UpdateFeatureGroupRequest, group: LocalGroup): string[] {
  const { FeatureAdditions: additions, OnlineStoreConfig: online, ThroughputConfig: throughput } = request;
  const problems = ttlDurationProblems(online?.TtlDuration);
  if (group.status !== 'Created') problems.push(`The feature group is ${group.status}.`);
  if (!additions && !throughput && !online?.TtlDuration && !online?.StorageType) {
    problems.push('An update needs at least one action.');
  }
  if (additions && online) problems.push('Send FeatureAdditions or OnlineStoreConfig, not both.');
  if (online && !group.hasOnlineStore) problems.push(NEEDS_ONLINE_STORE);
  if (online?.StorageType && (online.StorageType !== 'Standard_V2' || group.storageType === 'InMemory')) {
    problems.push('The only change of StorageType is from Standard to Standard_V2.');
  }
  if (additions) {
    problems.push(...definitionProblems(group.request, [...group.features, ...group.pendingFeatures, ...additions]));
    if (additions.length < 1 || additions.length > MAX_FEATURE_ADDITIONS) {
      problems.push(`FeatureAdditions takes 1 to ${MAX_FEATURE_ADDITIONS} features.`);
    }
  }
  return problems;
}

function withoutCollection({ FeatureName, FeatureType }: FeatureDefinition): FeatureDefinition {
  return { FeatureName, FeatureType };
}
