import {
  GetBucketLifecycleConfigurationCommand,
  GetBucketReplicationCommand,
  GetBucketVersioningCommand,
  type LifecycleRule,
  type ReplicationRule,
  type S3Client,
} from '@aws-sdk/client-s3';
import { ATHENA_RESULTS_FOLDER } from '../../core/athena-folders';
import type { Finding } from '../../core/finding';
import { classifyError } from '../../engine/errors';
import { isFolderOf, uriOf, type Location } from './location';
import { notRead, settingFinding, type Setting } from './rules';
import { pagesOf } from './versions';
import { holdsData } from './walk';

/** How long the bucket keeps a file after VACUUM has deleted it. Null is for ever, or unknown. */
export interface VersionRetention {
  readonly versionDays: number | null;
  readonly findings: readonly Finding[];
}

const NO_SUCH_SETTING = ['ReplicationConfigurationNotFoundError', 'NoSuchLifecycleConfiguration'];

/** S3 never replicates the deletion of a version, so a replica keeps the history. */
export async function replicationFindings(s3: S3Client, { bucket, root }: Location): Promise<Finding[]> {
  const read = await readSetting('replication rules', s3.send(new GetBucketReplicationCommand({ Bucket: bucket })));
  const rules = read.value?.ReplicationConfiguration?.Rules?.filter((rule) => reaches(rule, root)) ?? [];
  const destinations = [...new Set(rules.flatMap(({ Destination }) => Destination?.Bucket ?? []))];
  return rules.length > 0 ? [settingFinding('offline-replicated', { destinations })] : read.findings;
}

/** The folders beside this group's that deleted groups with the same name have left. */
export async function earlierHistoryFindings(s3: S3Client, location: Location, groupName: string): Promise<Finding[]> {
  const { value: folders = [], findings } = await readSetting(
    'neighboring folders',
    earlierFolders(s3, location, groupName),
  );
  return folders.length > 0 ? [settingFinding('offline-earlier-history', { folders })] : findings;
}

async function earlierFolders(s3: S3Client, { bucket, root }: Location, groupName: string): Promise<string[]> {
  const prefix = root.replace(/[^/]+\/$/, '');
  const found: string[] = [];
  for await (const { folders } of pagesOf(s3, { bucket, prefix, byFolder: true })) {
    for (const one of folders) {
      if (one === root || !isFolderOf(groupName, one.slice(prefix.length, -1))) continue;
      if (await holdsHistory(s3, { bucket, root: one })) found.push(uriOf({ bucket, root: one }));
    }
  }
  return found;
}

/** SageMaker writes an empty file for each new group, and for Iceberg a `metadata.json`, which holds no values. */
function holdsNoValues(path: string): boolean {
  return path.endsWith('.metadata.json') || path.startsWith(ATHENA_RESULTS_FOLDER);
}

/** Whether any version in the folder has data, other than at the paths that `isIgnored` accepts. */
export async function holdsHistory(
  s3: S3Client,
  { bucket, root }: Location,
  isIgnored = holdsNoValues,
): Promise<boolean> {
  for await (const { versions } of pagesOf(s3, { bucket, prefix: root, byFolder: false })) {
    if (versions.some((version) => holdsData(version) && !isIgnored(version.key.slice(root.length)))) return true;
  }
  return false;
}

/** For an Iceberg table, whose files only Athena deletes. With versioning, that leaves a noncurrent version. */
export async function versionRetention(s3: S3Client, { bucket: Bucket, root }: Location): Promise<VersionRetention> {
  const versioning = await readSetting('versioning', s3.send(new GetBucketVersioningCommand({ Bucket })));
  const lifecycle = await readSetting(
    'lifecycle rules',
    s3.send(new GetBucketLifecycleConfigurationCommand({ Bucket })),
  );
  const rules = lifecycle.value?.Rules?.filter((rule) => reaches(rule, root)) ?? [];

  const findings = [...versioning.findings, ...lifecycle.findings];
  const expiring = rules.filter(({ Expiration }) => Expiration?.Days !== undefined || Expiration?.Date !== undefined);
  if (expiring.length > 0) {
    findings.push(settingFinding('offline-lifecycle-rule', { ids: expiring.map(({ ID = '' }) => ID) }));
  }
  if (!versioning.value) return { versionDays: null, findings };
  if (!versioning.value.Status) return { versionDays: 0, findings };

  const days = Math.min(...rules.map((rule) => noncurrentDays(rule, root)));
  // S3 rounds the time of an expiry up to the next midnight.
  if (days < Infinity) return { versionDays: days + 1, findings };
  if (lifecycle.findings.length === 0) findings.push(settingFinding('offline-versions-kept', { root }));
  return { versionDays: null, findings };
}

/** Infinity unless the rule expires every noncurrent version in the group's folder. */
function noncurrentDays(rule: LifecycleRule, root: string): number {
  const { NoncurrentDays = Infinity, NewerNoncurrentVersions } = rule.NoncurrentVersionExpiration ?? {};
  const { And, ...filter } = rule.Filter ?? {};
  const conditions = Object.entries({ ...filter, ...And }).filter(
    ([name, value]) => name !== 'Prefix' && value !== undefined,
  );
  return root.startsWith(prefixOf(rule)) && conditions.length === 0 && !NewerNoncurrentVersions
    ? NoncurrentDays
    : Infinity;
}

/** Whether the rule can apply to any object in the group's folder. */
function reaches(rule: LifecycleRule | ReplicationRule, root: string): boolean {
  const prefix = prefixOf(rule);
  return rule.Status === 'Enabled' && (root.startsWith(prefix) || prefix.startsWith(root));
}

function prefixOf({ Filter, Prefix }: LifecycleRule | ReplicationRule): string {
  return Filter?.And?.Prefix ?? Filter?.Prefix ?? Prefix ?? '';
}

/** A setting that the caller may not read is a finding, and doesn't stop the run. */
async function readSetting<Value>(
  setting: Setting,
  call: Promise<Value>,
): Promise<{ value?: Value; findings: Finding[] }> {
  try {
    return { value: await call, findings: [] };
  } catch (error) {
    const { name } = error as Error;
    if (NO_SUCH_SETTING.includes(name)) return { findings: [] };
    if (classifyError(error) === 'denied') return { findings: [notRead(setting, name)] };
    throw error;
  }
}
