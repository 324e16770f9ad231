import { gunzipSync } from 'node:zlib';
import { GetObjectCommand, HeadObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { isObject } from '../../core/problems';
import { isTemporary } from '../../engine/errors';
import { readAvro } from './avro';

/** A table that has never been vacuumed can have more metadata than a function has memory to parse. */
export const MAX_BYTES = 16 * 2 ** 20;

/** The members of Iceberg's `metadata.json` that matter here. */
export interface Metadata {
  readonly location?: string;
  readonly properties?: Readonly<Record<string, string>>;
  readonly refs?: object;
  readonly snapshots?: readonly { readonly 'timestamp-ms': number; readonly 'manifest-list'?: string }[];
  readonly 'partition-specs'?: readonly {
    readonly 'spec-id': number;
    readonly fields: readonly { readonly name: string }[];
  }[];
}

/** The members of an entry in a snapshot's manifest list that matter here. */
export interface Manifest {
  readonly manifest_path?: string;
  readonly partition_spec_id: number;
  /** 1 for a manifest of delete files. */
  readonly content?: number;
  /** For each partition field, of all files that the manifest names. That includes those that it marks as deleted. */
  readonly partitions?: readonly { readonly lower_bound?: string | null }[] | null;
}

/** The metadata, or the name of the error that prevented reading it. */
export function readMetadata(s3: S3Client, bucket: string, key: string): Promise<Metadata | string> {
  return readFile(s3, bucket, key, (bytes) => {
    const text = key.endsWith('.gz.metadata.json') ? gunzipSync(bytes, { maxOutputLength: MAX_BYTES }) : bytes;
    const metadata: unknown = JSON.parse(text.toString());
    return isMetadata(metadata) ? metadata : 'InvalidMetadata';
  });
}

/** The manifests of one snapshot, or the name of the error that prevented reading them. */
export function readManifestList(s3: S3Client, bucket: string, key: string): Promise<Manifest[] | string> {
  return readFile(s3, bucket, key, (bytes) => readAvro(bytes, MAX_BYTES).records as Manifest[]);
}

async function readFile<Value>(
  s3: S3Client,
  Bucket: string,
  Key: string,
  parse: (bytes: Buffer) => Value | string,
): Promise<Value | string> {
  try {
    const { ContentLength = 0 } = await s3.send(new HeadObjectCommand({ Bucket, Key }));
    if (ContentLength > MAX_BYTES) return 'TooLarge';
    const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key }));
    return parse(Buffer.from((await Body?.transformToByteArray()) ?? []));
  } catch (error) {
    if (isTemporary(error)) throw error;
    const { name, code } = error as NodeJS.ErrnoException;
    return code === 'ERR_BUFFER_TOO_LARGE' ? 'TooLarge' : name;
  }
}

function isMetadata(value: unknown): value is Metadata {
  if (!isObject(value)) return false;
  const { properties = {}, refs = {}, snapshots = [] } = value;
  return isObject(properties) && isObject(refs) && Array.isArray(snapshots) && snapshots.every(isObject);
}
