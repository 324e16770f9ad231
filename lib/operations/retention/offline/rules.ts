import { findingsOf, notChecked, note, problem, ruleOf, type Count } from '../../../core/finding';
import { count as countOf, duration } from '../../../core/words';
import type { FailedStatement } from '../../../stores/offline/run-statements';

// No rule has the name of an object or the message of a query in its details: either can hold a value.

type Refusals = Count<{ readonly codes: readonly string[] }>;
/** `oldest` is the start of the oldest folder. */
type Old<More = object> = Count<{ readonly oldest: string } & More>;

export const OFFLINE_RULES = {
  'offline-past-limit': problem<Old>('History is older than the limit.', ({ count, oldest }) => ({
    text: `History older than the limit is in ${countOf(count, 'object')}. The oldest is from ${oldest}.`,
    fix: 'If the limit is right, an enforcer in ENFORCE mode deletes it after its waiting period.',
  })),
  'offline-past-worst-case': problem<Old<{ format: string; goneBy?: string }>>(
    'History is older than the stated worst case.',
    ({ count, oldest, format, goneBy }) => ({
      text: `History older than the stated worst case is still in ${countOf(count, 'object')}. The oldest is from ${oldest}.`,
      fix: goneBy
        ? `After a first run, a shorter limit or a backfill, this is expected. It will be gone by ${goneBy}.`
        : format === 'Glue'
          ? 'See the other findings.'
          : 'See the other findings. Without s3:DeleteObject, VACUUM succeeds and deletes nothing, so check the bucket policy too.',
    }),
  ),
  'offline-awaiting-removal': note<Old>('Old history is within the worst case.', ({ count, oldest }) => ({
    text: `History older than the limit, but within the stated worst case, is in ${countOf(count, 'object')}. The oldest in the store is from ${oldest}.`,
  })),
  'offline-needs-vacuum': problem<Old<{ after: string }>>(
    'The command has hidden the rows, and has to run again.',
    ({ count, oldest, after }) => ({
      text: `The old rows are deleted from the table, but their values are still in ${countOf(count, 'object')}. The oldest is from ${oldest}.`,
      fix: `Iceberg keeps them for its snapshots. Run the same command again after ${after}, so that VACUUM deletes them.`,
    }),
  ),
  'offline-unknown-layout': notChecked<Count<{ uri: string; folders: readonly string[] }>>(
    'Some paths give no event time.',
    ({ count, uri, folders }) => ({
      text: `The path of ${countOf(count, 'object')} gives no event time. Nothing there was counted or deleted directly.`,
      fix: `List ${folders.map((folder) => uri + folder).join(' and ')} with all subfolders. Move or delete what SageMaker did not write.`,
    }),
  ),
  'offline-in-future': problem<Count<{ first: string }>>(
    'A folder is for a time that has not begun in any time zone.',
    ({ count, first }) => ({
      text: `History with an event time in the future is in ${countOf(count, 'object')}, and its limit starts only at that time. The first folder is for ${first}.`,
      fix: 'Correct the event times that the writer sends, and delete those objects yourself. They are below the ResolvedOutputS3Uri that "aws sagemaker describe-feature-group" shows.',
    }),
  ),
  'offline-mixed-ages': problem<Old>("A file's name is much later than its folder.", ({ count, oldest }) => ({
    text: `The name of ${countOf(count, 'object')} gives a much later time than the folder, so old rows are kept with young ones. The first such folder is for ${oldest}.`,
    fix: 'Rewrite those files, so that each row is in the folder of its event time.',
  })),
  'offline-manifests-keep-values': ruleOf('problem', 'note')<{ oldest: string; isCurrent: boolean }>(
    "Iceberg's manifests have values of deleted files. Within the worst case, this is a note.",
    ({ oldest, isCurrent }) => ({
      text: `The table's manifests still have the smallest and largest value of each column in deleted files. The oldest is from ${oldest}.`,
      fix: isCurrent
        ? "Athena can't remove them until a later write replaces those manifests. If the table gets no more writes, run Spark's rewrite_manifests on it. VACUUM then deletes them after the snapshot age."
        : 'Only earlier snapshots use those manifests. A run that deletes removes them after the snapshot age.',
    }),
  ),
  'offline-shorter-than-online': note<{ onlineTtlSeconds: number | null }>(
    'Live records lose their only history.',
    ({ onlineTtlSeconds: seconds }) => ({
      text: `The online store ${seconds === null ? 'has no TTL' : `has a TTL of ${duration(seconds)}`}, so it keeps records for longer than this limit. Records that are still live lose their only history.`,
      fix: "Training data can't reproduce those records. Check both limits.",
    }),
  ),
  'offline-not-listed': notChecked(
    'The run did not end with a complete listing of S3, so it is not known what history is left.',
    'Run it again.',
  ),
  'offline-delete-refused': problem<Refusals>('S3 refused deletions.', ({ count, codes }) => ({
    text: `S3 refused to delete ${countOf(count, 'object')}, with ${codes.join(' and ')}.`,
    fix: 'Check that s3:DeleteObjectVersion is allowed, also by the bucket policy, and that MFA delete is off.',
  })),
  'offline-object-lock': problem<Count>('Object Lock protects old objects.', ({ count }) => ({
    text: `S3 Object Lock protects ${countOf(count, 'object')} with history older than the limit.`,
    fix: 'Remove the legal hold, or wait until the retention period ends. The lock is never bypassed.',
  })),
  'offline-statement-failed': problem<FailedStatement>(
    'An Athena statement failed.',
    ({ statement, code, message, queryId }) => ({
      text: `Athena's ${statement} failed with ${code}${message ? `: ${message}` : '.'}`,
      fix: queryId
        ? `Read the message with: aws athena get-query-execution --query-execution-id ${queryId}`
        : "It did not start. Check the workgroup, the permissions, and that the Glue table is still this group's.",
    }),
  ),
};

export const offlineFinding = findingsOf(OFFLINE_RULES);
