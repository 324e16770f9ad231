import type { FindingMessage, FindingMessages } from '../../../core/finding';
import { duration } from '../../../core/words';
import type { OfflineRules, UnsupportedReason } from '../../../stores/offline/rules';

const YOURSELF = 'Delete its old rows with a job of your own.';

const UNSUPPORTED: Readonly<Record<UnsupportedReason, Required<FindingMessage>>> = {
  'lake-formation': { text: "is under Lake Formation, which can't govern OPTIMIZE or VACUUM", fix: YOURSELF },
  elsewhere: {
    text: "keeps files outside this group's folder, so it may hold other data",
    fix: "Check the table's location and its write.data.path property.",
  },
  missing: {
    text: 'does not exist in this account and region',
    fix: 'Register the table again, or run this where it is.',
  },
  denied: { text: 'could not be read', fix: 'Allow glue:GetTable on it. For an imported group, check dataCatalog.' },
  'not-iceberg': {
    text: 'is not an Iceberg table',
    fix: "Check whether another table has taken the name of the group's.",
  },
  catalog: { text: 'is not in AwsDataCatalog', fix: YOURSELF },
  name: { text: 'has a name with characters other than letters, digits, "_" and "-"', fix: YOURSELF },
};

const NOT_FOUND: Readonly<Record<OfflineRules['offline-store-not-found']['reason'], FindingMessage>> = {
  'no-group': {
    text: 'The feature group does not exist. If it was deleted, its history is still in S3.',
    fix: "Check the name and the region. Delete a deleted group's folder yourself.",
  },
  'no-offline-store': { text: 'The feature group has no offline store.', fix: 'Remove its offline TTL.' },
  'unknown-location': {
    text: "SageMaker gives no ResolvedOutputS3Uri that ends in offline-store/NAME-EPOCH/data, so the group's folder is not known.",
    fix: 'If the group is still being created, wait. Otherwise report it as a bug in cdk-feature-store-ttl.',
  },
  'unknown-format': { text: 'The table format is neither Glue nor Iceberg.', fix: 'Upgrade cdk-feature-store-ttl.' },
};

const READ_ACTIONS: Readonly<Record<OfflineRules['offline-setting-not-read']['setting'], string>> = {
  'replication rules': 's3:GetReplicationConfiguration',
  'lifecycle rules': 's3:GetLifecycleConfiguration',
  versioning: 's3:GetBucketVersioning',
  'neighboring folders': 's3:ListBucketVersions on the offline-store/ folder',
  'table metadata': "s3:GetObject on the table's metadata files, and kms:Decrypt on their key",
  'manifest lists': "s3:GetObject on the table's snap-*.avro files, and kms:Decrypt on their key",
};

