import { at, compare } from '../../../core/compare';
import { REPORTS_PREFIX } from '../../../core/enforcer-config';
import { FEATURE_GROUP_TYPE } from '../../../core/resource-types';
import { unknownsIn } from '../../../core/unknown';
import { locationOf } from '../../../stores/offline/location';
import { readEnforcer, STATE_MACHINE_TYPE } from '../evaluate/enforcer';
import { referenceTo } from '../evaluate/references';
import { retains, type Resource } from '../evaluate/resource';
import type { AccountReader } from '../load/account-reader';
import { textsIn } from '../load/deployed-template';
import { expiriesIn, soonerThan } from './bucket-expiries';
import { finding, valueUnknown, type PlanFinding } from './findings';

export const BUCKET_TYPE = 'AWS::S3::Bucket';
export const KEY_TYPE = 'AWS::KMS::Key';

const LIFECYCLE = 'LifecycleConfiguration';
const OFFLINE_URI = 'OfflineStoreConfig.S3StorageConfig.S3Uri';

/** The settings with which a bucket keeps what was deleted, each with the test for whether it is on. */
const KEEPING_SETTINGS: Readonly<Record<string, (bucket: unknown) => boolean>> = {
  Versioning: (bucket) => at(bucket, 'VersioningConfiguration.Status') === 'Enabled',
  Replication: (bucket) => textsIn(at(bucket, 'ReplicationConfiguration.Rules')).includes('Enabled'),
  'Object Lock': (bucket) => at(bucket, 'ObjectLockConfiguration.Rule') !== undefined,
};

/** A deployed bucket or key, and what the app declares in its place. */
export interface StorageChange {
  readonly before: Resource;
  readonly declared?: Resource;
  /** Whether it stays because it is in a nested stack that is retained. */
  readonly isStackRetained: boolean;
}

/** Data in a bucket, in words, and where it is. */
interface Contents {
  readonly what: string;
  readonly folder: string;
}

/**
 * Checks a bucket that holds offline history or an enforcer's reports. Any other has no findings.
 *
 * `deployed` are the deployed groups, tables and state machines of the planned stacks.
 */
export async function checkBucket(
  reader: AccountReader,
  change: StorageChange,
  deployed: readonly Resource[],
): Promise<PlanFinding[]> {
  const { before, declared } = change;
  const isGone = isDeleted(change);
  const kept = declared && !leavesStack(change) ? declared : before;
  const [now, then] = [at(kept.properties, LIFECYCLE), at(before.properties, LIFECYCLE)];
  const settings = Object.entries(KEEPING_SETTINGS).flatMap(([name, isOn]) =>
    isOn(kept.properties) && !isOn(before.properties) ? [name] : [],
  );
  const hasNewRules = compare(now, then) !== 'same';
  // Finding the contents describes every group, so an unchanged bucket doesn't.
  if (!isGone && !hasNewRules && settings.length === 0) return [];

  const found = await contentsOf(reader, before.physicalId ?? '', deployed);
  if (found.length === 0) return [];
  const contents = found.map(({ what }) => what);
  if (isGone) return [finding('bucket-deleted', { contents })];
  return [
    ...settings.map((setting) => finding('bucket-keeps-longer', { contents, setting })),
    ...(hasNewRules ? lifecycleFindings(now, then, found) : []),
  ];
}

/** Checks a KMS key, without which the groups and tables that use it can't be read. */
export async function checkKey(
  reader: AccountReader,
  change: StorageChange,
  deployed: readonly Resource[],
): Promise<PlanFinding[]> {
  if (!isDeleted(change)) return [];
  const usesKey = (settings: unknown): boolean =>
    textsIn(settings).some((text) => text.split('/').at(-1) === change.before.physicalId);
  const users = [
    ...deployed.filter(({ properties }) => usesKey(properties)).map(({ physicalId }) => physicalId ?? ''),
    ...(await reader.allGroups()).filter(usesKey).map(({ FeatureGroupName }) => FeatureGroupName),
  ];
  return users.length === 0 ? [] : [finding('key-deleted', { users: [...new Set(users)] })];
}

function leavesStack({ before, declared }: StorageChange): boolean {
  return !declared || compare(referenceTo(declared, before), before.physicalId) === 'different';
}

function isDeleted(change: StorageChange): boolean {
  const { before, declared, isStackRetained } = change;
  const policy = declared ? declared.updateReplacePolicy : before.deletionPolicy;
  return leavesStack(change) && !isStackRetained && !retains(policy);
}

function lifecycleFindings(now: unknown, then: unknown, found: readonly Contents[]): PlanFinding[] {
  if (unknownsIn([now, then]).length > 0) return [valueUnknown('A lifecycle rule', [now, then])];
  const changes = found.map(({ what, folder }) => {
    const [after, before] = [expiriesIn(now, folder), expiriesIn(then, folder)];
    return { what, sooner: soonerThan(after, before), later: soonerThan(before, after) };
  });
  const shortened = changes.filter(({ sooner }) => sooner.length > 0);
  const lengthened = changes.filter(({ later }) => later.length > 0).map(({ what }) => what);
  const expiries = shortened.flatMap(({ sooner }) => sooner);
  // A rule for noncurrent versions deletes only what was already deleted or overwritten.
  const current = expiries.find(({ isCurrent }) => isCurrent);
  const expiry = current ?? expiries[0];
  const contents = shortened.map(({ what }) => what);
  return [
    ...(expiry ? [finding('lifecycle-shortened', { contents, expiry }, current ? 'problem' : 'note')] : []),
    ...(lengthened.length > 0 ? [finding('bucket-keeps-longer', { contents: lengthened })] : []),
  ];
}

/** The live groups include those of other apps. The deployed ones include those of other accounts and regions. */
async function contentsOf(reader: AccountReader, bucket: string, deployed: readonly Resource[]): Promise<Contents[]> {
  const folderIn = (uri: unknown): string | undefined =>
    typeof uri === 'string' && `${uri}/`.startsWith(`s3://${bucket}/`)
      ? `${uri.replace(/\/+$/, '')}/`.slice(`s3://${bucket}/`.length)
      : undefined;
  const folders = new Map<string, string>();
  const add = (what: string, folder: string | undefined): unknown => folder !== undefined && folders.set(what, folder);
  const history = (name?: string): string => `the offline history of the group ${name}`;
  for (const resource of deployed) {
    const { type, physicalId, properties, path } = resource;
    if (type === FEATURE_GROUP_TYPE) add(history(physicalId), folderIn(at(properties, OFFLINE_URI)));
    const config = type === STATE_MACHINE_TYPE ? readEnforcer(resource) : undefined;
    if (at(config, 'reportBucket') === bucket) add(`the reports of ${path}`, REPORTS_PREFIX);
  }
  for (const group of await reader.allGroups()) {
    const folder = folderIn(at(group, OFFLINE_URI));
    add(history(group.FeatureGroupName), folder === undefined ? undefined : (locationOf(group)?.root ?? folder));
  }
  return [...folders].map(([what, folder]) => ({ what, folder }));
}
