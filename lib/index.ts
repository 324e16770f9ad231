/** @module main */

export type { LambdaOptions } from './cdk/lambda-options';
export { CollectionType, FeatureType, type Feature, type FeatureGroupSchema } from './core/feature';
export { Ttl, TtlUnit } from './core/ttl';
export { StorageType, TableFormat } from './core/store-rules';
export { EnforcementMode, type TtlEnforcerProps } from './enforcer/props';
export type { EnforcedFeatureGroupOptions } from './enforcer/offline-target';
export { TableItems } from './enforcer/table-items';
export type { EnforcedTableOptions } from './enforcer/table-options';
export { TtlEnforcer } from './enforcer/ttl-enforcer';
export { FeatureGroupBase, type IFeatureGroup } from './feature-group/feature-group-base';
export { FeatureGroupTtl, type FeatureGroupTtlProps } from './feature-group/feature-group-ttl';
export { FeatureGroupWithTtl } from './feature-group/feature-group-with-ttl';
export { FeatureGroupGrants, type FeatureGroupGrantsOptions } from './feature-group/grants';
export { RecordOperation, type FeatureGroupMetricOptions } from './feature-group/metrics';
export type {
  DataCatalog,
  OfflineStoreAttributes,
  OfflineStoreOptions,
  OfflineStoreProps,
} from './feature-group/offline-store-props';
export type { FeatureGroupAttributes, FeatureGroupWithTtlProps } from './feature-group/props';
export { Throughput, type ProvisionedThroughputProps } from './feature-group/throughput';
export { TtlHandler, type TtlHandlerOptions } from './feature-group/ttl-handler';
export { LegalHold } from './legal-hold/legal-hold';
export { TtlPolicy, type TtlPolicyProps } from './policy/ttl-policy';
export { ExpiredItemsSource } from './table/expired-items-source';
export type { ExpiredItemsSourceProps } from './table/expired-items-source-props';
export { TableWithTtl, type TableWithTtlProps } from './table/table-with-ttl';
