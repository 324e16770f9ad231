import { createHash } from 'node:crypto';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  GetObjectTaggingCommand,
  PutObjectCommand,
  type GetObjectCommandInput,
  type GetObjectCommandOutput,
  type S3Client,
} from '@aws-sdk/client-s3';
import { callError, SafeError, type AwsError } from '../../engine/errors';
import { sourceOf, type ByteSource } from './parquet/find';
import type { Version } from './versions';

/** Up to this size, one request for all of a file is cheaper than two for its footer and one column. */
const WHOLE_READ_BYTES = 2 ** 20;

const ARCHIVE_CLASSES: readonly (string | undefined)[] = ['GLACIER', 'DEEP_ARCHIVE'];

/** S3's answers when an object is no longer the one that was listed or read. */
export const CHANGED = ['NoSuchKey', 'NoSuchVersion', 'PreconditionFailed', 'ConditionalRequestConflict'];

/** The current version of an object, with its settings. */
export interface StoredObject extends Omit<GetObjectCommandOutput, 'Body'> {
  readonly key: string;
  readonly bytes: Uint8Array;
}

/** The data files in one bucket. */
export class Objects {
  public constructor(
    private readonly s3: S3Client,
    private readonly Bucket: string,
  ) {}

  public async open(version: Version): Promise<ByteSource> {
    const { key: Key, id: VersionId, size, etag: IfMatch } = version;
    if (size <= WHOLE_READ_BYTES) return sourceOf(await this.read(version));
    // Without versioning, the object could be replaced between two ranges.
    const slice = async (start: number, end: number): Promise<ArrayBuffer> =>
      new Uint8Array((await this.get({ Key, VersionId, IfMatch, Range: `bytes=${start}-${end - 1}` })).bytes).buffer;
    return { byteLength: size, slice };
  }

  public async read({ key: Key, id: VersionId }: Version): Promise<Uint8Array> {
    return (await this.get({ Key, VersionId })).bytes;
  }

  /** It fails if the current version has another ETag. */
  public async readCurrent(Key: string, IfMatch: string | undefined): Promise<StoredObject> {
    const { output, bytes } = await this.get({ Key, IfMatch });
    return { ...output, key: Key, bytes };
  }

  /** Gives `source` other contents, unless it has changed. A write inherits nothing, so this sends its settings again. */
  public async replace(source: StoredObject, Body: Uint8Array, IfMatch = source.ETag): Promise<string | undefined> {
    const { Bucket } = this;
    const { key: Key, ServerSideEncryption, SSEKMSKeyId, BucketKeyEnabled, ContentType, Metadata } = source;
    // A restored object still shows its archive class. Written with that class, it could not be read back.
    const StorageClass = ARCHIVE_CLASSES.includes(source.StorageClass) ? undefined : source.StorageClass;
    // A reply counts the tags only for a caller who may read them, so it can't show that there are none.
    const { TagSet = [] } = await this.s3.send(new GetObjectTaggingCommand({ Bucket, Key }));
    const tags = TagSet.map(({ Key = '', Value = '' }) => [Key, Value].map(encodeURIComponent).join('='));
    const { ETag } = await this.s3
      .send(
        new PutObjectCommand({
          ...{ Bucket, Key, Body, IfMatch, ServerSideEncryption, SSEKMSKeyId, StorageClass, ContentType, Metadata },
          // Left out, the bucket's present default would apply.
          BucketKeyEnabled: ServerSideEncryption === 'aws:kms' ? BucketKeyEnabled === true : undefined,
          Tagging: tags.join('&') || undefined,
          ChecksumSHA256: createHash('sha256').update(Body).digest('base64'),
        }),
      )
      .catch(withoutKey);
    return ETag;
  }

  /** With versioning, this makes `source` a noncurrent version. */
  public async deleteCurrent({ key: Key, ETag: IfMatch }: StoredObject): Promise<void> {
    await this.s3.send(new DeleteObjectCommand({ Bucket: this.Bucket, Key, IfMatch }));
  }

  public async deleteVersion({ key: Key, id: VersionId }: Version): Promise<void> {
    await this.s3.send(new DeleteObjectCommand({ Bucket: this.Bucket, Key, VersionId }));
  }

  private async get(
    input: Omit<GetObjectCommandInput, 'Bucket'>,
  ): Promise<{ output: GetObjectCommandOutput; bytes: Uint8Array }> {
    const output = await this.s3.send(new GetObjectCommand({ Bucket: this.Bucket, ...input })).catch(withoutKey);
    const bytes = await output.Body?.transformToByteArray().catch(async (cause: AwsError) => {
      throw callError(cause, { action: 's3:GetObject', region: await this.s3.config.region() }, 'unavailable');
    });
    return { output, bytes: bytes ?? new Uint8Array() };
  }
}

/** S3's message can quote the key, and whoever wrote the file may have named it after a person. */
export function withoutKey(error: Error): never {
  const { name, kind, call, cause } = error as Partial<SafeError> & Error;
  if (call?.status === undefined || !/:(Get|Put)Object$/.test(call.action)) throw error;
  throw new SafeError(name, 'Its message is left out, because it might contain an identifier.', { kind, call, cause });
}
