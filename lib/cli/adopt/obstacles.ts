import { fromDefinition } from '../../core/feature-definition';
import { findingsOf, problem, type Finding } from '../../core/finding';
import { hasOnlineStore } from '../../core/group-state';
import { schemaProblems } from '../../core/schema-rules';
import { StorageType } from '../../core/store-rules';
import type { DescribedGroup } from '../../stores/online/describe-group';
import { refusedValues } from './refused-values';

/** The reasons why a `FeatureGroupWithTtl` can't declare a group. */
export const ADOPT_RULES = {
  'not-created': problem<{ status?: string }>("The group's status is not `Created`.", ({ status }) => ({
    text: `Its status is ${status}, and only a Created group can be adopted.`,
  })),
  'schema-refused': problem<Refusal>("The construct refuses the group's schema.", ({ problem }) => ({
    text: `The construct would refuse its schema: ${problem}`,
  })),
  'value-refused': problem<Refusal>(
    'The construct refuses another value, such as a capacity of 0 or over 40,000, or a prefix outside Latin-1.',
    ({ problem }) => ({ text: `The construct would refuse one of its values: ${problem}` }),
  ),
  'no-online-store': problem('The group has no online store.', () => ({
    text: 'It has no online store, and a TTL applies only there.',
  })),
  'storage-type-unsupported': problem<{ storageType: string }>(
    "The group has a storage type that this version of the package doesn't know.",
    ({ storageType }) => ({ text: `The construct can't declare the storage type ${storageType}.` }),
  ),
  'text-looks-like-reference': problem('A create-only value has text such as `{{resolve:`.', () => ({
    text: 'One of its create-only values holds text that CloudFormation or the CDK would take for a reference.',
  })),
};

type Refusal = { problem: string };
export type Obstacle = Finding<keyof typeof ADOPT_RULES>;

const obstacle = findingsOf(ADOPT_RULES);

/** Text that CloudFormation or the CDK would replace, and that can't be escaped. */
const PLACEHOLDER = /\{\{resolve:|[$#]\{Token\[/;

export function obstaclesOf(group: DescribedGroup): Obstacle[] {
  const { FeatureDefinitions: definitions = [], OnlineStoreConfig: online } = group;
  const obstacles = schemaProblems({
    features: definitions.map(fromDefinition),
    recordIdentifierFeatureName: group.RecordIdentifierFeatureName,
    eventTimeFeatureName: group.EventTimeFeatureName,
  }).map((problem): Obstacle => obstacle('schema-refused', { problem }));

  const status = group.FeatureGroupStatus;
  if (status !== 'Created') obstacles.push(obstacle('not-created', { status }));
  if (!hasOnlineStore(group)) obstacles.push(obstacle('no-online-store', {}));
  const storageType = online?.StorageType;
  if (storageType !== undefined && !Object.values<string>(StorageType).includes(storageType)) {
    obstacles.push(obstacle('storage-type-unsupported', { storageType }));
  }
  if (looksLikeReference([group.Description, group.OfflineStoreConfig, group.RoleArn])) {
    obstacles.push(obstacle('text-looks-like-reference', {}));
  }
  for (const problem of refusedValues(group)) obstacles.push(obstacle('value-refused', { problem }));
  return obstacles;
}

export function looksLikeReference(value: unknown): boolean {
  return PLACEHOLDER.test(JSON.stringify(value ?? ''));
}

/** Whether a `FeatureGroupSchema` would describe the group wrongly. */
export function preventsSchema({ rule }: Obstacle): boolean {
  return rule === 'schema-refused';
}
