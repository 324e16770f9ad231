import { isDeepStrictEqual } from 'node:util';
import type { CfnResource } from 'aws-cdk-lib';
import { isIntrinsic, render } from '../cdk/rendered';
import { isToken } from '../cdk/tokens';
import type { Feature } from '../core/feature';
import { hasOnlineStore } from '../core/group-state';
import { isObject, show } from '../core/problems';
import { StorageType } from '../core/store-rules';
import type { Ttl } from '../core/ttl';
import { toTtlDuration } from '../core/ttl-duration';

// The handler, the grants and the enforcer use the values of the props. These checks refuse an override that would make
// the template disagree with those values. They render resources, so call them only from a validation.

interface GroupProperties {
  readonly FeatureGroupName?: unknown;
  readonly FeatureDefinitions?: unknown;
  readonly OnlineStoreConfig?: Readonly<Partial<Record<'EnableOnlineStore' | 'StorageType' | 'TtlDuration', unknown>>>;
}

/** What the props say about a group. */
export interface DeclaredGroup {
  readonly ttl: Ttl;
  /** Only for a `FeatureGroupWithTtl`. */
  readonly name?: string;
  /** Only for a `FeatureGroupWithTtl`. */
  readonly features?: readonly Feature[];
  /** Only if the handler depends on the tier: to add collection features, or to upgrade the group. */
  readonly isInMemory?: boolean;
}

/** Compares a group's final properties with the props. */
export function groupOverrideProblems(
  group: CfnResource,
  { ttl, name, features = [], isInMemory }: DeclaredGroup,
): string[] {
  const properties = render<GroupProperties>(group).Properties ?? {};
  const { OnlineStoreConfig: config } = properties;
  const problems = [
    ...(name === undefined ? [] : changeProblems(group, 'FeatureGroupName', properties.FeatureGroupName, name)),
    ...missingFeatureProblems(group, properties.FeatureDefinitions, features),
  ];
  if (isIntrinsic(config)) return name === undefined ? problems : [...problems, overridden(group, 'TtlDuration')];
  if (!hasOnlineStore(properties) && !isIntrinsic(config?.EnableOnlineStore)) {
    problems.push(
      `${group.node.path} has no online store, and a TTL applies only there. ` +
        'Give it onlineStoreConfig: { EnableOnlineStore: true }, with those capitals.',
    );
  }
  const tier = config?.StorageType;
  if (isInMemory !== undefined && !isIntrinsic(tier) && isInMemory !== (tier === StorageType.IN_MEMORY)) {
    problems.push(overridden(group, 'StorageType'));
  }
  return [...problems, ...changeProblems(group, 'TtlDuration', config?.TtlDuration, toTtlDuration(ttl))];
}

/** Compares the final properties of a `Custom::FeatureGroupTtl` with the props. */
export function ttlResourceOverrideProblems(resource: CfnResource, groupName: string, ttl: Ttl): string[] {
  const properties = render<{ FeatureGroupName?: unknown; TtlDuration?: unknown }>(resource).Properties ?? {};
  return [
    ...changeProblems(resource, 'FeatureGroupName', properties.FeatureGroupName, groupName),
    ...changeProblems(resource, 'TtlDuration', properties.TtlDuration, toTtlDuration(ttl)),
  ];
}

const FIXES = {
  FeatureGroupName: "Use the group's featureGroupName prop",
  StorageType: 'Use the storageType prop',
  TtlDuration: 'Use the ttl prop',
};

function changeProblems(
  resource: CfnResource,
  property: keyof typeof FIXES,
  found: unknown,
  declared: unknown,
): string[] {
  return isDeepStrictEqual(found, resource.stack.resolve(declared)) ? [] : [overridden(resource, property)];
}

function overridden(resource: CfnResource, property: keyof typeof FIXES): string {
  return `Don't override ${property} on ${resource.node.path}. ${FIXES[property]}.`;
}

/** The handler fails unless each declared feature is live with its type. An override may add other features. */
function missingFeatureProblems(group: CfnResource, definitions: unknown, features: readonly Feature[]): string[] {
  const entries: unknown[] = [definitions].flat();
  if (entries.some(isIntrinsic)) return [];
  // A name that is a token renders as an object.
  const keyOf = (name: unknown): unknown => (isObject(name) ? JSON.stringify(name) : name);
  const types = new Map(entries.filter(isObject).map((entry) => [keyOf(entry.FeatureName), entry.FeatureType]));
  const missing = features.find(
    ({ name, type }) => types.get(isToken(name) ? keyOf(group.stack.resolve(name)) : name) !== type,
  );
  if (!missing) return [];
  return [
    `An override of FeatureDefinitions on ${group.node.path} removes the feature ${show(missing.name)} or changes its ` +
      'type. Use the features prop.',
  ];
}
