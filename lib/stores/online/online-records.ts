import {
  BatchGetRecordCommand,
  DeleteRecordCommand,
  ListRecordsCommand,
  type BatchGetRecordResultDetail,
  type SageMakerFeatureStoreRuntimeClient,
} from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { formatEventTime, readStoredEventTime } from '../../core/event-time';
import type { FeatureType } from '../../core/feature';
import { show } from '../../core/problems';
import { MAX_BATCH_GET } from '../../core/record-rules';
import { isTemporary, SafeError } from '../../engine/errors';
import { Retries, withRetries } from '../../engine/retries';
import type { StepContext } from '../../engine/step';
import type { Fault } from '../../runtime/batch-error';
import { UNPROCESSED, unreadIn } from '../../runtime/batch-sender';
import { maxCallsFor } from '../../runtime/retries';
import type { DescribedGroup } from './describe-group';
import type { Problem } from './failed-records';

/** Epoch milliseconds. `expiry` is `Infinity` for a record with no TTL. */
export interface RecordTimes {
  readonly eventTime: number;
  readonly expiry: number;
  /** The text of each feature that was asked for, if any was. */
  readonly values?: readonly (string | undefined)[];
}

export type ReadResult = RecordTimes | Problem;

export interface ListedPage {
  readonly ids: string[];
  /** Undefined on the last page. */
  readonly nextToken?: string;
}

export const INVALID_EVENT_TIME = 'InvalidEventTime';

/** About 5 seconds, so that a few records don't hold up the others. */
const MAX_ATTEMPTS_FOR_A_RECORD = 7;
/** Reading every record costs money, and is of no use if all are refused. */
const MAX_FAILED_BATCHES = 100;

/** The online store of one group. It reads no feature but the event time and `features`. */
export class OnlineRecords {
  private readonly FeatureGroupName: string;
  private readonly timeName: string | undefined;
  private readonly timeType: `${FeatureType}`;
  private failedBatchesInARow = 0;

  public constructor(
    private readonly client: SageMakerFeatureStoreRuntimeClient,
    group: Pick<DescribedGroup, 'foundAs' | 'EventTimeFeatureName' | 'FeatureDefinitions'>,
    private readonly features: readonly string[] = [],
  ) {
    this.FeatureGroupName = group.foundAs;
    this.timeName = group.EventTimeFeatureName;
    this.timeType =
      group.FeatureDefinitions?.find(({ FeatureName }) => FeatureName === this.timeName)?.FeatureType ?? 'String';
  }

  /** One page of identifiers, the soft-deleted ones included. */
  public async list(MaxResults: number, NextToken: string | undefined, context: StepContext): Promise<ListedPage> {
    const input = { FeatureGroupName: this.FeatureGroupName, MaxResults, NextToken, IncludeSoftDeletedRecords: true };
    const page = await withRetries(this.client, context).send(new ListRecordsCommand(input));
    return { ids: [...new Set(page.RecordIdentifiers)], nextToken: page.NextToken || undefined };
  }

  /** A record that is deleted or expired is left out. An outage throws, and makes no record unreadable. */
  public async read(ids: readonly string[], context: StepContext): Promise<Map<string, ReadResult>> {
    const unique = [...new Set(ids)];
    const results = new Map<string, ReadResult>();
    // A page of the InMemory tier can be longer than was asked for.
    while (unique.length > 0) await this.readBatch(unique.splice(0, MAX_BATCH_GET), results, context);
    return results;
  }

  /** AWS refuses this if the record's event time is later than `time`. If the two are equal, it may do either. */
  public async hardDelete(id: string, time: number, context: StepContext): Promise<void> {
    const command = new DeleteRecordCommand({
      FeatureGroupName: this.FeatureGroupName,
      RecordIdentifierValueAsString: id,
      EventTime: formatEventTime(time, this.timeType),
      DeletionMode: 'HardDelete',
      // An offline marker would carry this time, and so tell point-in-time queries that the record never existed.
      TargetStores: ['OnlineStore'],
    });
    await withRetries(this.client, context).send(command);
  }

