import type { CreateFeatureGroupRequest } from '@aws-sdk/client-sagemaker';
import { isTrue } from '../core/group-state';
import { FEATURE_GROUP_TYPE, TTL_RESOURCE_TYPE } from '../core/resource-types';
import type { TtlResourceProperties } from '../core/ttl-resource';
import { Unknown, unknownsIn } from '../core/unknown';
import { catalogProblems, createProblems, ttlDurationProblems } from './request-rules';
import { GROUP_PROPERTIES } from './request-shapes';
import { shapeProblems } from './shapes';
import type { TemplateNames } from './template-names';

/** What templates declare, by logical id. */
export interface Declared {
  readonly groups: Map<string, CreateFeatureGroupRequest>;
  readonly ttls: Map<string, TtlResourceProperties>;
  /** What SageMaker would refuse, and what can't be known without a deployment. */
  readonly problems: string[];
}

type GroupOrTtl = CreateFeatureGroupRequest & TtlResourceProperties;

/** The feature groups and TTLs of a template. */
export function readDeclared(names: TemplateNames): Declared {
  const declared: Declared = { groups: new Map(), ttls: new Map(), problems: [] };
  for (const [id, { Type, Condition, Properties }] of Object.entries(names.template.Resources ?? {})) {
    if (Type !== FEATURE_GROUP_TYPE && Type !== TTL_RESOURCE_TYPE) continue;
    const exists = names.exists(Condition);
    if (exists === false) continue;
    const evaluated = names.evaluate(Properties ?? {}) as GroupOrTtl;
    let problems = unknownValueProblems([exists, essentialsOf(evaluated)]);
    if (problems.length === 0 && Type === FEATURE_GROUP_TYPE) {
      problems = shapeProblems(GROUP_PROPERTIES, evaluated, '', true);
    }
    if (problems.length === 0 && Type === TTL_RESOURCE_TYPE) {
      problems = ttlDurationProblems(evaluated.TtlDuration);
      declared.ttls.set(id, evaluated);
    } else if (problems.length === 0) {
      const request = toRequest(evaluated);
      const isCatalogKnown = unknownsIn(evaluated.OfflineStoreConfig?.DataCatalogConfig).length === 0;
      problems = [...createProblems(request), ...(isCatalogKnown ? catalogProblems(request) : [])];
      declared.groups.set(id, request);
    }
    declared.problems.push(...problems.map((problem) => `${id}: ${problem}`));
  }
  return declared;
}

export function unknownValueProblems(value: unknown): string[] {
  return [...new Set(unknownsIn(value).map(({ source }) => source))].map(
    (name) => `it depends on ${name}, which only a deployment knows. Pass values for parameters and exports by name.`,
  );
}

/** Gives each value its type in the API. An unknown role, key or bucket becomes text, since the store never uses it. */
function toRequest(properties: GroupOrTtl): CreateFeatureGroupRequest {
  const json = JSON.stringify(properties, (key, value: unknown) => {
    if (/^(EnableOnlineStore|DisableGlueTableCreation)$/.test(key)) return isTrue(value);
    if (key.endsWith('CapacityUnits')) return value instanceof Unknown ? undefined : Number(value);
    if (value instanceof Unknown) return key === 'Tags' ? undefined : value.source;
    return value;
  });
  return JSON.parse(json) as CreateFeatureGroupRequest;
}

/** The properties that decide how records behave. */
function essentialsOf(properties: GroupOrTtl): unknown[] {
  const { OnlineStoreConfig: online, OfflineStoreConfig: offline } = properties;
  return [
    properties.FeatureGroupName,
    properties.FeatureDefinitions,
    properties.RecordIdentifierFeatureName,
    properties.EventTimeFeatureName,
    properties.TtlDuration,
    properties.CollectionFeatures,
    online instanceof Unknown ? online : { ...online, SecurityConfig: undefined },
    // A condition that can't be evaluated may leave the whole store out.
    offline instanceof Unknown ? offline : undefined,
  ];
}
