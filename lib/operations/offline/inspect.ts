import type { GlueClient } from '@aws-sdk/client-glue';
import type { S3Client } from '@aws-sdk/client-s3';
import type { SageMakerClient } from '@aws-sdk/client-sagemaker';
import { fromTtlDuration } from '../../core/ttl-duration';
import { describeGroup, type DescribedGroup } from '../describe-group';
import type { RetentionInspection } from '../retention/store';
import { earlierHistoryFindings, replicationFindings, versionRetention } from './bucket-settings';
import { inspectTable, type IcebergTable } from './iceberg-table';
import { locationOf, uriOf, type Location } from './location';
import type { OfflineFinding, OfflineRules } from './rules';

/** The clients that reading needs. */
export interface OfflineClients {
  readonly sagemaker: SageMakerClient;
  readonly s3: S3Client;
  readonly glue: GlueClient;
}

export interface GlueHistory {
  readonly format: 'Glue';
  readonly location: Location;
}

export interface IcebergHistory {
  readonly format: 'Iceberg';
  readonly location: Location;
  readonly eventTimeFeature: string;
  /** Absent if Athena may not work on it. Its files are counted all the same. */
  readonly table?: IcebergTable;
  /** How long the bucket keeps a file after VACUUM has deleted it. Null is for ever, or unknown. */
  readonly versionDays: number | null;
}

export type History = GlueHistory | IcebergHistory;

export interface OfflineInspection extends RetentionInspection {
  /** Absent if there is nothing to list. `findings` then says why. */
  readonly history?: History;
  /** The default TTL of the group's online store. Null if it has none, and absent if there is no online store. */
  readonly onlineTtlSeconds?: number | null;
  readonly findings: readonly OfflineFinding[];
}

export async function inspectOfflineStore(clients: OfflineClients, nameOrArn: string): Promise<OfflineInspection> {
  const group = await describeGroup(clients.sagemaker, nameOrArn);
  if (!group) return notFound('no-group');
  if (!group.OfflineStoreConfig) return notFound('no-offline-store');
  const location = locationOf(group);
  if (!location) return notFound('unknown-location');
  // The API's model also has "Default", which is the Glue format.
  const { TableFormat: format = 'Glue' } = group.OfflineStoreConfig;
  if (!['Default', 'Glue', 'Iceberg'].includes(format)) return notFound('unknown-format');

  const { s3 } = clients;
  // More history passes the limit every hour, and no setting removes it, so every run has to look.
  const found = { identity: uriOf(location), mustScan: true, onlineTtlSeconds: onlineTtlSecondsOf(group) };
  const copies = [
    ...(await replicationFindings(s3, location)),
    ...(await earlierHistoryFindings(s3, location, group.FeatureGroupName)),
  ];
  if (format !== 'Iceberg') return { ...found, history: { format: 'Glue', location }, findings: copies };

  const { table, findings } = await inspectTable(clients, group, location);
  const { versionDays, findings: aboutVersions } = await versionRetention(s3, location);
  return {
    ...found,
    history: { format, location, eventTimeFeature: group.EventTimeFeatureName ?? '', table, versionDays },
    findings: [...findings, ...aboutVersions, ...copies],
  };
}

function onlineTtlSecondsOf({ OnlineStoreConfig: online }: DescribedGroup): number | null | undefined {
  if (!online?.EnableOnlineStore) return undefined;
  const ttl = fromTtlDuration(online.TtlDuration);
  return ttl.isNone ? null : ttl.toSeconds();
}

function notFound(reason: OfflineRules['offline-store-not-found']['reason']): OfflineInspection {
  return { mustScan: true, findings: [{ rule: 'offline-store-not-found', level: 'not-checked', details: { reason } }] };
}