  private async readBatch(ids: string[], results: Map<string, ReadResult>, context: StepContext): Promise<void> {
    const faults = new Map<string, Fault>();
    const retries = new Retries(context);
    for (let pending = ids; pending.length > 0;) {
      const latest = await this.get(pending, results, context);
      for (const id of pending) faults.delete(id);
      for (const [id, fault] of latest) faults.set(id, fault);
      const again = [...latest].filter(([, fault]) => maxCallsFor(fault) > 1);
      if (again.length === pending.length) {
        const outage = again.find(([, fault]) => faults.size === ids.length || isAboutGroup(fault))?.[1];
        if (!outage && retries.attempts === MAX_ATTEMPTS_FOR_A_RECORD) break;
        if (!(await retries.mayTryAgain())) {
          const message = `BatchGetRecord kept returning records unread (${outage?.code ?? 'InternalFailure'}).`;
          throw new SafeError('RecordsUnread', message, { kind: 'unavailable' });
        }
      }
      pending = again.map(([id]) => id);
    }
    this.failedBatchesInARow = faults.size === ids.length ? this.failedBatchesInARow + 1 : 0;
    if (this.failedBatchesInARow >= MAX_FAILED_BATCHES) {
      const codes = [...new Set([...faults.values()].map(({ code }) => code))].join(', ');
      const fix = "Check the permissions on the group, and on its online store's KMS key.";
      throw new SafeError(
        'RecordsRefused',
        `${MAX_FAILED_BATCHES} batches of records in a row could not be read (${codes}).`,
        { fix },
      );
    }
    for (const [id, { code, message }] of faults) results.set(id, { errorName: code, message });
  }

  /** One call. It adds the records to `results`, and returns the faults. */
  private async get(
    ids: string[],
    results: Map<string, ReadResult>,
    context: StepContext,
  ): Promise<Map<string, Fault>> {
    const { FeatureGroupName, timeName } = this;
    const FeatureNames = [...new Set([String(timeName), ...this.features])];
    const command = new BatchGetRecordCommand({
      Identifiers: [{ FeatureGroupName, RecordIdentifiersValueAsString: ids, FeatureNames }],
      ExpirationTimeResponse: 'Enabled',
    });
    const reply = await withRetries(this.client, context).send(command);
    const asked = new Set(ids);
    const checked = (id: string | undefined): string => {
      if (id !== undefined && asked.has(id)) return id;
      throw new SafeError('UnexpectedReply', 'BatchGetRecord answered about a record that was not in the request.');
    };
    for (const record of reply.Records ?? []) {
      if (record.Record?.length) results.set(checked(record.RecordIdentifierValueAsString), this.timesOf(record));
    }
    return new Map(unreadIn(reply, UNPROCESSED).map(([id, fault]) => [checked(id), fault]));
  }

  private timesOf({ Record, ExpiresAt }: BatchGetRecordResultDetail): ReadResult {
    const valueOf = (name?: string): string | undefined =>
      Record?.find(({ FeatureName }) => FeatureName === name)?.ValueAsString ?? undefined;
    const text = valueOf(this.timeName);
    const eventTime = readStoredEventTime(String(text), this.timeType);
    if (eventTime === undefined) {
      return { errorName: INVALID_EVENT_TIME, message: `Its event time is ${show(text)}, so its age is unknown.` };
    }
    // An expiry that can't be read must not pass for an early one.
    const expiry = Date.parse(String(ExpiresAt));
    const times = { eventTime, expiry: Number.isNaN(expiry) ? Infinity : expiry };
    return this.features.length > 0 ? { ...times, values: this.features.map(valueOf) } : times;
  }
}

/** Whether AWS refused a listing's token from an earlier step. It doesn't say how long a token lasts. */
export function isTokenRefused(error: Error): boolean {
  return error.name.startsWith('Validation') && !isTemporary(error);
}

/** Of the faults that may pass, only an internal failure can be about one record. */
function isAboutGroup({ code }: Fault): boolean {
  return code !== 'InternalFailure';
}
