export { CollectionType, FeatureType, type Feature, type FeatureGroupSchema } from '../core/feature';
export type { TargetStore } from '../core/record-rules';
export { Ttl, TtlUnit } from '../core/ttl';
export type { ItemStatus, NeverExpiresReason } from './dynamodb/expiry';
export { TtlAttribute, type TtlAttributeOptions } from './dynamodb/ttl-attribute';
export { isTtlDeletion } from './dynamodb/ttl-deletion';
export { BatchError, type RecordFailure } from './batch-error';
export { FeatureGroupClient } from './feature-group-client';
export type {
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
export { InputValidationError } from './validation-error';
export type {
  EventTime,
  ExpiringRecord,
  LiveRecord,
  RecordId,
  RecordInput,
  RecordSchema,
  RecordUpdate,
  RecordValues,
} from './record-types';
