import { fromDefinition, toDefinition, type FeatureDefinition } from '../../lib/core/feature-definition';
import { isObject } from '../../lib/core/problems';
import { StorageType } from '../../lib/core/store-rules';
import { Ttl } from '../../lib/core/ttl';
import { fromTtlDuration, notATtlDuration } from '../../lib/core/ttl-duration';
import type { TtlResourceProperties } from '../../lib/core/ttl-resource';

// An escape hatch can put anything into the resource's properties, so their types are checked here.
const isText = (value: unknown): boolean => typeof value === 'string';
const isTextMap = (value: unknown): boolean => isObject(value) && Object.values(value).every(isText);
const isListWith = (key: string, value: unknown): boolean =>
  Array.isArray(value) && value.every((item) => isObject(item) && isText(item[key]));

/** The names of the properties, apart from the TTL, that have a shape which no release writes. */
export function malformedProperties(properties: TtlResourceProperties): string[] {
  const { FeatureGroupName, Features = {}, CollectionFeatures = [], FeatureMetadata = [], Tags = [] } = properties;
  const isValid = {
    FeatureGroupName: isText(FeatureGroupName),
    Features: isTextMap(Features),
    CollectionFeatures: ['FeatureName', 'FeatureType', 'CollectionType'].every((key) =>
      isListWith(key, CollectionFeatures),
    ),
    StorageType: [undefined, StorageType.STANDARD_V2].includes(properties.StorageType),
    FeatureMetadata: isListWith('FeatureName', FeatureMetadata),
    Tags: isListWith('Key', Tags),
  };
  return Object.entries(isValid).flatMap(([name, valid]) => (valid ? [] : [name]));
}

/** Only a missing `TtlDuration` means no TTL. Removing a TTL by mistake would keep every later record for ever. */
export function declaredTtl(properties: TtlResourceProperties): Ttl {
  const { TtlDuration: duration } = properties;
  if (duration === undefined) {
    const misspelled = Object.keys(properties).find((name) => name !== 'TtlDuration' && /^ttl/i.test(name));
    if (misspelled) throw new Error(`The resource has a property ${misspelled}, but no TtlDuration. Use the ttl prop.`);
    return Ttl.none();
  }
  const ttl = fromTtlDuration(duration);
  if (ttl.isNone) throw notATtlDuration(duration);
  return ttl;
}

export function declaredFeatures({
  Features = {},
  CollectionFeatures = [],
}: TtlResourceProperties): FeatureDefinition[] {
  const native = Object.entries(Features).flatMap(([FeatureType, names]) =>
    names.split(' ').map((FeatureName) => ({ FeatureName, FeatureType })),
  );
  // Converted twice, which makes a vector's dimension a number again.
  return [...native, ...CollectionFeatures.map(fromDefinition).map(toDefinition)];
}
