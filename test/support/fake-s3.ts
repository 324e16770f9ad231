import { createHash } from 'node:crypto';
import { S3 } from '@aws-sdk/client-s3';
import { FakeBucket, type BucketOptions, type ObjectVersion } from './fake-bucket';
import type { StepClock } from './fake-clock';
import { answeredBy, awsError } from './in-process';

const SETTINGS = 'ContentType Metadata ServerSideEncryption SSEKMSKeyId BucketKeyEnabled StorageClass Tagging'.split(
  ' ',
);
const PAGE = ['Prefix', 'Delimiter', 'MaxKeys'];

/** The members that the double understands. Any other is an error, so that none is silently ignored. */
const MEMBERS: Record<string, string[]> = {
  PutObject: ['Key', 'Body', 'IfMatch', 'IfNoneMatch', 'ChecksumSHA256', ...SETTINGS],
  GetObject: ['Key', 'IfMatch', 'VersionId', 'Range'],
  GetObjectTagging: ['Key'],
  HeadObject: ['Key', 'IfMatch'],
  DeleteObject: ['Key', 'VersionId', 'IfMatch'],
  DeleteObjects: ['Delete'],
  ListObjectsV2: [...PAGE, 'ContinuationToken', 'StartAfter'],
  ListObjectVersions: [...PAGE, 'KeyMarker', 'VersionIdMarker'],
  GetBucketVersioning: [],
  GetBucketReplication: [],
  GetBucketLifecycleConfiguration: [],
};

/** S3 in process. `client` is a real SDK client, and `call` answers for a client that you make. */
export class FakeS3 {
  readonly client = answeredBy(new S3(), (operation, input) => this.call(operation, input));
  readonly buckets = new Map<string, FakeBucket>();
  readonly calls: { operation: string; input: any }[] = [];
  /** Runs before each call. It may throw, wait or change a bucket. */
  beforeCall?: (operation: string, input: any) => unknown;
  /** The error code with which S3 refuses to delete an object, if it does. */
  refusalOf?: (key: string, versionId?: string) => string | undefined;
  pageSize = 1_000;

  constructor(private readonly clock: Pick<StepClock, 'now'>) {}

  createBucket(name: string, options: BucketOptions = {}): FakeBucket {
    this.buckets.set(name, new FakeBucket(this.clock, options));
    return this.bucket(name);
  }

  bucket(name: string): FakeBucket {
    return this.buckets.get(name) ?? fail('NoSuchBucket', 404);
  }

  async call(operation: string, input: any): Promise<any> {
    const known = MEMBERS[operation]?.concat('Bucket', 'ExpectedBucketOwner');
    if (!known) throw new TypeError(`FakeS3 has no ${operation}.`);
    const unknown = Object.keys(input).filter((member) => input[member] !== undefined && !known.includes(member));
    if (unknown.length > 0) throw new TypeError(`FakeS3 does not model ${unknown} of ${operation}.`);
    this.calls.push({ operation, input });
    await this.beforeCall?.(operation, input);
    return (this as any)[operation](this.bucket(input.Bucket), input);
  }

  private PutObject(bucket: FakeBucket, { Key, Body, IfMatch, IfNoneMatch, ChecksumSHA256, ...input }: any) {
    if (IfNoneMatch !== undefined && IfNoneMatch !== '*') fail('NotImplemented', 501);
    if (IfNoneMatch && bucket.current(Key)) fail('PreconditionFailed', 412);
    if (IfMatch) matching(bucket, Key, IfMatch);
    if (ChecksumSHA256 && ChecksumSHA256 !== createHash('sha256').update(Body).digest('base64')) fail('BadDigest', 400);
    const version = bucket.put(Key, Buffer.from(Body ?? ''));
    version.settings = Object.fromEntries(
      SETTINGS.filter((name) => input[name] !== undefined).map((name) => [name, input[name]]),
    );
    return { ETag: etagOf(version), VersionId: bucket.versioning && version.id };
  }

  private GetObject(bucket: FakeBucket, { Key, IfMatch, VersionId, Range }: any) {
    const version = matching(bucket, Key, IfMatch, VersionId);
    const { Tagging, ...settings } = version.settings ?? {};
    if (['GLACIER', 'DEEP_ARCHIVE'].includes(settings.StorageClass) && !version.isRestored)
      fail('InvalidObjectState', 403);
    const [first, last = Infinity] = Range?.match(/\d+/g).map(Number) ?? [0];
    const bytes = Buffer.from(
      typeof version.body === 'string' ? version.body : version.body!.subarray(first, last + 1),
    );
    const Body = { transformToString: async () => bytes.toString(), transformToByteArray: async () => bytes };
    const facts = { ETag: etagOf(version), ContentLength: bytes.length, LastModified: new Date(version.writtenAt) };
    return { ...settings, ...facts, Body, VersionId: bucket.versioning && version.id };
  }

  private GetObjectTagging(bucket: FakeBucket, { Key }: any) {
    const tags = new URLSearchParams(matching(bucket, Key).settings?.Tagging);
    return { TagSet: [...tags].map(([Key, Value]) => ({ Key, Value })) };
  }

