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
import type { DescribedGroup } from '../describe-group';
import type { StepContext } from '../step';
import { asTemporary, isGroupNotFound, withoutIdentifiers, type Problem } from './failures';

/** Epoch milliseconds. `expiry` is `Infinity` for a record with no TTL. */
export interface RecordTimes {
  readonly eventTime: number;
  readonly expiry: number;
}

export type ReadResult = RecordTimes | Problem;

export interface ListedPage {
  readonly ids: string[];
  /** Undefined on the last page. */
  readonly nextToken?: string;
}

export const INVALID_EVENT_TIME = 'InvalidEventTime';

const UNPROCESSED: Problem = { errorName: 'Unprocessed', message: 'The service returned the record unprocessed.' };
/** These are about the load on the group. They never mean that one record is unreadable. */
const OVERLOADED = /^(Unprocessed|ServiceUnavailable|Throttl)/;
/** The waits after a reply that read nothing. The SDK retries a failed call, but not the errors inside a reply. */
const RETRY_WAITS_MS = [25, 50, 100, 200, 400, 800];
const MAX_FAILED_BATCHES = 10;

/** The online store of one group, as far as a sweep needs it. It reads no feature but the event time. */
export class OnlineRecords {
  private readonly FeatureGroupName: string;
  private readonly timeName: string | undefined;
  private readonly timeType: `${FeatureType}`;
  private failedBatchesInARow = 0;

  public constructor(
    private readonly client: SageMakerFeatureStoreRuntimeClient,
    group: DescribedGroup,
  ) {
    this.FeatureGroupName = group.foundAs;
    this.timeName = group.EventTimeFeatureName;
    this.timeType =
      group.FeatureDefinitions?.find(({ FeatureName }) => FeatureName === this.timeName)?.FeatureType ?? 'String';
  }

  /** One page of identifiers, the soft-deleted ones included. */
  public async list(MaxResults: number, NextToken: string | undefined): Promise<ListedPage> {
    const input = { FeatureGroupName: this.FeatureGroupName, MaxResults, NextToken, IncludeSoftDeletedRecords: true };
    const page = await this.client.send(new ListRecordsCommand(input)).catch(rethrow);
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
  public async hardDelete(id: string, time: number): Promise<void> {
    const command = new DeleteRecordCommand({
      FeatureGroupName: this.FeatureGroupName,
      RecordIdentifierValueAsString: id,
      EventTime: formatEventTime(time, this.timeType),
      DeletionMode: 'HardDelete',
      // An offline marker would carry this time, and so tell point-in-time queries that the record never existed.
      TargetStores: ['OnlineStore'],
    });
    await this.client.send(command).catch(rethrow);
  }

  private async readBatch(ids: string[], results: Map<string, ReadResult>, context: StepContext): Promise<void> {
    const errors = new Map<string, Problem>();
    const waits = [...RETRY_WAITS_MS];
    for (let pending = ids; pending.length > 0;) {
      const latest = await this.get(pending, results).catch((error: Error) => {
        throw withoutIdentifiers(error, ids);
      });
      for (const id of pending) errors.delete(id);
      for (const [id, problem] of latest) errors.set(id, problem);
      const again = [...latest].filter(([, problem]) => isWorthRetrying(problem)).map(([id]) => id);
      if (again.length === pending.length) {
        const waitMs = waits.shift();
        if (waitMs === undefined) break;
        await context.clock.sleep(waitMs, context.signal);
      }
      pending = again;
    }
    this.checkErrors([...errors.values()], errors.size === ids.length);
    for (const [id, problem] of errors) results.set(id, problem);
  }

  /** Throws if the errors are about the service or the group, and not about single records. */
  private checkErrors(errors: Problem[], isWholeBatch: boolean): void {
    const outage = errors.find(isWholeBatch ? isWorthRetrying : isAboutGroup);
    if (outage) throw asTemporary(new Error(`BatchGetRecord kept returning records unread (${outage.errorName}).`));
    this.failedBatchesInARow = isWholeBatch ? this.failedBatchesInARow + 1 : 0;
    if (this.failedBatchesInARow < MAX_FAILED_BATCHES) return;
    const names = new Set(errors.map(({ errorName }) => errorName));
    throw new Error(
      `${MAX_FAILED_BATCHES} batches of records in a row could not be read (${[...names].join(', ')}). ` +
        "Check the permissions on the group, and on its online store's KMS key.",
    );
  }

  /** One call. It adds the records to `results`, and returns the errors. */
  private async get(ids: string[], results: Map<string, ReadResult>): Promise<Map<string, Problem>> {
    const { FeatureGroupName, timeName } = this;
    const command = new BatchGetRecordCommand({
      Identifiers: [{ FeatureGroupName, RecordIdentifiersValueAsString: ids, FeatureNames: [String(timeName)] }],
      ExpirationTimeResponse: 'Enabled',
    });
    const reply = await this.client.send(command).catch(rethrow);
    const asked = new Set(ids);
    const checked = (id: string | undefined): string => {
      if (id !== undefined && asked.has(id)) return id;
      throw new Error('BatchGetRecord answered about a record that was not in the request.');
    };

    const errors = new Map<string, Problem>();
    for (const record of reply.Records ?? []) {
      if (record.Record?.length) results.set(checked(record.RecordIdentifierValueAsString), this.timesOf(record));
    }
    for (const { RecordIdentifierValueAsString: id, ErrorCode, ErrorMessage } of reply.Errors ?? []) {
      errors.set(checked(id), { errorName: ErrorCode ?? 'Error', message: ErrorMessage ?? '' });
    }
    for (const { RecordIdentifiersValueAsString: unprocessed } of reply.UnprocessedIdentifiers ?? []) {
      unprocessed?.forEach((id) => errors.set(checked(id), UNPROCESSED));
    }
    return errors;
  }

  private timesOf({ Record, ExpiresAt }: BatchGetRecordResultDetail): ReadResult {
    const text = Record?.find(({ FeatureName }) => FeatureName === this.timeName)?.ValueAsString;
    const eventTime = readStoredEventTime(String(text), this.timeType);
    if (eventTime === undefined) {
      return { errorName: INVALID_EVENT_TIME, message: `Its event time is ${show(text)}, so its age is unknown.` };
    }
    // An expiry that can't be read must not pass for an early one.
    const expiry = Date.parse(String(ExpiresAt));
    return { eventTime, expiry: Number.isNaN(expiry) ? Infinity : expiry };
  }
}

function isAboutGroup({ errorName, message }: Problem): boolean {
  return OVERLOADED.test(errorName) || isGroupNotFound(message);
}

function isWorthRetrying(problem: Problem): boolean {
  return isAboutGroup(problem) || problem.errorName === 'InternalFailure';
}

function rethrow(error: Error): never {
  throw isGroupNotFound(error.message) ? asTemporary(error) : error;
}
