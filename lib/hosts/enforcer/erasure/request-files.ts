import { DeleteObjectCommand, GetObjectCommand, paginateListObjectsV2 } from '@aws-sdk/client-s3';
import * as v from 'valibot';
import { LEDGER_COPY_KEY, LEDGER_KEY, REQUESTS_PREFIX } from '../../../core/erasure';
import { WORK_PREFIX, type Run } from '../../../core/enforcer-protocol';
import { listAll } from '../../../engine/concurrency';
import { ignoring, SafeError } from '../../../engine/errors';
import { CHANGED, withoutKey } from '../../../stores/offline/objects';
import { JsonBucket, type Stored } from '../json-bucket';
import { runId, type Invocation } from '../run';

const BATCHES_PREFIX = `${WORK_PREFIX}erase/requests/`;

/** A request's file as a listing shows it. Its key is the submitter's text, so it is treated like an identifier. */
const REQUEST_FILE = v.object({ key: v.string(), etag: v.string(), size: v.number(), receivedAt: v.number() });

const ENTRY = v.object({
  ...REQUEST_FILE.entries,
  /** Random, so that it says nothing about the request. */
  id: v.string(),
  reference: v.optional(v.string()),
  subject: v.optional(v.string()),
  identifiers: v.number(),
  /** The keys of all targets that have had its subject. Each has to be settled, even if it is removed. */
  targets: v.optional(v.array(v.string())),
  /** For each target that has a history of it: the bases on which the people may still be. */
  histories: v.optional(v.record(v.string(), v.array(v.string()))),
  problem: v.optional(v.string()),
  /** A digest of its receipt, once the end of a run has written that. */
  receipt: v.optional(v.string()),
  /** Set once its last receipt is written. Only its file is then left to delete. */
  isClosed: v.optional(v.boolean()),
  /** Set if someone else has deleted or replaced its file. */
  isWithdrawn: v.optional(v.boolean()),
});

/** The requests that an enforcer has read, and how many more are waiting. */
const LEDGER = v.object({ formatVersion: v.literal(1), requests: v.array(ENTRY), waiting: v.number() });

/** The requests of one run. One file, because each invocation of each worker reads it. */
const BATCH = v.array(
  v.object({ id: v.string(), subject: v.string(), identifiers: v.custom<string[]>(Array.isArray) }),
);
const BATCH_RUN = v.object({ executionArn: v.string() });

export type RequestFile = v.InferOutput<typeof REQUEST_FILE>;
export type Entry = v.InferOutput<typeof ENTRY>;
export type Ledger = v.InferOutput<typeof LEDGER>;
export type Batch = v.InferOutput<typeof BATCH>;

/** The S3 objects that hold erasure requests. */
export class RequestFiles {
  private readonly bucket: JsonBucket;
  private readonly Bucket: string;

  public constructor(private readonly invocation: Invocation) {
    this.Bucket = invocation.config.workBucket;
    this.bucket = new JsonBucket(invocation.s3, this.Bucket);
  }

  public get uri(): string {
    return `s3://${this.Bucket}/${REQUESTS_PREFIX}`;
  }

  /** Oldest first. The console writes an empty object for a folder. */
  public async list(): Promise<RequestFile[]> {
    const pages = paginateListObjectsV2(
      { client: this.invocation.s3 },
      { Bucket: this.Bucket, Prefix: REQUESTS_PREFIX },
    );
    return (await listAll(pages, (page) => page.Contents))
      .map(({ Key = '', ETag = '', Size = 0, LastModified }) => ({
        key: Key,
        etag: ETag,
        size: Size,
        receivedAt: Number(LastModified?.getTime()),
      }))
      .filter(({ key, size }) => size > 0 || !key.endsWith('/'))
      .sort((one, other) => one.receivedAt - other.receivedAt);
  }

  /** Undefined if it has changed since it was listed. */
  public async read({ key: Key, etag: IfMatch }: RequestFile): Promise<Uint8Array | undefined> {
    const command = new GetObjectCommand({ Bucket: this.Bucket, Key, IfMatch });
    const found = await this.invocation.s3
      .send(command)
      .catch(ignoring(...CHANGED))
      .catch(withoutKey);
    return found?.Body?.transformToByteArray();
  }

