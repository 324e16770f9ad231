import { ListRecordsCommand } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { refuseProblems } from '../core/problems';
import { MAX_BATCH_GET, MAX_LIST_PAGE } from '../core/record-rules';
import { BatchError, stopAt, type RecordFailure, type Stop } from './batch-error';
import { BatchSender } from './batch-sender';
import { idsProblems } from './option-rules';
import type { IdsOptions } from './options';
import { ifLive, readBatches } from './reads';
import type { ClientSettings } from './record-codec';
import type { LiveRecord, RecordSchema } from './record-types';
import { retryIfNotFound } from './retries';
import { refuseInput } from './validation-error';

export async function* listIds(group: ClientSettings, options: IdsOptions): AsyncGenerator<unknown, void, undefined> {
  const subject = `${group.featureGroupName}.ids()`;
  refuseInput(subject, idsProblems(options));
  for await (const keys of listKeys(group, 1, options.includeSoftDeleted)) {
    const problems: string[] = [];
    const ids = keys.map((text) => group.codec.decodeId(text, problems));
    refuseProblems(subject, problems);
    yield* ids;
  }
}

export async function* listRecords(group: ClientSettings): AsyncGenerator<LiveRecord<RecordSchema>, void, undefined> {
  const failures: RecordFailure[] = [];
  const sender = new BatchSender();
  let index = 0;
  let stop: Stop | undefined;
  try {
    for await (const keys of listKeys(group, group.concurrency * MAX_BATCH_GET)) {
      const { found, faults } = await readBatches(group, keys, sender);
      group.unknownFeatures.warnOfListing();
      for (const key of keys) {
        const fault = faults.get(key);
        if (fault) failures.push({ index, input: key, ...fault });
        index += 1;
        // Checked for each record, since it may have expired while the caller worked on those before it.
        const record = fault ? undefined : ifLive(found.get(key), group.now().getTime());
        if (record) yield record;
      }
      if (!sender.hasGivenUp) continue;
      stop = stopAt(index);
      break;
    }
  } catch (cause) {
    if (failures.length === 0) throw cause;
    stop = stopAt(index, { cause });
  }
  if (failures.length > 0) throw new BatchError(`${group.featureGroupName}.records()`, failures, undefined, stop);
}

/** The identifiers as they are stored, in lists of at least `size`, except the last. */
async function* listKeys(
  { client, featureGroupName }: ClientSettings,
  size: number,
  includeSoftDeleted?: boolean,
): AsyncGenerator<string[], void, undefined> {
  const keys: string[] = [];
  let nextToken: string | undefined;
  do {
    const command = new ListRecordsCommand({
      FeatureGroupName: featureGroupName,
      MaxResults: MAX_LIST_PAGE,
      IncludeSoftDeletedRecords: includeSoftDeleted,
      NextToken: nextToken,
    });
    const page = await retryIfNotFound(() => client.send(command));
    keys.push(...(page.RecordIdentifiers ?? []));
    nextToken = page.NextToken;
    if (keys.length >= size || !nextToken) yield keys.splice(0);
  } while (nextToken);
}
