import {
  GetRecordCommand,
  ResourceNotFound,
  UpdateRecordCommand,
} from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { refuseProblems } from '../core/problems';
import { MAX_UPDATED_FEATURES } from '../core/record-rules';
import { toTtlDuration } from '../core/ttl-duration';
import { faultOf } from './batch-error';
import { updateProblems } from './option-rules';
import type { PutResult, UpdateOptions } from './options';
import { decodeReply, ifLive } from './reads';
import type { ClientSettings } from './record-codec';
import { isDenied, retryIfNotFound } from './retries';
import { refuseInput } from './validation-error';
import { isExpiredOnArrival } from './writes';

export async function updateOne(group: ClientSettings, values: unknown, options: UpdateOptions): Promise<PutResult> {
  const subject = `${group.featureGroupName}.update()`;
  const problems: string[] = [];
  const { id, eventTimeMs, record } = group.codec.encode(values, problems, 'update');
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

  const command = new UpdateRecordCommand({
    FeatureGroupName: group.featureGroupName,
    RecordIdentifierValueAsString: id,
    Features: record,
    TargetStores: targetStores && [...targetStores],
    TtlDuration: ttl && toTtlDuration(ttl),
  });
  await retryIfNotFound(async () => {
    if (hasEventTime) await refuseIfGone(group, id, subject);
    await group.client.send(command);
  });
  return { expired: hasEventTime ? isExpiredOnArrival(group, eventTimeMs, ttl) : undefined };
}

/** AWS doesn't say that it refuses a record that has expired. If it doesn't, a new event time revives all its values. */
async function refuseIfGone(group: ClientSettings, id: string, subject: string): Promise<void> {
  const command = new GetRecordCommand({
    FeatureGroupName: group.featureGroupName,
    RecordIdentifierValueAsString: id,
    FeatureNames: [group.codec.timeName],
    ExpirationTimeResponse: 'Enabled',
  });
  const reply = await group.client.send(command).catch((error: unknown) => {
    if (!isDenied(faultOf(error))) throw error;
  });
  // A role that may only update has to leave this to AWS.
  if (!reply) return;
  const problems: string[] = [];
  const found = decodeReply(group, reply, problems);
  refuseProblems(subject, problems);
  if (ifLive(found, group.now().getTime())) return;
  throw new ResourceNotFound({
    message: `${subject}: the record is missing, deleted, expired or older than maxAge. Write it whole with put().`,
    $metadata: reply.$metadata,
  });
}
