import { RemovalPolicy, type aws_kms as kms, type Stack } from 'aws-cdk-lib';
import { constructProblems } from '../cdk/lambda-options';
import { isToken, surelyDiffer } from '../cdk/tokens';
import { glueNameProblems } from '../core/glue-names';
import { misspeltPropProblems } from '../core/misspelt-props';
import { nameProblems } from '../core/names';
import { choiceProblems, isObject, show } from '../core/problems';
import { schemaProblems } from '../core/schema-rules';
import {
  capacityProblems,
  descriptionProblems,
  prefixProblems,
  StorageType,
  storeProblems,
  TableFormat,
} from '../core/store-rules';
import { tagProblems } from '../core/tag-rules';
import { ttlProblems } from '../core/ttl-rules';
import { droppedPropProblems } from './dropped-props';
import type { OfflineStoreProps } from './offline-store-props';
import type { FeatureGroupWithTtlProps } from './props';
import { featureTextProblems } from './template-text-rules';
import type { Throughput } from './throughput';
import { featureLoadProblems } from './ttl-resource-properties';

const { DESTROY, RETAIN, RETAIN_ON_UPDATE_OR_DELETE } = RemovalPolicy;

const PROPS: readonly (keyof FeatureGroupWithTtlProps)[] = [
  'features',
  'recordIdentifierFeatureName',
  'eventTimeFeatureName',
  'ttl',
  'featureGroupName',
  'description',
  'storageType',
  'creationStorageType',
  'encryptionKey',
  'throughput',
  'offlineStore',
  'adoptedRole',
  'creationTags',
  'removalPolicy',
];
const OFFLINE_PROPS: readonly (keyof OfflineStoreProps)[] = [
  'ttl',
  'bucket',
  'prefix',
  'role',
  'encryptionKey',
  'tableFormat',
  'dataCatalog',
  'disableGlueTableCreation',
];

/** Everything wrong with the props of a `FeatureGroupWithTtl`, which plain JavaScript may have given any shape. */
export function propsProblems(props: FeatureGroupWithTtlProps, stack: Stack): string[] {
  const { region } = stack;
  const { featureGroupName: name, offlineStore, features } = props;
  const inSchema = schemaProblems(props, isToken);
  return [
    ...ttlProblems('ttl', props.ttl, isToken),
    ...(name === undefined ? [] : nameProblems('featureGroupName', name, isToken)),
    ...(inSchema.length > 0 ? inSchema : [...featureLoadProblems(features), ...featureTextProblems(features)]),
    ...descriptionProblems('description', props.description, isToken),
    ...choiceProblems('storageType', props.storageType, 'StorageType', StorageType),
    ...creationStorageTypeProblems(props),
    ...choiceProblems('removalPolicy', props.removalPolicy, 'RemovalPolicy', {
      DESTROY,
      RETAIN,
      RETAIN_ON_UPDATE_OR_DELETE,
    }),
    ...keyProblems('encryptionKey', props.encryptionKey, region),
    ...constructProblems('adoptedRole', props.adoptedRole, 'roleArn', 'Role.fromRoleArn()'),
    ...(props.adoptedRole && offlineStore
      ? ['adoptedRole is for a group with no offline store. Move it to offlineStore.role.']
      : []),
    ...throughputProblems(props.throughput),
    ...offlineStoreProblems(offlineStore, region),
    ...tagProblems('creationTags', props.creationTags, isToken),
    ...storeProblems({
      storageType: props.storageType,
      hasOnlineKey: props.encryptionKey !== undefined,
      isProvisioned: props.throughput?.isProvisioned === true,
      features: Array.isArray(features) ? features.filter(isObject) : [],
      eventTimeFeatureName: props.eventTimeFeatureName,
      offlineStore: offlineStore && {
        tableFormat: offlineStore.tableFormat,
        createsTable: !offlineStore.disableGlueTableCreation,
      },
    }),
    ...ignoredTagsProblems(props, stack),
    ...('offlineTtl' in props && props.offlineTtl !== undefined && offlineStore?.ttl === undefined
      ? ['offlineTtl is not a prop of a group. Write offlineStore: { ttl }.']
      : []),
    ...misspeltPropProblems('', props, PROPS),
    ...droppedPropProblems(props),
  ];
}

