import { ListObjectVersionsCommand, type S3Client } from '@aws-sdk/client-s3';

/** One version of an object, or a delete marker. */
export interface Version {
  readonly key: string;
  readonly id: string;
  readonly isMarker: boolean;
  readonly isCurrent: boolean;
  readonly size: number;
  readonly writtenAt: number;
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
    versions.push(...Versions.map((one) => toVersion(one, false)), ...DeleteMarkers.map((one) => toVersion(one, true)));
    folders.push(...CommonPrefixes.flatMap(({ Prefix }) => Prefix ?? []));
    if (!page.IsTruncated) return { versions, folders };

    const [last, next] = [...new Set([...versions.map(({ key }) => key), ...folders])].sort(lastInS3First);
    if (next !== undefined) {
      return {
        versions: versions.filter(({ key }) => key !== last),
        folders: folders.filter((one) => one !== last),
        next,
      };
    }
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

/** S3 orders keys by their UTF-8 bytes. */
function lastInS3First(one: string, other: string): number {
  return Buffer.compare(Buffer.from(other), Buffer.from(one));
}

function toVersion(
  entry: { Key?: string; VersionId?: string; IsLatest?: boolean; Size?: number; LastModified?: Date },
  isMarker: boolean,
): Version {
  const { Key: key = '', VersionId: id = 'null', IsLatest, Size: size = 0, LastModified } = entry;
  return { key, id, isMarker, isCurrent: IsLatest === true, size, writtenAt: Number(LastModified) };
}
