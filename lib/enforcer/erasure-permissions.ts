import type { aws_dynamodb as dynamodb, aws_sagemaker as sagemaker } from 'aws-cdk-lib';
import type { Permission } from '../cdk/role-policies';
import { IDENTIFIERS_FOLDER } from '../core/athena-folders';
import { IDENTIFIER_TABLE_PREFIX } from '../core/erasure';
import { TableFormat } from '../core/store-rules';
import { groupTableArns } from '../feature-group/offline-access';
import { folderArns, mayBeIceberg, offlinePermissions } from './offline-permissions';
import type { OfflinePlace } from './offline-place';
import { tableKeyPermission } from './table-target';

// In REPORT_ONLY mode, none of these allows a change.

const RECORD_READS = [
  'sagemaker:BatchGetRecord',
  'sagemaker:DescribeFeatureGroup',
  'sagemaker:ListRecords',
  'sagemaker:ListTags',
];
const FILE_READS = ['s3:GetObject', 's3:GetObjectVersion'];
const FILE_CHANGES = [
  's3:DeleteObject',
  's3:DeleteObjectVersion',
  's3:GetObjectTagging',
  's3:PutObject',
  's3:PutObjectTagging',
];
const ITEM_READS = [
  'dynamodb:DescribeContinuousBackups',
  'dynamodb:DescribeTable',
  'dynamodb:GetItem',
  'dynamodb:ListTagsOfResource',
  'dynamodb:Query',
  'dynamodb:Scan',
];

export function onlineErasurePermissions(groupArns: string[], keyArns: string[], isEnforcing: boolean): Permission[] {
  return [
    { actions: isEnforcing ? [...RECORD_READS, 'sagemaker:DeleteRecord'] : RECORD_READS, resources: groupArns },
    { actions: ['kms:Decrypt'], resources: keyArns },
  ];
}

/** What a TTL needs, and also reading and rewriting the data files in the group's own folder. */
export function offlineErasurePermissions(
  group: sagemaker.IFeatureGroupRef,
  place: OfflinePlace | undefined,
  isEnforcing: boolean,
): Permission[] {
  const [catalog = '', database = ''] = groupTableArns(place ?? {}, group);
  const identifierTables = `${database.replace(':database/', ':table/')}/${IDENTIFIER_TABLE_PREFIX}*`;
  const needsTables = isEnforcing && mayBeIceberg(place);
  const rewrites = isEnforcing && place?.tableFormat !== TableFormat.ICEBERG;
  return [
    ...offlinePermissions(group, place, isEnforcing),
    { actions: rewrites ? [...FILE_READS, ...FILE_CHANGES] : FILE_READS, resources: folderArns(group, place, '*') },
    // In an Iceberg table, the only versions that an erasure deletes are those of its own identifiers.
    {
      actions: ['s3:DeleteObjectVersion'],
      resources: needsTables && !rewrites ? folderArns(group, place, `${IDENTIFIERS_FOLDER}*`) : [],
    },
    {
      actions: isEnforcing ? ['kms:Decrypt', 'kms:GenerateDataKey'] : ['kms:Decrypt'],
      resources: place?.keyArns ?? [],
    },
    {
      actions: ['glue:CreateTable', 'glue:DeleteTable', 'glue:GetTable'],
      resources: needsTables ? [catalog, database, identifierTables] : [],
    },
  ];
}

export function tableErasurePermissions(table: dynamodb.ITable, arn: string, isEnforcing: boolean): Permission[] {
  return [
    { actions: isEnforcing ? [...ITEM_READS, 'dynamodb:DeleteItem'] : ITEM_READS, resources: [arn] },
    { actions: ['dynamodb:Query'], resources: [`${arn}/index/*`] },
    tableKeyPermission(table),
  ];
}
