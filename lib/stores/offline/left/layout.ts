import { ATHENA_RESULTS_FOLDER } from '../../../core/athena-folders';
import { icebergLayout, type Layout } from '../layout';

/** `metadata/` is last, because it shows the next run that this was an Iceberg table. */
export const METADATA_FOLDERS = [ATHENA_RESULTS_FOLDER, 'metadata/'];

/** The random part is at most four folders. Anything deeper can be the store of another group. */
const DATA_FILE = /^data\/(?:[\w-]+\/){0,4}([\w-]+)_trunc=[^/]+\/[^/]+$/;
const ICEBERG_METADATA_FILE = /^metadata\/[^/]+\.(metadata\.json|avro|stats|puffin)$/;

/** In lower case. Undefined unless the path is that of a data file in a partition. */
export function partitionFeatureOf(path: string): string | undefined {
  return DATA_FILE.exec(path)?.[1]?.toLowerCase();
}

/** Whether Iceberg or Athena wrote the file to describe the table or a statement. */
export function isMetadataFile(path: string): boolean {
  return ICEBERG_METADATA_FILE.test(path) || path.startsWith(ATHENA_RESULTS_FOLDER);
}

/** Stricter than for a live table, because here a path alone decides that a file is deleted. */
export function leftIcebergLayout(eventTimeFeature: string): Layout {
  const layout = icebergLayout(eventTimeFeature);
  return {
    object(path) {
      if (isMetadataFile(path)) return 'other';
      const span = partitionFeatureOf(path) === eventTimeFeature ? layout.object(path) : 'stray';
      return typeof span === 'object' ? span : 'stray';
    },
    folder: () => 'whole',
  };
}

/** For a table that has no data file left. All of its metadata is then past any limit. */
export const METADATA_LAYOUT: Layout = {
  object: (path) => (isMetadataFile(path) ? { start: -Infinity, end: -Infinity } : 'other'),
  folder: () => 'whole',
};
