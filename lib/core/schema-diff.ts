import { CollectionType } from './feature';
import { describeType, fromDefinition, type FeatureDefinition } from './feature-definition';

/** How declared features differ from live ones. Order never counts. */
export interface SchemaDiff {
  /** Declared, but not live. */
  readonly added: FeatureDefinition[];
  /** Live, but not declared. */
  readonly removed: FeatureDefinition[];
  /** Declared with one type, collection type or dimension, and live with another. */
  readonly retyped: { readonly name: string; readonly declared: string; readonly live: string }[];
}

/** A group can have only one vector, so a feature with a new name can't replace this one. */
export function isResizedVector({ declared, live }: SchemaDiff['retyped'][number]): boolean {
  return [declared, live].every((type) => type.startsWith(CollectionType.VECTOR));
}

/** Compares a declared list of features with the live one. */
export function diffFeatures(declared: readonly FeatureDefinition[], live: readonly FeatureDefinition[]): SchemaDiff {
  const typeOf = (feature: FeatureDefinition): string => describeType(fromDefinition(feature));
  const liveTypes = new Map(live.map((feature) => [feature.FeatureName, typeOf(feature)]));
  const declaredNames = new Set(declared.map((feature) => feature.FeatureName));
  return {
    added: declared.filter((feature) => !liveTypes.has(feature.FeatureName)),
    removed: live.filter((feature) => !declaredNames.has(feature.FeatureName)),
    retyped: declared.flatMap((feature) => {
      const { FeatureName: name = '' } = feature;
      const [type, liveType] = [typeOf(feature), liveTypes.get(name)];
      return liveType === undefined || liveType === type ? [] : [{ name, declared: type, live: liveType }];
    }),
  };
}
