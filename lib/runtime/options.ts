import type { SageMakerFeatureStoreRuntimeClient } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import type { TargetStore } from '../core/record-rules';
import type { Ttl } from '../core/ttl';
import type { EventTime } from './record-types';

/** What a `FeatureGroupClient` takes in addition to the schema. */
export interface FeatureGroupClientOptions {
  /** The group's name or ARN. */
  readonly featureGroupName: string;
  /** The SDK client to call with. By default, one configured from the environment. */
  readonly client?: Pick<SageMakerFeatureStoreRuntimeClient, 'send'>;
  /** Hides records whose event time is this long ago or more, whatever TTL they were written with. */
  readonly maxAge?: Ttl;
  /** The group's default TTL, so that writes which it has already expired are reported. It is never sent. */
  readonly groupTtl?: Ttl;
  /** How many calls one `putMany`, `getMany` or `records` runs at a time. Default 4. */
  readonly concurrency?: number;
  /** The current time. By default, the machine's. */
  readonly now?: () => Date | number;
}

/** How a record is written. */
export interface PutOptions {
  /** The record's own TTL, which overrides the group's default. */
  readonly ttl?: Ttl;
  /** The stores to write to. By default, all that the group has. */
  readonly targetStores?: readonly TargetStore[];
}

/** How many records are written. */
export interface PutManyOptions<Input> extends Omit<PutOptions, 'ttl'> {
  /** One TTL for all records, or a function that gives each its own. Undefined means the group's default. */
  readonly ttl?: Ttl | ((values: Input) => Ttl | undefined);
  /** See `KeepExpiryOptions`. */
  readonly keepExpiry?: false;
}

/** How records are written with the expiry that they were read with. */
export interface KeepExpiryOptions extends Omit<PutOptions, 'ttl'> {
  /** Gives each record the TTL that ends at its `expiresAt`. One that had no expiry gets the group's default. */
  readonly keepExpiry: true;
}

/** How a record is updated. */
export interface UpdateOptions {
  /** A new TTL for the whole record, which needs an event time in the update. By default, the record keeps its own. */
  readonly ttl?: Ttl;
  /** The stores to write to, which must include the online store. By default, all that the group has. */
  readonly targetStores?: readonly TargetStore[];
}

/** How a record is deleted. */
export interface DeleteOptions {
  /** Removes the record completely. The default, a soft delete, keeps its identifier and blocks older writes. */
  readonly hard?: boolean;
  /** When the deletion happened, which must be after the record's event time. By default, just after now. */
  readonly eventTime?: EventTime;
  /** The stores to delete from. By default, all that the group has. */
  readonly targetStores?: readonly TargetStore[];
}

/** Which identifiers are listed. */
export interface IdsOptions {
  /** Also lists records that were soft-deleted. Default false. */
  readonly includeSoftDeleted?: boolean;
}

/** The result of a write. */
export interface PutResult {
  /**
   * Whether the record was already past its TTL or `maxAge`, so that `get` won't return it.
   *
   * Undefined if that depends on a TTL that the client doesn't know: the group's default with no `groupTtl`, or in an
   * update, the record's own.
   */
  readonly expired: boolean | undefined;
}

/** The result of many writes. */
export interface PutManyResult {
  /** How many records the service accepted. */
  readonly written: number;
  /** How many of those are known to have been past their TTL or `maxAge`. */
  readonly expired: number;
}
