import type { Feature } from './feature';

/** A feature as SageMaker's API spells it. CloudFormation has only the name and the type. */
export interface FeatureDefinition {
  readonly FeatureName: string | undefined;
  readonly FeatureType: string | undefined;
  readonly CollectionType?: string;
  /** A custom resource receives the dimension as text. */
  readonly CollectionConfig?: { readonly VectorConfig?: { readonly Dimension: number | string | undefined } };
}

export function toDefinition({ name, type, collectionType, dimension }: Feature): FeatureDefinition {
  return {
    FeatureName: name,
    FeatureType: type,
    CollectionType: collectionType ?? undefined,
    CollectionConfig: dimension == null ? undefined : { VectorConfig: { Dimension: dimension } },
  };
}

/** The result is not checked. `schemaProblems` does that. */
export function fromDefinition(definition: FeatureDefinition): Feature {
  const { FeatureName: name, FeatureType: type, CollectionType: collectionType, CollectionConfig: config } = definition;
  const dimension = config?.VectorConfig?.Dimension;
  return { name, type, collectionType, dimension: dimension == null ? undefined : Number(dimension) } as Feature;
}

/** All that can't change about a feature, such as `String`, `List of String` or `Vector of 384 Fractional`. */
export function describeType({ type, collectionType, dimension }: Feature): string {
  if (!collectionType) return type;
  return `${collectionType} of ${dimension == null ? '' : `${dimension} `}${type}`;
}
