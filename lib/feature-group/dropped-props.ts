import { isOtherNameFor } from '../core/misspelt-props';
import { isObject, show } from '../core/problems';
import type { FeatureGroupWithTtlProps } from './props';

/** For each of our props, the names that the setting has in SageMaker's API, its SDKs or other constructs. */
type OtherNames = Readonly<Record<string, readonly string[]>>;

const KEY_NAMES = ['kmsKey', 'kmsMasterKey'];
const IN_GROUP: OtherNames = {
  encryptionKey: [...KEY_NAMES, 'onlineStoreKmsKey', 'onlineStoreKey', 'securityConfig'],
  'storageType or encryptionKey': ['onlineStoreConfig'],
  offlineStore: ['s3Uri', 'offlineStoreS3Uri', 'offlineStoreBucket', 'enableOfflineStore'],
  'offlineStore.encryptionKey': ['offlineStoreKmsKey', 'offlineStoreKey'],
  'offlineStore.role or adoptedRole': ['roleArn', 'offlineStoreRole'],
  'offlineStore.tableFormat': ['tableFormat'],
  'offlineStore.dataCatalog': ['dataCatalog'],
  'offlineStore.disableGlueTableCreation': ['disableGlueTableCreation'],
};
const IN_OFFLINE_STORE: OtherNames = {
  'offlineStore.ttl': ['offlineTtl', 'retention'],
  'offlineStore.bucket': ['s3Uri', 's3StorageConfig', 's3Bucket'],
  'offlineStore.prefix': ['s3Prefix', 'keyPrefix'],
  'offlineStore.encryptionKey': KEY_NAMES,
  'offlineStore.tableFormat': ['format'],
  'offlineStore.dataCatalog': ['tableName', 'database'],
};

/**
 * Refuses a setting under another name, if a group could never get it later or would keep its history for ever.
 *
 * If our prop is set too, the other one is the user's own prop, from which they computed ours.
 */
export function droppedPropProblems(props: FeatureGroupWithTtlProps): string[] {
  const isSet = (path: string): boolean =>
    path.split('.').reduce<unknown>((value, name) => (isObject(value) ? value[name] : undefined), props) !== undefined;
  const problemsIn = (prefix: string, given: object, otherNames: OtherNames): string[] =>
    Object.entries(given).flatMap(([name, value]) => {
      const ours = Object.keys(otherNames).find((key) => otherNames[key]?.some((other) => isOtherNameFor(name, other)));
      return value && ours && !ours.split(' or ').some(isSet)
        ? `${prefix}${name} (${show(value)}) is not a prop, so the group would be created without that setting. Use ${ours}.`
        : [];
    });
  return [
    ...problemsIn('', props, IN_GROUP),
    ...problemsIn('offlineStore.', { ...props.offlineStore }, IN_OFFLINE_STORE),
    ...('enableOnlineStore' in props && props.enableOnlineStore === false
      ? ['enableOnlineStore (false) is not a prop: this group always has an online store. Use a CfnFeatureGroup.']
      : []),
  ];
}
