import type { LifecycleRule, ReplicationRule } from '@aws-sdk/client-s3';
import type { StepClock } from './fake-clock';
import { awsError } from './in-process';

export interface BucketOptions {
  readonly versioning?: 'Enabled' | 'Suspended';
  readonly replication?: ReplicationRule[];
  /** Only read back, never applied. */
  readonly lifecycle?: LifecycleRule[];
}

export interface ObjectVersion {
  readonly key: string;
  /** "null" for an object that was written without versioning. */
  readonly id: string;
  /** Absent in a delete marker. */
  readonly body?: string | Buffer;
  readonly writtenAt: number;
  /** Object Lock protects the version until this time. */
  lockedUntil?: number;
  /** Members of the `PutObject` request, such as `SSEKMSKeyId`, `StorageClass` and `Tagging`. */
  settings?: Record<string, any>;
  /** An archived version has a temporary copy that can be read. */
  isRestored?: boolean;
  etag?: string;
}

/** The `settings` of an object that was written with this KMS key, if any. */
export const encryptedWith = (SSEKMSKeyId?: string) =>
  SSEKMSKeyId ? { ServerSideEncryption: 'aws:kms', SSEKMSKeyId } : undefined;

interface Listing {
  readonly prefix: string;
  readonly delimiter?: string;
  readonly size: number;
  readonly after?: string;
  readonly afterVersion?: string;
  readonly currentOnly?: boolean;
}

/** The contents of one bucket of `FakeS3`. Tests use it directly to set up and to look. */
export class FakeBucket {
  versioning?: BucketOptions['versioning'];
  replication?: ReplicationRule[];
  lifecycle?: LifecycleRule[];

  /** Newest version first. */
  private readonly objects = new Map<string, ObjectVersion[]>();
  private sortedKeys?: string[];
  private versionCount = 0;

  constructor(
    private readonly clock: Pick<StepClock, 'now'>,
    options: BucketOptions,
  ) {
    Object.assign(this, options);
  }

  put(key: string, body: string | Buffer = 'data'): ObjectVersion {
    return this.add(key, body);
  }

  /** Without a version id, a bucket with versioning only gets a delete marker. */
  delete(key: string, versionId?: string): void {
    if (versionId === undefined && this.versioning) return void this.add(key);
    const left = this.versionsOf(key).filter(({ id }) => id !== (versionId ?? 'null'));
    if (this.objects.has(key)) this.objects.set(key, left);
  }

  versionsOf(key: string): ObjectVersion[] {
    return this.objects.get(key) ?? [];
  }

  current(key: string): ObjectVersion | undefined {
    const [latest] = this.versionsOf(key);
    return latest?.body === undefined ? undefined : latest;
  }

  /** The keys that have any version or delete marker, in order. */
  keys(): string[] {
    return this.sorted().filter((key) => this.versionsOf(key).length > 0);
  }

  isLocked(key: string, versionId?: string): boolean {
    return this.versionsOf(key).some(({ id, lockedUntil = 0 }) => id === versionId && lockedUntil > this.clock.now());
  }

  list(listing: Listing) {
    const versions: ObjectVersion[] = [];
    const folders: string[] = [];
    let last: { key: string; id?: string } | undefined;
    for (const entry of this.entries(listing)) {
      if (versions.length + folders.length === listing.size) return { versions, folders, next: last };
      if (typeof entry === 'string') folders.push(entry);
      else versions.push(entry);
      last = typeof entry === 'string' ? { key: entry } : entry;
    }
    return { versions, folders, next: undefined };
  }

  private *entries({ prefix, delimiter, after = '', afterVersion, currentOnly }: Listing) {
    let lastFolder = after;
    for (const key of this.sorted()) {
      if (!key.startsWith(prefix) || key < after || (key === after && afterVersion === undefined)) continue;
      let versions = currentOnly ? [this.current(key) ?? []].flat() : this.versionsOf(key);
      if (key === after) {
        // AWS doesn't document a marker whose version has been deleted, so the double takes the strict reading.
        const index = versions.findIndex(({ id }) => id === afterVersion);
        if (index < 0) throw awsError('InvalidArgument', 400, 'Invalid version id specified');
        versions = versions.slice(index + 1);
      }
      const end = delimiter ? key.indexOf(delimiter, prefix.length) : -1;
      const folder = end < 0 ? undefined : key.slice(0, end + delimiter!.length);
      if (folder === undefined) yield* versions;
      else if (versions.length > 0 && folder > lastFolder) yield (lastFolder = folder);
    }
  }

  private add(key: string, body?: string | Buffer): ObjectVersion {
    const id = this.versioning === 'Enabled' ? `v${++this.versionCount}` : 'null';
    const version = { key, id, body, writtenAt: this.clock.now() };
    if (!this.objects.has(key)) this.sortedKeys = undefined;
    this.objects.set(key, [version, ...this.versionsOf(key).filter((other) => other.id !== id)]);
    return version;
  }

  private sorted(): string[] {
    return (this.sortedKeys ??= [...this.objects.keys()].sort());
  }
}
