import type { DescribedGroup } from '../online/describe-group';

/** The one folder that belongs to a group. Nothing outside it is ever changed. */
export interface Location {
  readonly bucket: string;
  /** `PREFIX/ACCOUNT/sagemaker/REGION/offline-store/NAME-EPOCH/` */
  readonly root: string;
}

const RESOLVED_URI =
  /^s3:\/\/([^/]+)\/((?:.*\/)?\d{12}\/sagemaker\/[a-z0-9-]+\/offline-store\/([^/]+))(?:\/data)?\/?$/s;

/** Undefined unless SageMaker gives a folder in its documented layout, with this group's name. */
export function locationOf({ FeatureGroupName, OfflineStoreConfig }: DescribedGroup): Location | undefined {
  const [, bucket, root, folder] =
    RESOLVED_URI.exec(OfflineStoreConfig?.S3StorageConfig?.ResolvedOutputS3Uri ?? '') ?? [];
  return bucket && folder && isFolderOf(FeatureGroupName, folder) ? { bucket, root: `${root}/` } : undefined;
}

/** Whether `folder` is the name and a creation time. SageMaker ignores the case of a name. */
export function isFolderOf(groupName: string, folder: string): boolean {
  return /^(.+)-\d{10}$/.exec(folder)?.[1]?.toLowerCase() === groupName.toLowerCase();
}

export function uriOf({ bucket, root }: Location): string {
  return `s3://${bucket}/${root}`;
}

/** The key that `uri` names, if it is the group's folder or is in it. */
export function keyWithin(location: Location, uri: unknown): string | undefined {
  const normalized = typeof uri === 'string' ? uri.replace(/^s3a:/, 's3:') : undefined;
  if (normalized === undefined || !`${normalized}/`.startsWith(uriOf(location))) return undefined;
  return normalized.split('/').includes('..') ? undefined : normalized.slice(`s3://${location.bucket}/`.length);
}
