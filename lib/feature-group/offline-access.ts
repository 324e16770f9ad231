import { Stack, type aws_kms as kms, type aws_sagemaker as sagemaker } from 'aws-cdk-lib';
import type { Permission } from '../cdk/role-policies';
import { isToken } from '../cdk/tokens';
import { choiceProblems } from '../core/problems';
import { policyTextProblems, prefixProblems, TableFormat } from '../core/store-rules';
import { nameForAnyStack, spellings } from './identity';
import type { OfflineStoreAttributes, OfflineStoreOptions } from './offline-store-props';

export const DEFAULT_DATABASE = 'sagemaker_featurestore';

/** SageMaker ends a group's folder with its creation time in epoch seconds. `*` would match "name-v2" as well. */
const ANY_CREATION_TIME = '?'.repeat(10);

/** The prefix without the slashes around it, or undefined for the root of the bucket. */
export function cleanPrefix(prefix: string | undefined): string | undefined {
  return prefix?.trim().replace(/^\/+|\/+$/g, '') || undefined;
}

/** Problems with the description of an existing offline store. */
export function offlineStoreProblems(store: OfflineStoreAttributes | undefined): string[] {
  if (!store) return [];
  return [
    ...(store.bucket ? [] : ['offlineStore.bucket is missing. Pass the bucket.']),
    ...choiceProblems('offlineStore.tableFormat', store.tableFormat, 'TableFormat', TableFormat),
    ...prefixProblems('offlineStore.prefix', store.prefix, isToken),
    ...policyTextProblems('offlineStore.dataCatalog.database', store.dataCatalog?.database),
    ...policyTextProblems('offlineStore.dataCatalog.tableName', store.dataCatalog?.tableName),
  ];
}

/** The keys that may have encrypted the store's objects: SageMaker's, and the bucket's default. */
export function offlineKeys({ encryptionKey, bucket }: OfflineStoreAttributes): kms.IKey[] {
  return [...new Set([encryptionKey, bucket.encryptionKey])].filter((key) => key !== undefined);
}

/** What SageMaker needs to write the store. */
export function writePermissions(
  store: OfflineStoreAttributes,
  groupName: string,
  stack: Stack,
  isIceberg: boolean,
): Permission[] {
  const permissions: Permission[] = [
    { actions: ['s3:GetBucketAcl'], resources: [store.bucket.bucketArn] },
    // The whole prefix: SageMaker tests the role at creation, and AWS doesn't document with which object.
    { actions: ['s3:PutObject', 's3:PutObjectAcl'], resources: [objects(store, '*')] },
    {
      actions: ['kms:GenerateDataKey', ...(isIceberg ? ['kms:Decrypt'] : [])],
      resources: offlineKeys(store).map(({ keyArn }) => keyArn),
    },
  ];
  if (isIceberg) {
    permissions.push(
      { actions: ['s3:GetObject'], resources: [objects(store, '*/metadata/*')] },
      // Any suffix, because AWS doesn't document it. If the name didn't match, the history would stop without an error.
      { actions: ['glue:GetTable', 'glue:UpdateTable'], resources: glueArns(store, groupName, '*', stack, stack) },
    );
  }
  return permissions;
}

/** What a reader needs, except for the keys. In a shared bucket it can read only this group's objects. */
export function readPermissions(store: OfflineStoreAttributes, group: sagemaker.IFeatureGroupRef): Permission[] {
  return [
    { actions: ['s3:GetObject'], resources: groupFolders(group).map((folder) => objects(store, `${folder}/*`)) },
    { actions: ['s3:GetBucketLocation', 's3:ListBucket'], resources: [store.bucket.bucketArn] },
    {
      actions: [
        'glue:GetDatabase',
        'glue:GetTable',
        'glue:GetPartition',
        'glue:GetPartitions',
        'glue:BatchGetPartition',
      ],
      resources: groupTableArns(store, group),
    },
  ];
}

/** The folder below a store's prefix in which SageMaker gives each group of an account and region its own. */
export function storesFolder({ env }: sagemaker.IFeatureGroupRef): string {
  return `${env.account}/sagemaker/${env.region}/offline-store`;
}

/** Patterns for the group's own folder, below the store's prefix. */
export function groupFolders(group: sagemaker.IFeatureGroupRef): string[] {
  return spellings(nameForAnyStack(group)).map((name) => `${storesFolder(group)}/${name}-${ANY_CREATION_TIME}`);
}

/** The ARNs of the group's Glue table, its database and the catalog. Glue checks all three. */
export function groupTableArns(store: OfflineStoreOptions, group: sagemaker.IFeatureGroupRef): string[] {
  return glueArns(store, nameForAnyStack(group), `?${ANY_CREATION_TIME}`, Stack.of(group), group.env);
}

/** `pattern` as a key pattern in the bucket. */
export function belowPrefix({ prefix }: OfflineStoreOptions, pattern: string): string {
  const folder = cleanPrefix(prefix);
  return folder === undefined ? pattern : `${escapeForIam(folder)}/${pattern}`;
}

export function objects(store: OfflineStoreAttributes, pattern: string): string {
  return store.bucket.arnForObjects(belowPrefix(store, pattern));
}

function glueArns(
  { dataCatalog }: OfflineStoreOptions,
  groupName: string,
  suffix: string,
  stack: Stack,
  { account, region }: { account: string; region: string },
): string[] {
  // Glue converts names to lower case. Generated names start with the group's name, with hyphens or with underscores.
  const toGlueName = (name: string): string => (isToken(name) ? name : escapeForIam(name.toLowerCase()));
  const database = toGlueName(dataCatalog?.database ?? DEFAULT_DATABASE);
  const generatedTable = isToken(groupName) ? '*' : `${toGlueName(groupName).replaceAll('-', '?')}${suffix}`;
  const table = dataCatalog ? toGlueName(dataCatalog.tableName) : generatedTable;
  return ['catalog', `database/${database}`, `table/${database}/${table}`].map((resource) =>
    stack.formatArn({ service: 'glue', account, region, resource }),
  );
}

/** Escapes what IAM would read as a wildcard or a variable. */
function escapeForIam(text: string): string {
  return text.replace(/[*?]|\$(?!\{Token\[)/g, (character) => `\${${character}}`);
}
