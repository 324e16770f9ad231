import type { OfflineStoreConfig } from '@aws-sdk/client-sagemaker';
import { fromDefinition } from '../../core/feature-definition';
import { show } from '../../core/problems';
import {
  capacityProblems,
  descriptionProblems,
  policyTextProblems,
  prefixProblems,
  storeProblems,
} from '../../core/store-rules';
import type { DescribedGroup } from '../../stores/online/describe-group';

/** The names that the CDK's `Bucket.fromBucketName()` takes. S3 once allowed more. */
const BUCKET_NAME = /^(?!.*(\.-|-\.|\.\.))(?!(\d+\.){3}\d+$)[a-z0-9][\w.-]{1,61}[a-z0-9]$/i;

/** An offline store's S3 URI, as the props take it. */
export function bucketAndPrefixOf({
  S3StorageConfig: s3,
}: OfflineStoreConfig): Record<'uri' | 'bucket' | 'prefix', string> {
  const uri = s3?.S3Uri ?? '';
  const [bucket = '', ...folders] = uri.replace(/^\w+:\/\//, '').split('/');
  return { uri, bucket, prefix: folders.join('/').replace(/^[\s/]+|[\s/]+$/g, '') };
}

/** Why no construct can take an offline store's location, not even one that only refers to the group. */
export function locationProblems(offline: OfflineStoreConfig): string[] {
  const { bucket, prefix } = bucketAndPrefixOf(offline);
  return [
    ...(BUCKET_NAME.test(bucket) ? [] : [`the CDK doesn't take the bucket name ${show(bucket)}.`]),
    ...prefixProblems('offlineStore.prefix', prefix || undefined),
    ...policyTextProblems('offlineStore.dataCatalog.database', offline.DataCatalogConfig?.Database),
    ...policyTextProblems('offlineStore.dataCatalog.tableName', offline.DataCatalogConfig?.TableName),
  ];
}

/** What a `FeatureGroupWithTtl` would say about a live group's values, apart from its schema. */
export function refusedValues(group: DescribedGroup): string[] {
  const { OnlineStoreConfig: online, OfflineStoreConfig: offline, ThroughputConfig: throughput } = group;
  const isProvisioned = throughput?.ThroughputMode === 'Provisioned';
  const keys = [online?.SecurityConfig?.KmsKeyId, offline?.S3StorageConfig?.KmsKeyId];
  const region = regionOf(group.FeatureGroupArn);
  return [
    ...descriptionProblems('description', group.Description),
    ...(isProvisioned ? capacityProblems('throughput.readCapacity', throughput.ProvisionedReadCapacityUnits) : []),
    ...(isProvisioned ? capacityProblems('throughput.writeCapacity', throughput.ProvisionedWriteCapacityUnits) : []),
    ...(offline ? locationProblems(offline) : []),
    ...keys.flatMap((key) => ((regionOf(key) ?? region) === region ? [] : `the key ${key} is not in ${region}.`)),
    ...storeProblems({
      storageType: online?.StorageType,
      hasOnlineKey: Boolean(online?.SecurityConfig?.KmsKeyId),
      isProvisioned,
      features: group.FeatureDefinitions?.map(fromDefinition) ?? [],
      eventTimeFeatureName: group.EventTimeFeatureName,
      offlineStore: offline && { tableFormat: offline.TableFormat, createsTable: !offline.DisableGlueTableCreation },
    }),
  ];
}

function regionOf(arn: string | undefined): string | undefined {
  return arn?.split(':')[3];
}