  private HeadObject(bucket: FakeBucket, input: any) {
    if (!bucket.current(input.Key)) fail('NotFound', 404);
    return { ...this.GetObject(bucket, input), Body: undefined };
  }

  private DeleteObject(bucket: FakeBucket, { Key, VersionId, IfMatch }: any) {
    if (IfMatch) matching(bucket, Key, IfMatch);
    const error = this.remove(bucket, Key, VersionId);
    if (error) throw awsError(error.Code, error.Code === 'AccessDenied' ? 403 : 500, error.Message);
    return {};
  }

  private DeleteObjects(bucket: FakeBucket, { Delete: { Objects, Quiet } }: any) {
    if (!(Objects?.length >= 1 && Objects.length <= 1_000)) fail('MalformedXML', 400);
    const results = Objects.map((one: any) => ({ ...one, ...this.remove(bucket, one.Key, one.VersionId) }));
    return {
      Deleted: Quiet ? undefined : orAbsent(results.filter(({ Code }: any) => !Code)),
      Errors: orAbsent(results.filter(({ Code }: any) => Code)),
    };
  }

  private remove(bucket: FakeBucket, key: string, versionId?: string) {
    const Code = this.refusalOf?.(key, versionId);
    if (Code) return { Code, Message: `${Code} for ${key}` };
    if (bucket.isLocked(key, versionId)) {
      return { Code: 'AccessDenied', Message: 'Access Denied because object protected by object lock.' };
    }
    bucket.delete(key, versionId);
    return undefined;
  }

  private ListObjectsV2(bucket: FakeBucket, input: any) {
    const { ContinuationToken: token, StartAfter } = input;
    const after = token === undefined ? StartAfter : Buffer.from(token, 'base64').toString();
    const page = bucket.list({ ...this.pageOf(input), after, currentOnly: true });
    return {
      Contents: orAbsent(page.versions.map(listed)),
      CommonPrefixes: orAbsent(page.folders.map((Prefix) => ({ Prefix }))),
      KeyCount: page.versions.length + page.folders.length,
      IsTruncated: page.next !== undefined,
      NextContinuationToken: page.next && Buffer.from(page.next.key).toString('base64'),
    };
  }

  private ListObjectVersions(bucket: FakeBucket, input: any) {
    if (input.VersionIdMarker !== undefined && !input.KeyMarker) fail('InvalidArgument', 400);
    const page = bucket.list({ ...this.pageOf(input), after: input.KeyMarker, afterVersion: input.VersionIdMarker });
    const entry = (version: ObjectVersion) => ({
      ...listed(version),
      VersionId: version.id,
      IsLatest: bucket.versionsOf(version.key)[0] === version,
    });
    return {
      Versions: orAbsent(page.versions.filter(({ body }) => body !== undefined).map(entry)),
      DeleteMarkers: orAbsent(page.versions.filter(({ body }) => body === undefined).map(entry)),
      CommonPrefixes: orAbsent(page.folders.map((Prefix) => ({ Prefix }))),
      IsTruncated: page.next !== undefined,
      NextKeyMarker: page.next?.key,
      NextVersionIdMarker: page.next?.id,
    };
  }

  private GetBucketVersioning({ versioning }: FakeBucket) {
    return { Status: versioning };
  }

  private GetBucketReplication({ replication }: FakeBucket) {
    if (!replication) fail('ReplicationConfigurationNotFoundError', 404);
    return { ReplicationConfiguration: { Role: 'arn:aws:iam::123456789012:role/replication', Rules: replication } };
  }

  private GetBucketLifecycleConfiguration({ lifecycle }: FakeBucket) {
    return { Rules: lifecycle ?? fail('NoSuchLifecycleConfiguration', 404) };
  }

  private pageOf({ Prefix = '', Delimiter, MaxKeys = Infinity }: any) {
    return { prefix: Prefix, delimiter: Delimiter, size: Math.min(MaxKeys, this.pageSize) };
  }
}

function matching(bucket: FakeBucket, key: string, etag?: string, versionId?: string): ObjectVersion {
  const version =
    versionId === undefined
      ? (bucket.current(key) ?? fail('NoSuchKey', 404))
      : (bucket.versionsOf(key).find(({ id, body }) => id === versionId && body) ?? fail('NoSuchVersion', 404));
  return etag === undefined || etag === etagOf(version) ? version : fail('PreconditionFailed', 412);
}

function listed(version: ObjectVersion) {
  const { key, body, writtenAt } = version;
  const ETag = body === undefined ? undefined : etagOf(version);
  return { Key: key, LastModified: new Date(writtenAt), Size: body && Buffer.byteLength(body), ETag };
}

function etagOf(version: ObjectVersion): string {
  return (version.etag ??= `"${createHash('md5').update(version.body!).digest('hex')}"`);
}

/** The SDK leaves out a list that has no items. */
function orAbsent<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

function fail(name: string, status: number): never {
  throw awsError(name, status);
}
