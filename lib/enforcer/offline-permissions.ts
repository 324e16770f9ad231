import { Stack, type aws_sagemaker as sagemaker } from 'aws-cdk-lib';
import type { Permission } from '../cdk/role-policies';
import { TableFormat } from '../core/store-rules';
import { policyArns } from '../feature-group/identity';
import { belowPrefix, groupFolders, groupTableArns, storesFolder } from '../feature-group/offline-access';
import type { OfflinePlace } from './offline-place';

const BUCKET_SETTINGS = [
  's3:GetBucketLocation',
  's3:GetBucketVersioning',
  's3:GetLifecycleConfiguration',
  's3:GetReplicationConfiguration',
];
/** S3 needs the first for an object with no version id, and the second for one with. */
const GLUE_FORMAT_ACTIONS = ['s3:DeleteObject', 's3:DeleteObjectVersion'];
/** Athena uses the caller's permissions. Without `s3:DeleteObject`, VACUUM succeeds and deletes nothing. */
const ICEBERG_ACTIONS = [
  's3:AbortMultipartUpload',
  's3:DeleteObject',
  's3:GetObject',
  's3:ListMultipartUploadParts',
  's3:PutObject',
];

export function mayBeIceberg(store: OfflinePlace | undefined): boolean {
  return store?.tableFormat !== TableFormat.GLUE;
}

/**
 * What the enforcer needs for one offline store. It can read or change only objects in the group's own folder.
 *
 * @param store undefined if the app doesn't know the bucket. The group's folder is then allowed in any bucket.
 */
export function offlinePermissions(
  group: sagemaker.IFeatureGroupRef,
  store: OfflinePlace | undefined,
  isEnforcing: boolean,
): Permission[] {
  const bucketArn = bucketArnOf(group, store);
  const inFolder = (pattern: string): string[] => folderArns(group, store, pattern);
  // The folders beside the group's show whether a deleted group has left history.
  const prefixes = keysOf(store, `${storesFolder(group)}/*`);

  const permissions: Permission[] = [
    { actions: ['sagemaker:DescribeFeatureGroup', 'sagemaker:ListTags'], resources: policyArns(group) },
    { actions: BUCKET_SETTINGS, resources: [bucketArn] },
    {
      actions: ['s3:ListBucket', 's3:ListBucketVersions'],
      resources: [bucketArn],
      conditions: { StringLike: { 's3:prefix': prefixes } },
    },
  ];
  if (isEnforcing) {
    const actions = new Set([
      ...(store?.tableFormat === TableFormat.ICEBERG ? [] : GLUE_FORMAT_ACTIONS),
      ...(mayBeIceberg(store) ? ICEBERG_ACTIONS : []),
    ]);
    permissions.push({ actions: [...actions].sort(), resources: inFolder('*') });
  }
  if (!mayBeIceberg(store)) return permissions;

  const tableArns = groupTableArns(store ?? {}, group);
  const keyArns = store?.keyArns ?? [];
  return permissions.concat(
    isEnforcing
      ? [
          {
            actions: ['glue:GetDatabase', 'glue:GetDatabases', 'glue:GetTable', 'glue:UpdateTable'],
            resources: tableArns,
          },
          { actions: ['kms:Decrypt', 'kms:GenerateDataKey'], resources: keyArns },
        ]
      : [
          // A manifest list has only dates. The manifests themselves hold values.
          { actions: ['s3:GetObject'], resources: [...inFolder('*.metadata.json'), ...inFolder('*/snap-*.avro')] },
          { actions: ['glue:GetTable'], resources: tableArns },
          { actions: ['kms:Decrypt'], resources: keyArns },
        ],
  );
}

/** The objects that match `pattern` in the group's own folder. */
export function folderArns(
  group: sagemaker.IFeatureGroupRef,
  store: OfflinePlace | undefined,
  pattern: string,
): string[] {
  // The wildcard for the bucket matches a prefix too.
  return groupFolders(group)
    .flatMap((folder) => (store ? keysOf(store, `${folder}/${pattern}`) : `${folder}/${pattern}`))
    .map((key) => `${bucketArnOf(group, store)}/${key}`);
}

function bucketArnOf(group: sagemaker.IFeatureGroupRef, store: OfflinePlace | undefined): string {
  return store?.bucketArn ?? `arn:${Stack.of(group).partition}:s3:::*`;
}

function keysOf(store: OfflinePlace | undefined, pattern: string): string | string[] {
  return store && !store.hasAnyPrefix ? belowPrefix(store, pattern) : [pattern, `*/${pattern}`];
}
