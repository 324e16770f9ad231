import type { FindingOf } from '../../core/finding';

export type UnsupportedReason =
  'lake-formation' | 'elsewhere' | 'missing' | 'denied' | 'not-iceberg' | 'catalog' | 'name';

interface OldObjects {
  readonly count: number;
  /** The start of the oldest folder. */
  readonly oldest: string;
}

/** The details of each rule. None holds the name of an object or the message of a query: either can hold a value. */
export interface OfflineRules {
  'offline-past-limit': OldObjects;
  'offline-past-worst-case': OldObjects & { readonly format: 'Glue' | 'Iceberg'; readonly goneBy?: string };
  'offline-awaiting-removal': OldObjects;
  'offline-needs-vacuum': OldObjects & { readonly after: string };
  'offline-unknown-layout': { readonly count: number; readonly uri: string; readonly folders: readonly string[] };
  'offline-in-future': { readonly count: number; readonly first: string };
  'offline-mixed-ages': OldObjects;
  'offline-manifests-keep-values': { readonly oldest: string; readonly isCurrent: boolean };
  'offline-shorter-than-online': { readonly onlineTtlSeconds: number | null };
  'offline-not-listed': Record<string, never>;
  'offline-delete-refused': { readonly count: number; readonly codes: readonly string[] };
  'offline-object-lock': { readonly count: number };
  'offline-statement-failed': {
    readonly statement: string;
    readonly code: string;
    readonly message?: string;
    readonly queryId?: string;
  };
  'offline-store-not-found': {
    readonly reason: 'no-group' | 'no-offline-store' | 'unknown-location' | 'unknown-format';
  };
  'offline-table-unsupported': { readonly table: string; readonly reason: UnsupportedReason };
  'offline-setting-not-read': {
    readonly setting:
      | 'replication rules'
      | 'lifecycle rules'
      | 'versioning'
      | 'neighboring folders'
      | 'table metadata'
      | 'manifest lists';
    readonly error: string;
  };
  'offline-replicated': { readonly destinations: readonly string[] };
  'offline-earlier-history': { readonly folders: readonly string[] };
  'offline-versions-kept': { readonly root: string };
  'offline-lifecycle-rule': { readonly ids: readonly string[] };
  'offline-snapshot-references': { readonly count: number };
  'offline-minimum-snapshots': { readonly count: number };
}

export type OfflineFinding = FindingOf<OfflineRules>;

export function notRead(setting: OfflineRules['offline-setting-not-read']['setting'], error: string): OfflineFinding {
  return { rule: 'offline-setting-not-read', level: 'not-checked', details: { setting, error } };
}
