import { setTimeout as sleep } from 'node:timers/promises';
import { DeleteRecordCommand } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { refuseProblems } from '../core/problems';
import type { TargetStore } from '../core/record-rules';
import { faultOf } from './batch-error';
import { deleteProblems } from './option-rules';
import type { DeleteOptions } from './options';
import { getRecord } from './reads';
import type { ClientSettings } from './record-codec';
import { isDeniedCode, isInvalid, retryIfNotFound } from './retries';
import { refuseInput } from './validation-error';

/** The pauses before each look at a deleted record. AWS doesn't say how long a read can still return it. */
const READ_BACK_PAUSES_MS = [0, 100, 400, 1_500];

/** AWS ignores a soft delete that is not later than the record, and answers as if it had worked. So we check. */
export async function deleteOne(group: ClientSettings, id: unknown, options: DeleteOptions): Promise<void> {
  const { featureGroupName, client, codec } = group;
  const subject = `${featureGroupName}.delete()`;
  const problems = deleteProblems(options);
  const key = codec.encodeId(id, problems);
  // The record may be from this very millisecond.
  const time = codec.encodeTime('eventTime', options?.eventTime ?? new Date(group.now().getTime() + 1), problems);
  refuseInput(subject, problems);

  const send = async (isHard: boolean, targetStores?: readonly TargetStore[]): Promise<void> => {
    const command = new DeleteRecordCommand({
      FeatureGroupName: featureGroupName,
      RecordIdentifierValueAsString: key,
      EventTime: time.text,
      DeletionMode: isHard ? 'HardDelete' : 'SoftDelete',
      TargetStores: targetStores && [...targetStores],
    });
    await retryIfNotFound(() => client.send(command));
  };
  const notDeleted = (recordTime: string, cause?: unknown): Error =>
    new Error(
      `${subject}: the record was not deleted, because the deletion's event time (${isoOf(time.epochMs)}) must be ` +
        `later than the record's${recordTime}. To delete it, pass a later eventTime with hard: true. ` +
        'A soft delete would block every write until that time.',
      { cause },
    );

  const { hard = false, targetStores } = options;
  if (hard || targetStores?.includes('OnlineStore') === false) return send(hard, targetStores);

  const storedMs = await storedEventTime(group, key, subject);
  if (storedMs === 'denied') {
    // Only a hard delete says that it was too early. The soft delete after it leaves the marker that blocks older writes.
    await send(true, ['OnlineStore']).catch((error: unknown) => {
      const fault = faultOf(error);
      if (!isInvalid(fault)) throw error;
      if (fault.code === 'ValidationException' || /event ?time/i.test(fault.message)) throw notDeleted('', error);
    });
    return send(false, targetStores);
  }

  if (storedMs !== undefined && storedMs >= time.epochMs) throw notDeleted(` (${isoOf(storedMs)})`);
  await send(false, targetStores);
  // AWS doesn't document how finely it compares two times, so one that is less than a second later may not count.
  if (storedMs === undefined || time.epochMs - storedMs >= 1_000) return;
  for (const pauseMs of READ_BACK_PAUSES_MS) {
    if (pauseMs > 0) await sleep(pauseMs);
    if ((await storedEventTime(group, key, subject)) !== storedMs) return;
  }
  throw notDeleted(` (${isoOf(storedMs)}), perhaps by a whole second`);
}

/** The event time of the online record, in epoch milliseconds. It ignores `maxAge`, which hides a record only from us. */
async function storedEventTime(
  group: ClientSettings,
  key: string,
  subject: string,
): Promise<number | 'denied' | undefined> {
  try {
    const reply = await retryIfNotFound(() => getRecord(group, key));
    if (!reply.Record?.length) return undefined;
    const problems: string[] = [];
    const epochMs = group.codec.eventTimeOf(reply.Record, problems);
    refuseProblems(subject, problems);
    return epochMs;
  } catch (error) {
    if (isDeniedCode(faultOf(error).code)) return 'denied';
    // The group has no online store. If the identifier is invalid instead, the deletion says so.
    if (isInvalid(faultOf(error))) return undefined;
    throw error;
  }
}

function isoOf(epochMs: number): string {
  return new Date(epochMs).toISOString();
}
