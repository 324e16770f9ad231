import { SageMakerFeatureStoreRuntimeClient } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { readClock } from '../core/clock';
import { Ttl } from '../core/ttl';
import { deleteOne } from './deletes';
import { listIds, listRecords } from './listings';
import { clientProblems, listProblems } from './option-rules';
import type {
  DeleteOptions,
  FeatureGroupClientOptions,
  IdsOptions,
  KeepExpiryOptions,
  PutManyOptions,
  PutManyResult,
  PutOptions,
  PutResult,
  UpdateOptions,
} from './options';
import { getMany, getOne } from './reads';
import { RecordCodec, type ClientSettings } from './record-codec';
import type { ExpiringRecord, LiveRecord, RecordId, RecordInput, RecordSchema, RecordUpdate } from './record-types';
import { UnknownFeatures } from './unknown-features';
import { updateOne } from './updates';
import { refuseInput } from './validation-error';
import { putMany, putOne } from './writes';

const DEFAULT_CONCURRENCY = 4;

type PropName = keyof RecordSchema | keyof FeatureGroupClientOptions;

/** The schema is inferred from all of the props, so the compiler's own check for misspelled ones doesn't apply. */
type NoMisspelledProps<Props> = {
  [
    Name in Exclude<keyof Props & string, PropName> as Lowercase<Name> extends Lowercase<PropName> | 'ttl'
      ? Name
      : never
  ]: never;
};

/** The identifier and the event time must be features. */
interface KeysAreFeatures<Schema extends RecordSchema> {
  readonly recordIdentifierFeatureName: Schema['features'][number]['name'];
  readonly eventTimeFeatureName: Schema['features'][number]['name'];
}

/** Reads and writes the records of one feature group, typed by its schema. It never returns an expired record. */
export class FeatureGroupClient<const Schema extends RecordSchema = RecordSchema> {
  private readonly group: ClientSettings;

  public constructor(
    props: Schema & FeatureGroupClientOptions & NoInfer<NoMisspelledProps<Schema> & KeysAreFeatures<Schema>>,
  ) {
    refuseInput('FeatureGroupClient', clientProblems({ ...props }));
    this.group = {
      featureGroupName: props.featureGroupName,
      codec: new RecordCodec(props),
      unknownFeatures: new UnknownFeatures({ featureGroupName: props.featureGroupName, client: props.client }),
      client: props.client ?? new SageMakerFeatureStoreRuntimeClient(),
      maxAge: props.maxAge ?? Ttl.none(),
      groupTtl: props.groupTtl,
      concurrency: props.concurrency ?? DEFAULT_CONCURRENCY,
      now: () => readClock(props.now),
    };
  }

  /** Writes a whole record. It replaces the online one only if its event time is later. */
  public put(values: RecordInput<Schema>, options: PutOptions = {}): Promise<PutResult> {
    return putOne(this.group, values, options);
  }

  /**
   * Changes some features of a record, and keeps the others. The group must be `Standard_V2` or in-memory.
   *
   * With no event time, the new values expire with the old ones. With a new one, the old values count as new too.
   * Only an update with an event time is sure to fail for an expired record. With none, the record stays expired.
   *
   * @throws the SDK's `ResourceNotFound` if there is no record, or `ConflictException` if its event time is later
   * @throws an `Error` if `values` has an event time and the role may not read the record
   */
  public update(values: RecordUpdate<Schema>, options: UpdateOptions = {}): Promise<PutResult> {
    return updateOne(this.group, values, options);
  }

  /** Writes records that were read, such as those of another group's `records()`, each with the expiry that it has. */
  public putMany(
    records: Iterable<ExpiringRecord<Schema>> | AsyncIterable<ExpiringRecord<Schema>>,
    options: KeepExpiryOptions,
  ): Promise<PutManyResult>;
  /**
   * Writes any number of records in batches, reading `records` only as fast as they are sent.
   *
   * @throws BatchError after writing the others, if any record fails
   */
  public putMany(
    records: Iterable<RecordInput<Schema>> | AsyncIterable<RecordInput<Schema>>,
    options?: PutManyOptions<RecordInput<Schema>>,
  ): Promise<PutManyResult>;
  public putMany(
    records: Iterable<unknown> | AsyncIterable<unknown>,
    options: PutManyOptions<never> | KeepExpiryOptions = {},
  ): Promise<PutManyResult> {
    return putMany(this.group, records as Iterable<never>, options);
  }

  /** The record, or undefined if it is missing, deleted, expired or older than `maxAge`. */
  public async get(id: RecordId<Schema>): Promise<LiveRecord<Schema> | undefined> {
    return (await getOne(this.group, id)) as LiveRecord<Schema> | undefined;
  }

  /**
   * What `get` gives for each of `ids`, in their order.
   *
   * @throws BatchError after reading the others, if any record fails
   */
  public async getMany(ids: Iterable<RecordId<Schema>> & object): Promise<(LiveRecord<Schema> | undefined)[]> {
    refuseInput(`${this.group.featureGroupName}.getMany()`, listProblems('ids', ids, [Symbol.iterator]));
    return (await getMany(this.group, [...ids])) as (LiveRecord<Schema> | undefined)[];
  }

  /**
   * Deletes the online record. The offline store keeps its history and gains a marker.
   *
   * @throws if the record stays, because its event time is not earlier than the deletion's
   */
  public delete(id: RecordId<Schema>, options: DeleteOptions = {}): Promise<void> {
    return deleteOne(this.group, id, options);
  }

  /**
   * The identifiers that the online store lists, in no order. A listing has no times, so `maxAge` hides none.
   *
   * Finish the listing before you delete: AWS doesn't say that a listing stays complete while records are removed.
   */
  public ids(options: IdsOptions = {}): AsyncGenerator<RecordId<Schema>, void, undefined> {
    return listIds(this.group, options) as AsyncGenerator<RecordId<Schema>, void, undefined>;
  }

  /**
   * What `get` gives for each identifier that the online store lists, in no order. It reads only as fast as you do.
   *
   * @throws BatchError after the other records, if any could not be read
   */
  public records(): AsyncGenerator<LiveRecord<Schema>, void, undefined> {
    return listRecords(this.group) as AsyncGenerator<LiveRecord<Schema>, void, undefined>;
  }
}
