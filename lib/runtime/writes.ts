import {
  BatchWriteRecordCommand,
  PutRecordCommand,
  type BatchWriteRecordEntry,
} from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { expiryOf, hasExpired } from '../core/event-time';
import { recordSizeProblems } from '../core/record-rules';
import type { Ttl } from '../core/ttl';
import { toTtlDuration } from '../core/ttl-duration';
import { BatchError, invalidRecord, stopAt, type RecordFailure, type Stop } from './batch-error';
import { BatchSender, UNPROCESSED, type Leftovers } from './batch-sender';
import { readExpiring, ttlUntil } from './kept-expiry';
import { listProblems, putManyProblems, putProblems } from './option-rules';
import type { KeepExpiryOptions, PutManyOptions, PutManyResult, PutOptions, PutResult } from './options';
import type { ClientSettings, EncodedRecord } from './record-codec';
import { retryIfNotFound } from './retries';
import { refuseInput } from './validation-error';
import { WriteQueue } from './write-queue';

interface Write extends PutResult {
  readonly id: string;
  readonly entry: BatchWriteRecordEntry;
}

type QueuedWrite = Write & Pick<RecordFailure, 'index' | 'input'>;

export async function putOne(group: ClientSettings, values: unknown, options: PutOptions): Promise<PutResult> {
  const problems: string[] = [];
  const encoded = encodeWhole(group, values, problems);
  refuseInput(`${group.featureGroupName}.put()`, [...problems, ...putProblems(options)]);
  const write = toWrite(group, values, encoded, options);
  await retryIfNotFound(() => group.client.send(new PutRecordCommand(write.entry)));
  return { expired: write.expired };
}

export async function putMany<Input>(
  group: ClientSettings,
  records: Iterable<Input> | AsyncIterable<Input>,
  options: PutManyOptions<Input> | KeepExpiryOptions,
): Promise<PutManyResult> {
  const subject = `${group.featureGroupName}.putMany()`;
  refuseInput(subject, [
    ...listProblems('records', records, [Symbol.iterator, Symbol.asyncIterator]),
    ...putManyProblems(options),
  ]);

  const result = { written: 0, expired: 0 };
  const failures: RecordFailure[] = [];
  const sender = new BatchSender();
  const queue = new WriteQueue<QueuedWrite>(group.concurrency, async (batch) => {
    const faults = await sender.send(
      batch.map(({ id }) => id),
      (ids) => putBatch(group, batch, ids),
    );
    for (const { id, index, input, expired } of batch) {
      const fault = faults.get(id);
      if (fault) failures.push({ index, input, ...fault });
      else result.written += 1;
      if (!fault && expired) result.expired += 1;
    }
  });

  let index = 0;
  let stop: Stop | undefined;
  try {
    for await (const input of records) {
      const problems: string[] = [];
      const write = options.keepExpiry
        ? prepareCopy(group, input, options, problems)
        : prepare(group, input, options, problems);
      if (write) await queue.add({ ...write, index, input });
      else failures.push({ index, input, ...invalidRecord(problems) });
      index += 1;
      if (!sender.hasGivenUp) continue;
      stop = stopAt(index);
      break;
    }
  } catch (cause) {
    stop = stopAt(index, { cause });
  }
  await queue.drain();
  if (stop || failures.length > 0) throw new BatchError(subject, failures, result, stop);
  return result;
}

/** Undefined if the record has problems. */
function prepare<Input>(
  group: ClientSettings,
  values: Input,
  { ttl, targetStores }: PutManyOptions<Input>,
  problems: string[],
): Write | undefined {
  const options = { ttl: typeof ttl === 'function' ? ttl(values) : ttl, targetStores };
  const encoded = encodeWhole(group, values, problems);
  if (typeof ttl === 'function') problems.push(...putProblems(options));
  return problems.length > 0 ? undefined : toWrite(group, values, encoded, options);
}

function prepareCopy(
  group: ClientSettings,
  input: unknown,
  { targetStores }: KeepExpiryOptions,
  problems: string[],
): Write | undefined {
  const { values, expiresAt } = readExpiring(input, problems) ?? {};
  if (!values) return undefined;
  problems.push(...group.unknownFeatures.copyProblems(values));
  const encoded = encodeWhole(group, values, problems);
  const ttl = ttlUntil(expiresAt, encoded.eventTimeMs, problems);
  return problems.length > 0 ? undefined : toWrite(group, values, encoded, { ttl, targetStores });
}

/** With the features that the values carry from a read. */
function encodeWhole(group: ClientSettings, values: unknown, problems: string[]): EncodedRecord {
  const encoded = group.codec.encode(values, problems);
  const carried = problems.length > 0 ? [] : group.unknownFeatures.toWriteBack(values as object, encoded.id);
  if (carried.length === 0) return encoded;
  const record = [...encoded.record, ...carried];
  problems.push(...recordSizeProblems(record));
  return { ...encoded, record };
}

function toWrite(
  group: ClientSettings,
  values: unknown,
  { id, eventTimeMs, record }: EncodedRecord,
  { ttl, targetStores }: PutOptions,
): Write {
  group.unknownFeatures.warnIfDropped(values as object, id);
  return {
    id,
    entry: {
      FeatureGroupName: group.featureGroupName,
      Record: record,
      TargetStores: targetStores && [...targetStores],
      TtlDuration: ttl && toTtlDuration(ttl),
    },
    expired:
      (targetStores?.includes('OnlineStore') ?? true) && isExpiredOnArrival(group, eventTimeMs, ttl ?? group.groupTtl),
  };
}

/** Undefined if that depends on a TTL that is not known. */
export function isExpiredOnArrival(group: ClientSettings, eventTimeMs: number, ttl?: Ttl): boolean | undefined {
  const isPast = (limit: Ttl): boolean => hasExpired(expiryOf(eventTimeMs, limit), group.now().getTime());
  return isPast(group.maxAge) || (ttl && isPast(ttl));
}

async function putBatch({ client, codec }: ClientSettings, batch: readonly Write[], ids: string[]): Promise<Leftovers> {
  const Entries = batch.filter(({ id }) => ids.includes(id)).map(({ entry }) => entry);
  const reply = await client.send(new BatchWriteRecordCommand({ Entries }));
  const leftovers: Leftovers = (reply.UnprocessedEntries ?? []).map(({ Record }) => [codec.idOf(Record), UNPROCESSED]);
  for (const { Entry, ErrorCode = 'Error', ErrorMessage = '' } of reply.Errors ?? []) {
    leftovers.push([codec.idOf(Entry?.Record), { code: ErrorCode, message: ErrorMessage }]);
  }
  return leftovers;
}
