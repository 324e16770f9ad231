import type { Finding } from '../../core/finding';
import { fromTtlDuration } from '../../core/ttl-duration';
import { groupHold } from '../holds';
import { describeGroup, type DescribedGroup } from '../online/describe-group';
import type { StoreClients, StoreInspection } from '../store';
import { earlierHistoryFindings, replicationFindings, versionRetention } from './bucket-settings';
import { inspectIcebergTable, type IcebergTable } from './iceberg-table';
import { locationOf, uriOf, type Location } from './location';
import { settingFinding, type NotFoundReason } from './rules';

export type OfflineClients = Pick<StoreClients, 's3' | 'glue' | 'sagemaker'>;

export interface GlueStore {
  readonly format: 'Glue';
  readonly location: Location;
}

export interface IcebergStore {
  readonly format: 'Iceberg';
  readonly location: Location;
  readonly eventTimeFeature: string;
  /** Absent if Athena may not work on it. Its files are counted all the same. */
  readonly table?: IcebergTable;
  /** How long the bucket keeps a file after VACUUM has deleted it. Null is for ever, or unknown. */
  readonly versionDays: number | null;
}

export type OfflineStore = GlueStore | IcebergStore;

export interface OfflineInspection extends StoreInspection {
  /** Absent if there is nothing to list. `findings` then says why. */
  readonly store?: OfflineStore;
  /** The default TTL of the group's online store. Null if it has none, and absent if there is no online store. */
  readonly onlineTtlSeconds?: number | null;
  readonly findings: readonly Finding[];
}

export async function inspectOfflineStore(clients: OfflineClients, nameOrArn: string): Promise<OfflineInspection> {
  const group = await describeGroup(clients.sagemaker, nameOrArn);
  if (!group) return notFound('no-group');
  const inspection = await inspectStoreOf(clients, group);
  return { ...inspection, hold: await groupHold(clients.sagemaker, group.FeatureGroupArn) };
}

async function inspectStoreOf(clients: OfflineClients, group: DescribedGroup): Promise<OfflineInspection> {
  if (!group.OfflineStoreConfig) return notFound('no-offline-store');
  const location = locationOf(group);
  if (!location) return notFound('unknown-location');
  // The API's model also has "Default", which is the Glue format.
  const { TableFormat: format = 'Glue' } = group.OfflineStoreConfig;
  if (!['Default', 'Glue', 'Iceberg'].includes(format)) return notFound('unknown-format');

  const { s3 } = clients;
  // More history passes the limit every hour, and no setting removes it, so every run has to look.
  const found = {
    identity: uriOf(location),
    location: uriOf(location),
    createdAt: group.CreationTime?.getTime(),
    mustScan: true,
    onlineTtlSeconds: onlineTtlSecondsOf(group),
  };
  const copies = [
    ...(await replicationFindings(s3, location)),
    ...(await earlierHistoryFindings(s3, location, group.FeatureGroupName)),
  ];
  if (format !== 'Iceberg') return { ...found, store: { format: 'Glue', location }, findings: copies };

  const { table, findings } = await inspectIcebergTable(clients, group, location);
  const { versionDays, findings: aboutVersions } = await versionRetention(s3, location);
  return {
    ...found,
    store: { format, location, eventTimeFeature: group.EventTimeFeatureName ?? '', table, versionDays },
    findings: [...findings, ...aboutVersions, ...copies],
  };
}

function onlineTtlSecondsOf({ OnlineStoreConfig: online }: DescribedGroup): number | null | undefined {
  if (!online?.EnableOnlineStore) return undefined;
  const ttl = fromTtlDuration(online.TtlDuration);
  return ttl.isNone ? null : ttl.toSeconds();
}

function notFound(reason: NotFoundReason): OfflineInspection {
  return { mustScan: true, findings: [settingFinding('offline-store-not-found', { reason })] };
}
