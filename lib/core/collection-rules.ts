import { CollectionType, FeatureType } from './feature';
import { isMisspelling } from './misspelt-props';
import { choiceProblems, show, type IsToken } from './problems';
import { listSome } from './words';

const MAX_DIMENSION = 8_192;

/** What SageMaker's API, its SDKs and Terraform call these settings. */
const OTHER_NAMES = ['collectionConfig', 'vectorConfig', 'vectorDimension'];
const COLLECTION_NAME = /^(list|set|vector)$/i;

type UncheckedFeature = Readonly<Record<string, unknown>>;

/** Problems with one feature's `collectionType` and `dimension`. Null counts as not set. */
export function collectionProblems(prop: string, feature: UncheckedFeature, isToken: IsToken): string[] {
  const { collectionType, dimension, type } = feature;
  if (collectionType == null && dimension == null) return [];
  const problems = choiceProblems(
    `${prop}.collectionType`,
    collectionType ?? undefined,
    'CollectionType',
    CollectionType,
  );
  if (collectionType !== CollectionType.VECTOR) {
    if (dimension == null || problems.length > 0) return problems;
    return [
      `${prop}.dimension is ${show(dimension)}, but only a vector has one. Remove it, or set collectionType to ` +
        'CollectionType.VECTOR.',
    ];
  }
  if (type === FeatureType.STRING || type === FeatureType.INTEGRAL) {
    problems.push(
      `${prop} is a vector of ${type}, but a vector must be Fractional. Change its type, or make it a list.`,
    );
  }
  const isInRange = Number.isInteger(dimension) && Number(dimension) >= 1 && Number(dimension) <= MAX_DIMENSION;
  if (!isInRange && !isToken(dimension)) {
    problems.push(
      `${prop}.dimension is ${dimension == null ? 'missing' : show(dimension)}. Give the number of values in the ` +
        `vector, from 1 to ${MAX_DIMENSION}.`,
    );
  }
  return problems;
}

/** Refuses a collection under another name. Ignoring it would make a feature with one value, which can never change. */
export function otherNameProblems(prop: string, feature: UncheckedFeature, known: readonly string[]): string[] {
  const { collection, collectionType, dimension } = feature;
  if (collectionType == null && typeof collection === 'string' && COLLECTION_NAME.test(collection)) {
    return [`${prop}.collection (${show(collection)}) is not a prop. Did you mean ${prop}.collectionType?`];
  }
  if (dimension != null) return [];
  return Object.keys(feature)
    .filter(
      (name) =>
        !known.includes(name) && feature[name] != null && OTHER_NAMES.some((other) => isMisspelling(name, other)),
    )
    .map(
      (name) =>
        `${prop}.${name} (${show(feature[name])}) is not a prop. For a vector, write collectionType: ` +
        'CollectionType.VECTOR and dimension.',
    );
}

export function vectorCountProblems(features: readonly UncheckedFeature[]): string[] {
  const names = features.filter((one) => one.collectionType === CollectionType.VECTOR).map(({ name }) => show(name));
  return names.length > 1
    ? [`features has the vectors ${listSome(names)}, but a group can have only one. Make the others lists.`]
    : [];
}
