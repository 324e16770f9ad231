import { compare, editsOf, type Edit } from './compare';
import { StorageType, TableFormat } from './store-rules';

export const DATA_CATALOG = 'OfflineStoreConfig.DataCatalogConfig';
export const STORAGE_TYPE = 'OnlineStoreConfig.StorageType';

/** A feature group's create-only properties, except its name and tags. A description has the same paths. */
const GROUP_CREATE_ONLY: readonly string[] = [
  'RecordIdentifierFeatureName',
  'EventTimeFeatureName',
  'Description',
  'RoleArn',
  'OnlineStoreConfig.EnableOnlineStore',
  'OnlineStoreConfig.SecurityConfig',
  STORAGE_TYPE,
  'OfflineStoreConfig',
];

/** The values that mean the same as leaving the property out. */
const DEFAULTS: Readonly<Record<string, unknown>> = {
  Description: '',
  'OnlineStoreConfig.EnableOnlineStore': false,
  'OnlineStoreConfig.SecurityConfig': {},
  [STORAGE_TYPE]: StorageType.STANDARD,
  'OfflineStoreConfig.TableFormat': TableFormat.GLUE,
  'OfflineStoreConfig.DisableGlueTableCreation': false,
  'OfflineStoreConfig.S3StorageConfig.KmsKeyId': '',
};

/** What to do about an edit that is most likely an upgrade of a group that named the standard tier. */
export function upgradeFix({ path, before, after }: Edit): string | undefined {
  return path === STORAGE_TYPE && before === StorageType.STANDARD && after === undefined
    ? 'Put the old value back. To upgrade the group to Standard_V2, also set creationStorageType: StorageType.STANDARD.'
    : undefined;
}

/** The create-only edits between two templates. CloudFormation compares those, so writing out a default is one too. */
export function createOnlyEdits(before: unknown, after: unknown): Edit[] {
  return editsOf([...GROUP_CREATE_ONLY, 'Tags'], before, after);
}

/** The create-only values in which a template's properties differ from a group that exists. */
export function createOnlyDifferences(live: unknown, declared: unknown): Edit[] {
  return editsOf(GROUP_CREATE_ONLY, live, declared).filter(({ path, before, after }) => {
    const isSetByService = path === DATA_CATALOG || path.endsWith('.ResolvedOutputS3Uri');
    if (after === undefined && isSetByService) return false;
    // A template declares such a group as standard, because only the API can upgrade it.
    if (path === STORAGE_TYPE && before === StorageType.STANDARD_V2 && after !== StorageType.IN_MEMORY) return false;
    return compare(before ?? DEFAULTS[path], after ?? DEFAULTS[path]) !== 'same';
  });
}
