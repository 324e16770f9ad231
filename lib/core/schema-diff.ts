import { CollectionType, type Feature } from './feature';
import { describeType, fromDefinition, type FeatureDefinition } from './feature-definition';

/** How declared features differ from live ones. Order never counts. */
export interface SchemaDiff {
  /** Declared, but not live. */
  readonly added: FeatureDefinition[];
  /** Live, but not declared. */
  readonly removed: FeatureDefinition[];
  readonly retyped: RetypedFeature[];
}

/** Declared with one type, collection type or dimension, and live with another. */
export interface RetypedFeature {
  readonly name: string;
  readonly declared: string;
  readonly live: string;
  /** A group can have only one vector, so a feature with a new name can't replace such a one. */
  readonly isResizedVector?: true;
}

/** Compares a declared list of features with the live one. */
export function diffFeatures(declared: readonly FeatureDefinition[], live: readonly FeatureDefinition[]): SchemaDiff {
  const liveByName = new Map(live.map((feature) => [feature.FeatureName, feature]));
  const declaredNames = new Set(declared.map((feature) => feature.FeatureName));
  return {
    added: declared.filter((feature) => !liveByName.has(feature.FeatureName)),
    removed: live.filter((feature) => !declaredNames.has(feature.FeatureName)),
    retyped: declared.flatMap((feature) => {
      const liveFeature = liveByName.get(feature.FeatureName);
      return (liveFeature && ifRetyped(fromDefinition(feature), fromDefinition(liveFeature))) ?? [];
    }),
  };
}

function ifRetyped(declared: Feature, live: Feature): RetypedFeature | undefined {
  const types = { declared: describeType(declared), live: describeType(live) };
  if (types.declared === types.live) return undefined;
  const areVectors = [declared, live].every(({ collectionType }) => collectionType === CollectionType.VECTOR);
  return { name: declared.name, ...types, ...(areVectors && { isResizedVector: true }) };
}
