import { findingsOf, notChecked, note, problem, type Count, type Finding } from '../../core/finding';
import { sweepCommand } from './left/sweep-command';

const YOURSELF = 'Delete its old rows with a job of your own.';

const UNSUPPORTED = {
  'lake-formation': { text: "is under Lake Formation, which can't govern OPTIMIZE or VACUUM", fix: YOURSELF },
  elsewhere: {
    text: "keeps files outside this group's folder, so it may hold other data",
    fix: "Check the table's location and its write.data.path property.",
  },
  missing: {
    text: 'does not exist in this account and region',
    fix: 'Register the table again, or run this where it is.',
  },
  denied: {
    text: 'could not be read',
    fix: "Allow glue:GetTable on it, and the Data Catalog's key if it has one. For an imported group, check dataCatalog.",
  },
  'catalog-key': {
    text: 'could not be decrypted',
    fix: "Allow kms:Decrypt, kms:Encrypt and kms:GenerateDataKey on the Data Catalog's key.",
  },
  'not-iceberg': {
    text: 'is not an Iceberg table',
    fix: "Check whether another table has taken the name of the group's.",
  },
  catalog: { text: 'is not in AwsDataCatalog', fix: YOURSELF },
  name: { text: 'has a name with characters other than letters, digits, "_" and "-"', fix: YOURSELF },
};

const NOT_FOUND = {
  'no-group': {
    text: 'The feature group does not exist. If it was deleted, its history is still in S3.',
    fix: 'Check the name and the region. For a deleted group, pass the S3 URI of its folder to "feature-ttl sweep --offline".',
  },
  'no-offline-store': { text: 'The feature group has no offline store.', fix: 'Remove its offline TTL.' },
  'unknown-location': {
    text: "SageMaker gives no ResolvedOutputS3Uri that ends in offline-store/NAME-EPOCH/data, so the group's folder is not known.",
    fix: 'If the group is still being created, wait. Otherwise report it as a bug in cdk-feature-store-ttl.',
  },
  'unknown-format': { text: 'The table format is neither Glue nor Iceberg.', fix: 'Upgrade cdk-feature-store-ttl.' },
};

const READ_ACTIONS = {
  'replication rules': 's3:GetReplicationConfiguration',
  'lifecycle rules': 's3:GetLifecycleConfiguration',
  versioning: 's3:GetBucketVersioning',
  'neighboring folders': 's3:ListBucketVersions on the offline-store/ folder',
  'table metadata': "s3:GetObject on the table's metadata files, and kms:Decrypt on their key",
  'manifest lists': "s3:GetObject on the table's snap-*.avro files, and kms:Decrypt on their key",
};

export type UnsupportedReason = keyof typeof UNSUPPORTED;
export type NotFoundReason = keyof typeof NOT_FOUND;
export type Setting = keyof typeof READ_ACTIONS;

export const OFFLINE_SETTING_RULES = {
  'offline-store-not-found': notChecked<{ reason: NotFoundReason }>(
    "The group or its offline store doesn't exist, or its folder is not known.",
    ({ reason }) => NOT_FOUND[reason],
  ),
  'offline-table-unsupported': problem<{ table: string; reason: UnsupportedReason }>(
    "The table is under Lake Formation, is missing or unreadable, or has files outside the group's folder.",
    ({ table, reason }) => ({
      text: `The table ${table} ${UNSUPPORTED[reason].text}. Deleting from it is not supported.`,
      fix: UNSUPPORTED[reason].fix,
    }),
  ),
  'offline-setting-not-read': notChecked<{ setting: Setting; error: string }>(
    'A setting of the bucket or the table could not be read.',
    ({ setting, error }) => ({
      text: `The ${setting} could not be read (${error}).${setting === 'table metadata' ? ' Without it, no statement is sent to Athena.' : ''}`,
      fix:
        error === 'TooLarge'
          ? "Check that the table's location and write paths are in the group's folder. Then run VACUUM in Athena yourself, which makes the metadata smaller."
          : `Allow ${READ_ACTIONS[setting]}.`,
    }),
  ),
  'offline-replicated': problem<{ destinations: string[] }>('History is replicated.', ({ destinations }) => ({
    text: `The bucket replicates this history to ${destinations.join(' and ')}. Deletions don't reach a replica.`,
    fix: "Leave the group's folder out of the replication rule, and delete the copy.",
  })),
  'offline-earlier-history': problem<{ folders: string[] }>('A deleted group left history.', ({ folders }) => ({
    text: `A deleted group with the same name left its history in ${folders.join(' and ')}. No TTL reaches it.`,
    fix: `Move that history, or delete it by age with: ${folders.map((uri) => sweepCommand(uri)).join(' ; ')}`,
  })),
  'offline-versions-kept': problem<{ root: string }>('Deleted files stay as versions.', ({ root }) => ({
    text: 'The bucket has versioning, so each file that VACUUM deletes stays as a noncurrent version.',
    fix: `Add a lifecycle rule that expires only noncurrent versions, for the whole bucket or for ${root}`,
  })),
  'offline-lifecycle-rule': problem<{ ids: string[] }>("A rule expires Iceberg's live files.", ({ ids }) => ({
    text: `A lifecycle rule expires current objects of this Iceberg table, which corrupts it: ${ids.join(', ')}.`,
    fix: "Leave the table's folder out of the rule.",
  })),
  'offline-snapshot-references': problem<Count>('The table has a tag or a branch.', ({ count }) => ({
    text: `The table has ${count === 1 ? '1 tag or branch' : `${count} tags or branches`} besides main. Each keeps the files of its snapshot.`,
    fix: 'Remove them.',
  })),
  'offline-minimum-snapshots': note<Count>('Several snapshots are always kept.', ({ count }) => ({
    text: `The table keeps at least ${count} snapshots. Their files stay until later writes replace them, so there is no worst case.`,
  })),
};

export const settingFinding = findingsOf(OFFLINE_SETTING_RULES);

export function notRead(setting: Setting, error: string): Finding {
  return settingFinding('offline-setting-not-read', { setting, error });
}
