import { ListObjectVersionsCommand, type ObjectVersion, type S3Client } from '@aws-sdk/client-s3';

/** One version of an object, or a delete marker. */
export interface Version {
  readonly key: string;
  readonly id: string;
  readonly isCurrent: boolean;
  readonly size: number;
  readonly writtenAt: number;
  readonly etag?: string;
}

export interface Listing {
  readonly bucket: string;
  readonly prefix: string;
  /** Whether to give the folders directly below the prefix, in place of what is in them. */
  readonly byFolder: boolean;
  /** The key or folder after which to start. */
  readonly after?: string;
}

export interface Page {
  readonly versions: readonly Version[];
  readonly folders: readonly string[];
  /** The `after` of the next page, if there is one. */
  readonly next?: string;
}

/**
 * The next page of a listing, with every version of each key in it.
 *
 * It ends at a key, not at a version id: AWS doesn't say that a listing can go on from a version that has been deleted.
 */
export async function listPage(s3: S3Client, { bucket, prefix, byFolder, after }: Listing): Promise<Page> {
  const versions: Version[] = [];
  const folders: string[] = [];
  const request = { Bucket: bucket, Prefix: prefix, Delimiter: byFolder ? '/' : undefined };
  let markers: { KeyMarker?: string; VersionIdMarker?: string } = { KeyMarker: after };
  for (;;) {
    const page = await s3.send(new ListObjectVersionsCommand({ ...request, ...markers }));
    const { Versions = [], DeleteMarkers = [], CommonPrefixes = [] } = page;
    versions.push(...Versions.map(toVersion), ...DeleteMarkers.map(toVersion));
    folders.push(...CommonPrefixes.flatMap(({ Prefix }) => Prefix ?? []));
    if (!page.IsTruncated) return { versions, folders };

    const keys = [Versions, DeleteMarkers].map((list) => list.map(({ Key = '' }) => Key));
    // The last name may have more versions, so the next page has it. Earlier replies had only one name.
    const [last, next] = lastTwoOf(...keys, folders, versions[0] ? [versions[0].key] : []);
    const whole = versions.filter(({ key }) => key !== last);
    if (next !== undefined) return { versions: whole, folders: folders.filter((one) => one !== last), next };
    markers = { KeyMarker: page.NextKeyMarker, VersionIdMarker: page.NextVersionIdMarker };
  }
}

export async function* pagesOf(s3: S3Client, listing: Listing): AsyncGenerator<Page> {
  let { after } = listing;
  do {
    const page = await listPage(s3, { ...listing, after });
    yield page;
    after = page.next;
  } while (after !== undefined);
}

/** Every version of one object, and its delete markers. */
export async function versionsOf(s3: S3Client, bucket: string, key: string): Promise<Version[]> {
  // The key comes before any other that starts with it, so the first page has all of it.
  const { versions } = await listPage(s3, { bucket, prefix: key, byFolder: false });
  return versions.filter((version) => version.key === key);
}

/** The last name of these lists, and the one before it. S3 orders each list by its UTF-8 bytes. */
function lastTwoOf(...lists: readonly (readonly string[])[]): string[] {
  const ends = lists.flatMap((names) => [names.at(-1) ?? [], names.findLast((name) => name !== names.at(-1)) ?? []]);
  return [...new Set(ends.flat())].sort((one, other) => Buffer.compare(Buffer.from(other), Buffer.from(one)));
}

function toVersion({ Key = '', VersionId = 'null', IsLatest, Size = 0, LastModified, ETag }: ObjectVersion): Version {
  const writtenAt = LastModified?.getTime() ?? NaN;
  return { key: Key, id: VersionId, isCurrent: IsLatest === true, size: Size, writtenAt, etag: ETag };
}
