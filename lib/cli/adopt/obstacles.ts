import { messageOf, type FindingMessages, type FindingOf } from '../../core/finding';
import { hasOnlineStore } from '../../core/group-state';
import { schemaProblems } from '../../core/schema-rules';
import { StorageType } from '../../core/store-rules';
import type { DescribedGroup } from '../../operations/describe-group';
import { listSome } from '../terminal';
import { refusedValues } from './refused-values';

interface AdoptRules {
  'not-created': { status: string | undefined };
  'schema-refused': { problem: string };
  'value-refused': { problem: string };
  'no-online-store': object;
  'collection-features': { features: readonly string[] };
  'storage-type-unsupported': { storageType: string };
  'text-looks-like-reference': object;
}

/** A reason why a `FeatureGroupWithTtl` can't declare a group. */
export type Obstacle = FindingOf<AdoptRules>;

const MESSAGES: FindingMessages<AdoptRules> = {
  'not-created': ({ status }) => ({ text: `Its status is ${status}, and only a Created group can be adopted.` }),
  'schema-refused': ({ problem }) => ({ text: `The construct would refuse its schema: ${problem}` }),
  'value-refused': ({ problem }) => ({ text: `The construct would refuse one of its values: ${problem}` }),
  'no-online-store': () => ({ text: 'It has no online store, and a TTL applies only there.' }),
  'collection-features': ({ features }) => ({
    text: `CloudFormation can't declare collection features: ${listSome(features)}.`,
  }),
  'storage-type-unsupported': ({ storageType }) => ({
    text: `CloudFormation can't declare the storage type ${storageType}.`,
  }),
  'text-looks-like-reference': () => ({
    text: 'One of its create-only values holds text that CloudFormation or the CDK would take for a reference.',
  }),
};

/** Text that CloudFormation or the CDK would replace, and that can't be escaped. */
const PLACEHOLDER = /\{\{resolve:|[$#]\{Token\[/;

export function obstaclesOf(group: DescribedGroup): Obstacle[] {
  const { FeatureDefinitions: definitions = [], OnlineStoreConfig: online } = group;
  const level = 'problem';
  const obstacles = schemaProblems({
    features: definitions.map(({ FeatureName: name, FeatureType: type }) => ({ name, type })),
    recordIdentifierFeatureName: group.RecordIdentifierFeatureName,
    eventTimeFeatureName: group.EventTimeFeatureName,
  }).map((problem): Obstacle => ({ rule: 'schema-refused', level, details: { problem } }));

  const status = group.FeatureGroupStatus;
  if (status !== 'Created') obstacles.push({ rule: 'not-created', level, details: { status } });
  if (!hasOnlineStore(group)) obstacles.push({ rule: 'no-online-store', level, details: {} });
  const features = definitions
    .filter(({ CollectionType }) => CollectionType !== undefined)
    .map(({ FeatureName, CollectionType }) => `${FeatureName} (${CollectionType})`);
  if (features.length > 0) obstacles.push({ rule: 'collection-features', level, details: { features } });
  const storageType = online?.StorageType;
  if (storageType !== undefined && !Object.values<string>(StorageType).includes(storageType)) {
    obstacles.push({ rule: 'storage-type-unsupported', level, details: { storageType } });
  }
  if (looksLikeReference([group.Description, group.OfflineStoreConfig, group.RoleArn])) {
    obstacles.push({ rule: 'text-looks-like-reference', level, details: {} });
  }
  for (const problem of refusedValues(group)) obstacles.push({ rule: 'value-refused', level, details: { problem } });
  return obstacles;
}

export function looksLikeReference(value: unknown): boolean {
  return PLACEHOLDER.test(JSON.stringify(value ?? ''));
}

/** Whether a `FeatureGroupSchema` would describe the group wrongly. */
export function preventsSchema({ rule }: Obstacle): boolean {
  return rule === 'schema-refused' || rule === 'collection-features';
}

export function describeObstacle(obstacle: Obstacle): string {
  return messageOf(MESSAGES, obstacle).text;
}