  public async remove({ key: Key, etag: IfMatch }: RequestFile): Promise<void> {
    await this.invocation.s3
      .send(new DeleteObjectCommand({ Bucket: this.Bucket, Key, IfMatch }))
      .catch(ignoring(...CHANGED));
  }

  /** Whether each of these requests still has its file. */
  public async areAllPresent(ids: readonly string[]): Promise<boolean> {
    const entries = await this.readEntries();
    const listed = new Set((await this.list()).map(nameOf));
    const present = new Set(entries.filter((entry) => listed.has(nameOf(entry))).map(({ id }) => id));
    return ids.every((id) => present.has(id));
  }

  /** If it is lost or damaged, the value comes from its copy, so that the open requests keep their receipts. */
  public async readLedger(): Promise<Stored<Ledger>> {
    const stored = await this.bucket.read(LEDGER_KEY, LEDGER);
    return stored.value ? stored : { ...stored, value: (await this.bucket.read(LEDGER_COPY_KEY, LEDGER)).value };
  }

  /** For a run that has read the requests. If the ledger has gone since, only the next run can make a new one. */
  public async readEntries(): Promise<Entry[]> {
    return orNoRequests((await this.readLedger()).value).requests;
  }

  /** False if another run has written it meanwhile. */
  public async replaceLedger(before: Stored<Ledger>, ledger: Omit<Ledger, 'formatVersion'>): Promise<boolean> {
    const written = await this.bucket.replace(LEDGER_KEY, before, { formatVersion: 1, ...ledger });
    if (written) await this.bucket.write(LEDGER_COPY_KEY, written.value);
    return written !== undefined;
  }

  public async writeBatch(run: Run, batch: Batch): Promise<void> {
    await this.bucket.write(`${batchFolder(run)}run.json`, { executionArn: run.executionArn });
    await this.bucket.write(`${batchFolder(run)}identifiers.json`, batch);
  }

  public async readBatch(run: Run): Promise<Batch> {
    return orNoRequests((await this.bucket.read(`${batchFolder(run)}identifiers.json`, BATCH)).value);
  }

  /**
   * Throws if another run is writing receipts, and the state machine then tries again. Otherwise the slower run
   * could replace a last receipt with an older one. Each run leaves its mark first, so one of two sees the other's.
   */
  public async claimReceipts(run: Run): Promise<void> {
    const own = `${batchFolder(run)}closing.json`;
    await this.bucket.write(own, { executionArn: run.executionArn });
    for await (const folders of this.bucket.list(BATCHES_PREFIX, '/')) {
      for (const folder of folders.filter((one) => one !== batchFolder(run))) {
        const { value: other } = await this.bucket.read(`${folder}closing.json`, BATCH_RUN);
        if (!other || !(await this.invocation.deployment.isRunning(other.executionArn))) continue;
        await this.bucket.removeAll(own);
        throw new SafeError('ReceiptsBusy', 'Another run is writing the receipts.');
      }
    }
  }

  /** This run's, and those that ended runs have left. */
  public async removeBatches(run: Run): Promise<void> {
    for await (const folders of this.bucket.list(BATCHES_PREFIX, '/')) {
      for (const folder of folders) {
        const other = folder === batchFolder(run) ? undefined : await this.bucket.read(`${folder}run.json`, BATCH_RUN);
        if (other?.value && (await this.invocation.deployment.isRunning(other.value.executionArn))) continue;
        await this.bucket.removeAll(folder);
      }
    }
  }
}

/** A file that is written again is another request, even under the same key. */
export function nameOf({ key, etag, receivedAt }: RequestFile): string {
  return JSON.stringify([key, etag, receivedAt]);
}

function orNoRequests<Value>(value: Value | undefined): Value {
  if (value) return value;
  throw new SafeError('NoRequests', 'This run could not read the erasure requests.');
}

function batchFolder(run: Run): string {
  return `${BATCHES_PREFIX}${runId(run)}/`;
}