/** A `tags` prop would be ignored. That is harmless only if it comes from the stack's own props. */
function ignoredTagsProblems(props: object, stack: Stack): string[] {
  const { tags } = props as { readonly tags?: unknown };
  if (tags === undefined) return [];
  const stackTags = stack.tags.tagValues();
  return isObject(tags) && Object.entries(tags).every(([key, value]) => stackTags[key] === value)
    ? []
    : ['tags is not a prop. Use Tags.of(), whose tags can change in place.'];
}

function creationStorageTypeProblems({ creationStorageType, storageType }: FeatureGroupWithTtlProps): string[] {
  if (creationStorageType === undefined) return [];
  if (creationStorageType === StorageType.STANDARD && storageType !== StorageType.IN_MEMORY) return [];
  return [
    `creationStorageType is ${show(creationStorageType)}, but it is only for upgrading a group that was deployed with ` +
      'StorageType.STANDARD. Remove it, and choose the tier with storageType.',
  ];
}

function throughputProblems(throughput: Throughput | undefined): string[] {
  if (throughput === undefined || throughput?.isProvisioned === false) return [];
  if (throughput?.isProvisioned !== true) {
    return [`throughput is ${show(throughput)}. Use Throughput.onDemand() or Throughput.provisioned().`];
  }
  return (['readCapacity', 'writeCapacity'] as const).flatMap((prop) =>
    capacityProblems(`throughput.${prop}`, throughput[prop], isToken),
  );
}

function offlineStoreProblems(store: OfflineStoreProps | undefined, region: string): string[] {
  if (store === undefined) return [];
  const given: unknown = store;
  if (!isObject(given)) return [`offlineStore is ${show(store)}. Pass {} for the defaults, or leave it out.`];
  const { prefix, dataCatalog } = store;
  const problems = [
    ...(store.ttl === undefined ? [] : ttlProblems('offlineStore.ttl', store.ttl, isToken)),
    ...constructProblems('offlineStore.bucket', store.bucket, 'bucketArn', 'Bucket.fromBucketName()'),
    ...constructProblems('offlineStore.role', store.role, 'roleArn', 'Role.fromRoleArn()'),
    ...keyProblems('offlineStore.encryptionKey', store.encryptionKey, region),
    ...choiceProblems('offlineStore.tableFormat', store.tableFormat, 'TableFormat', TableFormat),
    ...prefixProblems('offlineStore.prefix', prefix, isToken),
    ...misspeltPropProblems('offlineStore.', store, OFFLINE_PROPS),
  ];
  if (dataCatalog !== undefined) {
    const names = { ...dataCatalog };
    problems.push(
      ...glueNameProblems('offlineStore.dataCatalog', names, !store.disableGlueTableCreation, isToken),
      ...misspeltPropProblems('offlineStore.dataCatalog.', names, ['catalog', 'database', 'tableName']),
    );
  }
  return problems;
}

function keyProblems(prop: string, key: kms.IKey | undefined, region: string): string[] {
  const problems = constructProblems(prop, key, 'keyArn', 'Key.fromKeyArn()');
  if (key === undefined || problems.length > 0) return problems;
  if ('aliasName' in key) return [`${prop} is an alias, which IAM policies can't name. Pass the key itself.`];
  if (surelyDiffer(key.env.region, region)) {
    return [`${prop} is in ${key.env.region}, but this stack is in ${region}. Use a key of the stack's region.`];
  }
  const spec = (key.node.defaultChild as kms.CfnKey | undefined)?.keySpec ?? 'SYMMETRIC_DEFAULT';
  return spec === 'SYMMETRIC_DEFAULT' || isToken(spec)
    ? []
    : [`${prop} is an ${spec} key, but Feature Store takes only symmetric encryption keys. Leave out its keySpec.`];
}
