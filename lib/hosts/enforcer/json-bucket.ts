import {
  DeleteObjectsCommand,
  GetObjectCommand,
  paginateListObjectsV2,
  PutObjectCommand,
  type S3Client,
} from '@aws-sdk/client-s3';
import { is, type GenericSchema } from 'valibot';
import { parseJson } from '../../core/json';
import { DamagedFileError, ignoring, SafeError } from '../../engine/errors';

/** A value as it was read or written. An object that doesn't exist has no member, and a damaged one has no value. */
export interface Stored<T> {
  readonly value?: T;
  readonly etag?: string;
  readonly damage?: DamagedFileError;
}

/** S3's answers to a conditional write that lost: to another write, to one in progress, or to a deletion. */
const CONFLICTS = ['PreconditionFailed', 'ConditionalRequestConflict', 'NoSuchKey'];

/** JSON values in one S3 bucket. */
export class JsonBucket {
  public constructor(
    private readonly s3: S3Client,
    private readonly Bucket: string,
  ) {}

  public async read<T>(Key: string, schema: GenericSchema<T>): Promise<Stored<T>> {
    const found = await this.s3.send(new GetObjectCommand({ Bucket: this.Bucket, Key })).catch(ignoring('NoSuchKey'));
    if (!found) return {};
    const value = parseJson((await found.Body?.transformToString()) ?? '');
    return is(schema, value) ? { value, etag: found.ETag } : { etag: found.ETag, damage: this.damageTo(Key) };
  }

  public damageTo(key: string): DamagedFileError {
    return new DamagedFileError(`s3://${this.Bucket}/${key}`);
  }

  public async write(Key: string, value: unknown): Promise<void> {
    await this.put(Key, value, {});
  }

  /** Writes only if the object is still as `before` found it. Undefined if it isn't. */
  public replace<T>(Key: string, before: Stored<unknown>, value: T): Promise<Stored<T> | undefined> {
    const condition = before.etag === undefined ? { IfNoneMatch: '*' } : { IfMatch: before.etag };
    return this.put(Key, value, condition).then((etag) => ({ value, etag }), ignoring(...CONFLICTS));
  }

  /** The keys below `Prefix`, a page at a time. With a `Delimiter`, the folders directly below it. */
  public async *list(Prefix: string, Delimiter?: '/'): AsyncGenerator<string[]> {
    for await (const page of paginateListObjectsV2({ client: this.s3 }, { Bucket: this.Bucket, Prefix, Delimiter })) {
      const names = Delimiter ? page.CommonPrefixes?.map((one) => one.Prefix) : page.Contents?.map(({ Key }) => Key);
      yield (names ?? []).map(String);
    }
  }

  public async removeAll(prefix: string): Promise<void> {
    for await (const keys of this.list(prefix)) {
      if (keys.length === 0) continue;
      const Delete = { Objects: keys.map((Key) => ({ Key })), Quiet: true };
      const { Errors: [refusal] = [] } = await this.s3.send(new DeleteObjectsCommand({ Bucket: this.Bucket, Delete }));
      if (refusal) throw new SafeError(String(refusal.Code), `S3 refused to delete a work file: ${refusal.Message}`);
    }
  }

  private async put(Key: string, value: unknown, condition: object): Promise<string | undefined> {
    const input = { Bucket: this.Bucket, Key, Body: JSON.stringify(value), ContentType: 'application/json' };
    return (await this.s3.send(new PutObjectCommand({ ...input, ...condition }))).ETag;
  }
}
