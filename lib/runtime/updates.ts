import {
  ResourceNotFound,
  UpdateRecordCommand,
  type FeatureValue,
} from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { refuseProblems } from '../core/problems';
import { MAX_UPDATED_FEATURES } from '../core/record-rules';
import { toTtlDuration } from '../core/ttl-duration';
import { faultOf } from './batch-error';
import { updateProblems } from './option-rules';
import type { PutResult, UpdateOptions } from './options';
import { decodeReply, getRecord, ifLive } from './reads';
import type { ClientSettings } from './record-codec';
import { isDeniedCode, retryIfNotFound } from './retries';
import { refuseInput } from './validation-error';
import { isExpiredOnArrival } from './writes';

export async function updateOne(group: ClientSettings, values: unknown, options: UpdateOptions): Promise<PutResult> {
  const subject = `${group.featureGroupName}.update()`;
  const problems: string[] = [];
  const encoded = group.codec.encode(values, problems, 'update');
  const { id, eventTimeMs, record } = encoded;
  refuseInput(subject, [...problems, ...updateProblems(options)]);
  const { ttl, targetStores } = options;
  const hasEventTime = !Number.isNaN(eventTimeMs);
  if (record.length === 0) problems.push('the record has only its identifier. Add the features to change.');
  if (record.length > MAX_UPDATED_FEATURES) {
    problems.push(
      `the update has ${record.length} features, but at most ${MAX_UPDATED_FEATURES} are allowed. Use put().`,
    );
  }
  if (ttl && !hasEventTime) {
    problems.push(
      `ttl needs ${group.codec.timeName}, from which it counts. Add the record's event time, or a later one.`,
    );
  }
  refuseInput(subject, problems);

  await retryIfNotFound(async () => {
    const stored = hasEventTime ? await readLiveTime(group, id, subject) : undefined;
    await group.client.send(
      new UpdateRecordCommand({
        FeatureGroupName: group.featureGroupName,
        RecordIdentifierValueAsString: id,
        // A time that was read and then cut to milliseconds would be older than the record, and AWS refuses that.
        Features: stored ? group.codec.withStoredTime(encoded, stored) : record,
        TargetStores: targetStores && [...targetStores],
        TtlDuration: ttl && toTtlDuration(ttl),
      }),
    );
  });
  return { expired: hasEventTime ? isExpiredOnArrival(group, eventTimeMs, ttl) : undefined };
}

/**
 * The stored event time, as a record with one feature.
 *
 * It throws if the record has expired. AWS doesn't say that it refuses that, and a new event time would revive it.
 */
async function readLiveTime(group: ClientSettings, id: string, subject: string): Promise<FeatureValue[]> {
  const reply = await getRecord(group, id, [group.codec.timeName]).catch((cause: unknown) => {
    if (!isDeniedCode(faultOf(cause).code)) throw cause;
    throw new Error(
      `${subject}: sagemaker:GetRecord was denied. An update with ${group.codec.timeName} reads the record first, so ` +
        "that it doesn't revive one that has expired. Grant readRecords(), or use put().",
      { cause },
    );
  });
  const problems: string[] = [];
  const found = decodeReply(group, reply, problems);
  refuseProblems(subject, problems);
  if (ifLive(found, group.now().getTime())) return reply.Record as FeatureValue[];
  throw new ResourceNotFound({
    message: `${subject}: the record is missing, deleted, expired or older than maxAge. Write it whole with put().`,
    $metadata: reply.$metadata,
  });
}
