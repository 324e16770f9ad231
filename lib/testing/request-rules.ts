import type { CreateFeatureGroupRequest } from '@aws-sdk/client-sagemaker';
import { fromDefinition, type FeatureDefinition } from '../core/feature-definition';
import { glueNameProblems } from '../core/glue-names';
import { hasOnlineStore } from '../core/group-state';
import { nameProblems } from '../core/names';
import { schemaProblems } from '../core/schema-rules';
import { storeProblems } from '../core/store-rules';
import { fromTtlDuration, type ReceivedTtlDuration } from '../core/ttl-duration';
import { ttlProblems } from '../core/ttl-rules';

export const NEEDS_ONLINE_STORE = 'A TtlDuration needs an online store.';

/** Why SageMaker would refuse a `CreateFeatureGroup` request. */
export function createProblems(request: CreateFeatureGroupRequest): string[] {
  const { OnlineStoreConfig: online, OfflineStoreConfig: offline, FeatureDefinitions: features = [] } = request;
  const problems = [
    ...nameProblems('FeatureGroupName', request.FeatureGroupName),
    ...definitionProblems(request, features),
    ...ttlDurationProblems(online?.TtlDuration),
  ];
  if (!hasOnlineStore(request) && !offline) problems.push('A feature group needs an online or an offline store.');
  if (!hasOnlineStore(request) && online?.TtlDuration) problems.push(NEEDS_ONLINE_STORE);
  if (offline && !request.RoleArn) problems.push('An offline store needs a RoleArn.');
  return problems;
}

/** Why SageMaker would refuse the names of a group's Glue table. */
export function catalogProblems({ OfflineStoreConfig: offline }: CreateFeatureGroupRequest): string[] {
  if (!offline?.DataCatalogConfig) return [];
  const { Catalog: catalog, Database: database, TableName: tableName } = offline.DataCatalogConfig;
  return glueNameProblems('DataCatalogConfig', { catalog, database, tableName }, !offline.DisableGlueTableCreation);
}

/** Why SageMaker would refuse the group of `request`, if it had these features. */
export function definitionProblems(
  request: CreateFeatureGroupRequest,
  definitions: readonly FeatureDefinition[],
): string[] {
  const { OnlineStoreConfig: online, OfflineStoreConfig: offline } = request;
  const features = definitions.map(fromDefinition);
  return [
    ...schemaProblems({
      features,
      recordIdentifierFeatureName: request.RecordIdentifierFeatureName,
      eventTimeFeatureName: request.EventTimeFeatureName,
    }),
    ...storeProblems({
      storageType: online?.StorageType,
      hasOnlineKey: online?.SecurityConfig?.KmsKeyId !== undefined,
      isProvisioned: request.ThroughputConfig?.ThroughputMode === 'Provisioned',
      features,
      eventTimeFeatureName: request.EventTimeFeatureName,
      offlineStore: offline && { tableFormat: offline.TableFormat, createsTable: !offline.DisableGlueTableCreation },
    }),
  ];
}

/** Why SageMaker would refuse a `TtlDuration`. An absent or empty one is fine. */
export function ttlDurationProblems(duration: ReceivedTtlDuration | undefined): string[] {
  try {
    return ttlProblems('TtlDuration', fromTtlDuration(duration));
  } catch (error) {
    return [(error as RangeError).message];
  }
}
