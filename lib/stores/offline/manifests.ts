import { readManifestList, type Manifest, type Metadata } from './iceberg-metadata';
import { readTable, type IcebergTable, type TableClients } from './iceberg-table';
import { icebergDay, partitionField, type Span } from './layout';
import { keyWithin, type Location } from './location';

/**
 * What a table's manifests show. A manifest has the smallest and largest value of each column in each of its files,
 * and keeps them for a deleted file until a later commit replaces the manifest.
 */
export interface ManifestCheck {
  /** The oldest day of which any snapshot has such values. */
  readonly oldest?: Span;
  /** The same for the newest snapshot, which VACUUM never expires. */
  readonly oldestCurrent?: Span;
  /** The name of the error, if they could not be read. */
  readonly error?: string;
}

/** It reads only two manifest lists. A day that a snapshot between them adds still has its files, which a listing finds. */
export async function checkManifests(
  clients: TableClients,
  location: Location,
  table: IcebergTable,
): Promise<ManifestCheck> {
  const metadata = await readTable(clients, location, table);
  if ('rule' in metadata) return { error: 'TableChanged' };
  const snapshots = (metadata.snapshots ?? []).toSorted((one, other) => one['timestamp-ms'] - other['timestamp-ms']);

  const days: (Span | undefined)[] = [];
  for (const snapshot of snapshots.filter((_, index) => index === 0 || index === snapshots.length - 1)) {
    const key = keyWithin(location, snapshot['manifest-list']);
    const manifests = key === undefined ? 'NoManifestList' : await readManifestList(clients.s3, location.bucket, key);
    if (typeof manifests === 'string') return { error: manifests };
    // Athena's delete files hold only positions.
    const ofData = manifests.filter(({ content }) => !content);
    days.push(earliest(ofData.map((manifest) => firstDayOf(manifest, metadata, table))));
  }
  return { oldest: earliest(days), oldestCurrent: days.at(-1) };
}

/** Undefined if the partition gives no date. The listing reports the files of such a partition. */
function firstDayOf(manifest: Manifest, metadata: Metadata, { eventTimeFeature }: IcebergTable): Span | undefined {
  const spec = metadata['partition-specs']?.find((one) => one['spec-id'] === manifest.partition_spec_id);
  const index = spec?.fields.findIndex(({ name }) => name.toLowerCase() === partitionField(eventTimeFeature));
  return icebergDay(manifest.partitions?.[index ?? 0]?.lower_bound ?? '');
}

function earliest(days: readonly (Span | undefined)[]): Span | undefined {
  return days.filter((day) => day !== undefined).sort((one, other) => one.start - other.start)[0];
}