export const OFFLINE_MESSAGES: FindingMessages<OfflineRules> = {
  'offline-past-limit': ({ count, oldest }) => ({
    text: `History older than the limit is in ${objects(count)}. The oldest is from ${oldest}.`,
    fix: 'If the limit is right, an enforcer in ENFORCE mode deletes it after its waiting period.',
  }),
  'offline-past-worst-case': ({ count, oldest, format, goneBy }) => ({
    text: `History older than the stated worst case is still in ${objects(count)}. The oldest is from ${oldest}.`,
    fix: goneBy
      ? `After a first run, a shorter limit or a backfill, this is expected. It will be gone by ${goneBy}.`
      : format === 'Glue'
        ? 'See the other findings.'
        : 'See the other findings. Without s3:DeleteObject, VACUUM succeeds and deletes nothing, so check the bucket policy too.',
  }),
  'offline-awaiting-removal': ({ count, oldest }) => ({
    text: `History older than the limit, but within the stated worst case, is in ${objects(count)}. The oldest in the store is from ${oldest}.`,
  }),
  'offline-needs-vacuum': ({ count, oldest, after }) => ({
    text: `The old rows are deleted from the table, but their values are still in ${objects(count)}. The oldest is from ${oldest}.`,
    fix: `Iceberg keeps them for its snapshots. Run the same command again after ${after}, so that VACUUM deletes them.`,
  }),
  'offline-unknown-layout': ({ count, uri, folders }) => ({
    text: `The path of ${objects(count)} gives no event time. Nothing there was counted or deleted directly.`,
    fix: `List ${folders.map((folder) => uri + folder).join(' and ')}. Move or delete what SageMaker did not write.`,
  }),
  'offline-in-future': ({ count, first }) => ({
    text: `History with an event time in the future, which no limit reaches until then, is in ${objects(count)}. The first folder is for ${first}.`,
    fix: 'Correct the event times that the writer sends, and delete that history yourself.',
  }),
  'offline-mixed-ages': ({ count, oldest }) => ({
    text: `The name of ${objects(count)} gives a much later time than the folder, so old rows are kept with young ones. The first such folder is for ${oldest}.`,
    fix: 'Rewrite those files, so that each row is in the folder of its event time.',
  }),
  'offline-manifests-keep-values': ({ oldest, isCurrent }) => ({
    text: `The table's manifests still have the smallest and largest value of each column in deleted files. The oldest is from ${oldest}.`,
    fix: isCurrent
      ? "Athena can't remove them until a later write replaces those manifests. If the table gets no more writes, run Spark's rewrite_manifests on it. VACUUM then deletes them after the snapshot age."
      : 'Only earlier snapshots use those manifests. A run that deletes removes them after the snapshot age.',
  }),
  'offline-shorter-than-online': ({ onlineTtlSeconds: seconds }) => ({
    text: `The online store ${seconds === null ? 'has no TTL' : `has a TTL of ${duration(seconds)}`}, so it keeps records for longer than this limit. Records that are still live lose their only history.`,
    fix: "Training data can't reproduce those records. Check both limits.",
  }),
  'offline-not-listed': () => ({
    text: 'The run did not end with a complete listing of S3, so it is not known what history is left.',
    fix: 'Run it again.',
  }),
  'offline-delete-refused': ({ count, codes }) => ({
    text: `S3 refused to delete ${objects(count)}, with ${codes.join(' and ')}.`,
    fix: 'Check that s3:DeleteObjectVersion is allowed, also by the bucket policy, and that MFA delete is off.',
  }),
  'offline-object-lock': ({ count }) => ({
    text: `S3 Object Lock protects ${objects(count)} with history older than the limit.`,
    fix: 'Remove the legal hold, or wait until the retention period ends. The lock is never bypassed.',
  }),
  'offline-statement-failed': ({ statement, code, message, queryId }) => ({
    text: `Athena's ${statement} failed with ${code}${message ? `: ${message}` : '.'}`,
    fix: queryId
      ? `Read the message with: aws athena get-query-execution --query-execution-id ${queryId}`
      : "It did not start. Check the workgroup, the permissions, and that the Glue table is still this group's.",
  }),
  'offline-store-not-found': ({ reason }) => NOT_FOUND[reason],
  'offline-table-unsupported': ({ table, reason }) => ({
    text: `The table ${table} ${UNSUPPORTED[reason].text}. Deleting from it is not supported.`,
    fix: UNSUPPORTED[reason].fix,
  }),
  'offline-setting-not-read': ({ setting, error }) => ({
    text: `The ${setting} could not be read (${error}).${setting === 'table metadata' ? ' Without it, no statement is sent to Athena.' : ''}`,
    fix:
      error === 'TooLarge'
        ? "Check that the table's location and write paths are in the group's folder. Then run VACUUM in Athena yourself, which makes the metadata smaller."
        : `Allow ${READ_ACTIONS[setting]}.`,
  }),
  'offline-replicated': ({ destinations }) => ({
    text: `The bucket replicates this history to ${destinations.join(' and ')}. Deletions don't reach a replica.`,
    fix: "Leave the group's folder out of the replication rule, and delete the copy.",
  }),
  'offline-earlier-history': ({ folders }) => ({
    text: `A deleted group with the same name left its history in ${folders.join(' and ')}. No TTL reaches it.`,
    fix: 'Delete that folder, with all versions of its objects, or move it.',
  }),
  'offline-versions-kept': ({ root }) => ({
    text: 'The bucket has versioning, so each file that VACUUM deletes stays as a noncurrent version.',
    fix: `Add a lifecycle rule that expires only noncurrent versions, for the whole bucket or for ${root}`,
  }),
  'offline-lifecycle-rule': ({ ids }) => ({
    text: `A lifecycle rule expires current objects of this Iceberg table, which corrupts it: ${ids.join(', ')}.`,
    fix: "Leave the table's folder out of the rule.",
  }),
  'offline-snapshot-references': ({ count }) => ({
    text: `The table has ${counted(count, 'tag or branch', 'tags or branches')} besides main. Each keeps the files of its snapshot.`,
    fix: 'Remove them.',
  }),
  'offline-minimum-snapshots': ({ count }) => ({
    text: `The table keeps at least ${count} snapshots. Their files stay until later writes replace them, so there is no worst case.`,
  }),
};

function objects(count: number): string {
  return counted(count, 'object', 'objects');
}

function counted(count: number, one: string, many: string): string {
  return `${count.toLocaleString('en-US')} ${count === 1 ? one : many}`;
}
