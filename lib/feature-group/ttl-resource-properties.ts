import type { Feature } from '../core/feature';
import { toDefinition, type FeatureDefinition } from '../core/feature-definition';
import { compareText } from '../core/names';
import type { FeatureMetadata, TtlResourceProperties } from '../core/ttl-resource';

/** Each takes one call, and the handler has 13 minutes. AWS publishes no rate; neighbouring calls allow one a second. */
const MAX_DESCRIBED_FEATURES = 500;
/** An update carries the old and the new properties, and Lambda takes an asynchronous event of 1 MB. */
const MAX_FEATURE_BYTES = 400_000;

/** Features by name, so that their order in the source never changes the template. */
export function sortFeatures(features: readonly Feature[]): Feature[] {
  return [...features].sort((a, b) => compareText(a.name, b.name));
}

/** The custom resource's properties that describe the features. */
export type FeatureProperties = Pick<TtlResourceProperties, 'Features' | 'CollectionFeatures' | 'FeatureMetadata'>;

export function featureProperties(features: readonly Feature[]): FeatureProperties {
  // Joined into strings, because the CDK resolves and validates each item of a list, several times over.
  const Features: Record<string, string> = {};
  const metadata: FeatureMetadata[] = [];
  const collections: FeatureDefinition[] = [];
  for (const feature of features) {
    const { name, type, description, parameters = {} } = feature;
    if (feature.collectionType) collections.push(toDefinition(feature));
    else Features[type] = Features[type] === undefined ? name : `${Features[type]} ${name}`;
    const Parameters = Object.keys(parameters).length > 0 ? parameters : undefined;
    if (description || Parameters)
      metadata.push({ FeatureName: name, Description: description || undefined, Parameters });
  }
  return {
    Features,
    CollectionFeatures: collections.length > 0 ? collections : undefined,
    FeatureMetadata: metadata.length > 0 ? metadata : undefined,
  };
}

/** Why one run of the handler couldn't publish these features. */
export function featureLoadProblems(features: readonly Feature[]): string[] {
  const properties = featureProperties(features);
  const described = properties.FeatureMetadata?.length ?? 0;
  if (described > MAX_DESCRIBED_FEATURES) {
    return [
      `features has ${described} entries with a description or parameters, but a deployment has time to publish ` +
        `${MAX_DESCRIBED_FEATURES}. Describe fewer, or split the group.`,
    ];
  }
  const bytes = Buffer.byteLength(JSON.stringify(properties));
  return bytes > MAX_FEATURE_BYTES
    ? [
        `features takes ${bytes} bytes, but a deployment can carry ${MAX_FEATURE_BYTES}. Shorten descriptions and parameters.`,
      ]
    : [];
}
