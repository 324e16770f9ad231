import { GetTableCommand, type GlueClient } from '@aws-sdk/client-glue';
import type { Finding } from '../../core/finding';
import { DEFAULT_SNAPSHOT_AGE_SECONDS } from '../../core/worst-case';
import { DEFAULT_CATALOG } from '../../core/glue-names';
import { classifyError } from '../../engine/errors';
import type { DescribedGroup } from '../online/describe-group';
import type { StoreClients } from '../store';
import { readMetadata, type Metadata } from './iceberg-metadata';
import { keyWithin, type Location } from './location';
import { notRead, settingFinding, type UnsupportedReason } from './rules';

export const DELETE_THRESHOLD_PROPERTY = 'optimize_rewrite_delete_file_threshold';

const PATH_PROPERTIES = [
  'write.data.path',
  'write.object-storage.path',
  'write.folder-storage.path',
  'write.metadata.path',
];

export type TableClients = Pick<StoreClients, 's3' | 'glue'>;

interface TableName {
  readonly database: string;
  readonly name: string;
}

/** An Iceberg table that is known to be in the group's folder. */
export interface IcebergTable extends TableName {
  readonly eventTimeFeature: string;
  readonly kmsKey?: string;
  readonly settings: TableSettings;
}

export interface TableSettings {
  readonly hasDeleteThreshold: boolean;
  readonly snapshotAgeSeconds: number;
  readonly minSnapshots: number;
  /** How many tags and branches there are besides `main`. Each keeps a snapshot. */
  readonly references: number;
}

/** Gives the group's table if Athena may work on it, and otherwise only findings. */
export async function inspectIcebergTable(
  clients: TableClients,
  group: DescribedGroup,
  location: Location,
): Promise<{ table?: IcebergTable; findings: Finding[] }> {
  const { DataCatalogConfig: names, S3StorageConfig: storage } = group.OfflineStoreConfig ?? {};
  const table = {
    database: names?.Database?.toLowerCase() ?? '',
    name: names?.TableName?.toLowerCase() ?? '',
    eventTimeFeature: group.EventTimeFeatureName ?? '',
    kmsKey: storage?.KmsKeyId,
  };
  if (names?.Catalog?.toLowerCase() !== DEFAULT_CATALOG.toLowerCase())
    return { findings: [unsupported(table, 'catalog')] };
  // Even in quotes, Athena can read a dot or a dollar sign as the name of another table.
  if (!/^[\w-]+$/.test(table.name)) return { findings: [unsupported(table, 'name')] };

  const metadata = await readTable(clients, location, table);
  if ('rule' in metadata) return { findings: [metadata] };
  return { table: { ...table, settings: settingsOf(metadata) }, findings: [] };
}

/** Gives the metadata only if it shows that the table is in the group's folder. VACUUM deletes wherever it points. */
export async function readTable(
  { glue, s3 }: TableClients,
  location: Location,
  table: TableName,
): Promise<Metadata | Finding> {
  const found = await findTable(glue, location, table);
  if ('rule' in found) return found;
  const metadata = await readMetadata(s3, location.bucket, found.metadataKey);
  if (typeof metadata === 'string') return notRead('table metadata', metadata);

  const { properties = {}, snapshots = [] } = metadata;
  const paths = [
    metadata.location,
    ...PATH_PROPERTIES.flatMap((property) => properties[property] ?? []),
    ...snapshots.flatMap((snapshot) => snapshot['manifest-list'] ?? []),
  ];
  return paths.every((path) => keyWithin(location, path) !== undefined) ? metadata : unsupported(table, 'elsewhere');
}

/** Looks in the caller's own catalog, as Athena will. */
async function findTable(
  glue: GlueClient,
  location: Location,
  table: TableName,
): Promise<{ metadataKey: string } | Finding> {
  try {
    const { Table } = await glue.send(new GetTableCommand({ DatabaseName: table.database, Name: table.name }));
    if (Table?.IsRegisteredWithLakeFormation) return unsupported(table, 'lake-formation');
    if (Table?.Parameters?.table_type?.toUpperCase() !== 'ICEBERG') return unsupported(table, 'not-iceberg');
    const metadataKey = keyWithin(location, Table.Parameters.metadata_location);
    const isHere = metadataKey !== undefined && keyWithin(location, Table.StorageDescriptor?.Location) !== undefined;
    return isHere ? { metadataKey } : unsupported(table, 'elsewhere');
  } catch (error) {
    const { name, message } = error as Error;
    if (name === 'EntityNotFoundException') return unsupported(table, 'missing');
    if (name === 'GlueEncryptionException') return unsupported(table, 'catalog-key');
    if (classifyError(error) !== 'denied') throw error;
    return unsupported(table, message.includes('Lake Formation') ? 'lake-formation' : 'denied');
  }
}

/** Athena stores its properties under Iceberg's names. If another engine has stored both names, the longer counts. */
function settingsOf({ properties = {}, refs = {} }: Metadata): TableSettings {
  const numberOf = (property: string): number => Number(properties[property]) || 0;
  return {
    hasDeleteThreshold: numberOf(DELETE_THRESHOLD_PROPERTY) === 1,
    snapshotAgeSeconds:
      Math.max(
        numberOf('vacuum_max_snapshot_age_seconds'),
        Math.ceil(numberOf('history.expire.max-snapshot-age-ms') / 1_000),
      ) || DEFAULT_SNAPSHOT_AGE_SECONDS,
    minSnapshots: Math.max(
      1,
      numberOf('vacuum_min_snapshots_to_keep'),
      numberOf('history.expire.min-snapshots-to-keep'),
    ),
    references: Object.keys(refs).filter((name) => name !== 'main').length,
  };
}

function unsupported({ database, name }: TableName, reason: UnsupportedReason): Finding {
  return settingFinding('offline-table-unsupported', { table: `${database}.${name}`, reason });
}
