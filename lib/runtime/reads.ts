import {
  BatchGetRecordCommand,
  GetRecordCommand,
  type GetRecordCommandOutput,
  type GetRecordResponse,
} from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { expiryOf, hasExpired } from '../core/event-time';
import { refuseProblems, show } from '../core/problems';
import { MAX_BATCH_GET } from '../core/record-rules';
import { BatchError, invalidRecord, type Fault, type RecordFailure } from './batch-error';
import { BatchSender, checkAsked, UNPROCESSED, unreadIn, type Leftovers } from './batch-sender';
import type { LiveRecord, RecordSchema } from './record-types';
import type { ClientSettings } from './record-codec';
import { retryIfNotFound } from './retries';
import { refuseInput } from './validation-error';

export type Read = LiveRecord<RecordSchema> | undefined;

export interface Found {
  readonly record: LiveRecord<RecordSchema>;
  /** The earlier of its expiry and the end of `maxAge`, in epoch milliseconds. */
  readonly hiddenFrom: number;
}

export async function getOne(group: ClientSettings, id: unknown): Promise<Read> {
  const problems: string[] = [];
  const key = group.codec.encodeId(id, problems);
  refuseInput(`${group.featureGroupName}.get()`, problems);
  const reply = await retryIfNotFound(() => getRecord(group, key));
  const found = decodeReply(group, reply, problems);
  refuseProblems(`${group.featureGroupName}.get(${show(id)})`, problems);
  return ifLive(found, group.now().getTime());
}

export function getRecord(
  group: ClientSettings,
  key: string,
  featureNames?: string[],
): Promise<GetRecordCommandOutput> {
  return group.client.send(
    new GetRecordCommand({
      FeatureGroupName: group.featureGroupName,
      RecordIdentifierValueAsString: key,
      FeatureNames: featureNames,
      ExpirationTimeResponse: 'Enabled',
    }),
  );
}

export async function getMany(group: ClientSettings, ids: readonly unknown[]): Promise<Read[]> {
  const failures: RecordFailure[] = [];
  const keys = ids.map((input, index) => {
    const problems: string[] = [];
    const key = group.codec.encodeId(input, problems);
    if (problems.length === 0) return key;
    failures.push({ index, input, ...invalidRecord(problems) });
    return undefined;
  });

  const { found, faults } = await readBatches(group, keys, new BatchSender());

  // Checked after the last reply, since a record from the first may have expired meanwhile.
  const now = group.now().getTime();
  const records = keys.map((key, index) => {
    if (key === undefined) return undefined;
    const fault = faults.get(key);
    if (fault) failures.push({ index, input: ids[index], ...fault });
    return fault ? undefined : ifLive(found.get(key), now);
  });
  if (failures.length > 0) throw new BatchError(`${group.featureGroupName}.getMany()`, failures, records);
  return records;
}

/** Reads each different key once, in several calls at a time. */
export async function readBatches(
  group: ClientSettings,
  keys: readonly (string | undefined)[],
  sender: BatchSender,
): Promise<{ found: Map<string, Found | undefined>; faults: Map<string, Fault> }> {
  const unique = [...new Set(keys)].filter((key) => key !== undefined);
  const found = new Map<string, Found | undefined>();
  const faults = new Map<string, Fault>();
  let next = 0;
  const work = async (): Promise<void> => {
    while (next < unique.length) {
      const batch = unique.slice(next, (next += MAX_BATCH_GET));
      for (const [key, fault] of await sender.send(batch, (some) => getBatch(group, some, found))) {
        faults.set(key, fault);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(group.concurrency, unique.length) }, work));
  return { found, faults };
}

async function getBatch(
  group: ClientSettings,
  keys: string[],
  found: Map<string, Found | undefined>,
): Promise<Leftovers> {
  const reply = await group.client.send(
    new BatchGetRecordCommand({
      Identifiers: [{ FeatureGroupName: group.featureGroupName, RecordIdentifiersValueAsString: keys }],
      ExpirationTimeResponse: 'Enabled',
    }),
  );
  const asked = new Set(keys);
  const leftovers: Leftovers = [];
  for (const one of reply.Records ?? []) {
    const key = checkAsked(one.RecordIdentifierValueAsString, asked);
    const problems: string[] = [];
    found.set(key, decodeReply(group, one, problems));
    if (problems.length > 0) leftovers.push([key, invalidRecord(problems)]);
  }
  return [...leftovers, ...unreadIn(reply, UNPROCESSED)];
}

export function decodeReply(
  { codec, maxAge, unknownFeatures }: ClientSettings,
  { Record, ExpiresAt }: GetRecordResponse,
  problems: string[],
): Found | undefined {
  if (!Record?.length) return undefined;
  const expiresAt = ExpiresAt ? new Date(ExpiresAt) : undefined;
  const expiry = expiresAt?.getTime() ?? Infinity;
  if (Number.isNaN(expiry)) problems.push(`ExpiresAt is ${show(ExpiresAt)}, so the record may have expired.`);
  const tooOldFrom = maxAge.isNone ? Infinity : expiryOf(codec.eventTimeOf(Record, problems), maxAge);
  const [values, unknown] = [codec.decode(Record, problems), codec.unknownIn(Record)];
  if (unknown.length > 0) unknownFeatures.attach(values, codec.idOf(Record), unknown);
  return { record: { values, expiresAt }, hiddenFrom: Math.min(expiry, tooOldFrom) };
}

/** AWS deletes in the background, and doesn't promise to hide a record until then. */
export function ifLive(found: Found | undefined, now: number): Read {
  return found && !hasExpired(found.hiddenFrom, now) ? found.record : undefined;
}
