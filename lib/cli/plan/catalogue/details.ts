import type { ItemSelection } from '../../../core/item-selection';
import type { StoreKind } from '../../../core/report';
import type { Ttl } from '../../../core/ttl';

/** The differences between groups and tables that the shared rules and their messages need. */
export interface ResourceTraits {
  readonly noun: 'group' | 'table';
  readonly contents: string;
  /** The props that must get new values before a second one can be created. */
  readonly nameProps: string;
  /** CloudFormation's property for the name. */
  readonly nameProperty: string;
  readonly types: readonly string[];
  /** A sentence that names the guide for copying the data to a new one. */
  readonly copyGuide?: string;
}

/** A group or table that leaves its stack. */
export interface OldResource {
  readonly name?: string;
  /** The `DeletionPolicy` or `UpdateReplacePolicy` that applies. */
  readonly policy: unknown;
  /** The S3 URI of its offline store, if it has one. */
  readonly offlineStore?: unknown;
}

/** A store that an enforcer looks after. A name or a limit that is known only at deployment is undefined. */
export interface EnforcedStore {
  readonly store: StoreKind;
  readonly name?: string;
  readonly path: string;
  readonly ttl?: Ttl;
}

export type OfKind<Details = object> = Details & { readonly kind: ResourceTraits };
export type Features = { readonly features: readonly string[] };
/** `compared` says whether `from` is the live TTL or the one in the deployed template. */
export type TtlEdit = { group: string; from: Ttl; to: Ttl; compared: 'live' | 'template' };
/** Of an offline store or a table, whose limit only an enforcer has. `isNew` if the deployment generates its name. */
export type LimitEdit = { target: EnforcedStore; from: Ttl; to: Ttl; isNew: boolean };
export type SelectionEdit = { from: ItemSelection; to: ItemSelection };
/** What a bucket holds, in words. */
export type Contents = { contents: readonly string[] };
