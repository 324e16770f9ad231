import { isSet, isTypedArray } from 'node:util/types';
import { CollectionType, type Feature, type FeatureType } from '../core/feature';
import { show } from '../core/problems';
import { lineBreakProblems } from '../core/record-rules';
import { isAbsent, readValue, writeValue, type FeatureValue } from './feature-values';

const NO_ELEMENT = { problem: 'but an element needs a value. Give it one, or remove it.' };

/** The elements of a list, a set or a vector, as the API takes them. It names only the first bad element. */
export function writeCollection(feature: Feature, value: unknown, problems: string[]): string[] {
  const { name, type, collectionType, dimension } = feature;
  // A Buffer is a typed array too, but its bytes are not what was meant.
  if (!Array.isArray(value) && !isSet(value) && (!isTypedArray(value) || Buffer.isBuffer(value))) {
    problems.push(`${name} is ${show(value)}, but the feature is a ${collectionType}. Pass an array.`);
    return [];
  }
  const elements = [...(value as Iterable<unknown>)];
  if (dimension != null && elements.length !== dimension) {
    problems.push(
      `${name} has a length of ${elements.length}, but its dimension is ${dimension}. Pass that many numbers.`,
    );
    return [];
  }
  const texts: string[] = [];
  for (const element of elements) {
    const written = isAbsent(element, type) ? NO_ELEMENT : writeValue(element, type);
    const found =
      typeof written === 'string'
        ? lineBreakProblems(`${name}[${texts.length}]`, written)
        : [`${name}[${texts.length}] is ${show(element)}, ${written.problem}`];
    if (found.length > 0) {
      problems.push(...found);
      return [];
    }
    texts.push(written as string);
  }
  return collectionType === CollectionType.SET ? [...new Set(texts)] : texts;
}

/** Undefined if an element is not of this type. */
export function readCollection(texts: readonly string[], type: FeatureType): FeatureValue[] | undefined {
  const values = texts.map((text) => readValue(text, type));
  return values.includes(undefined) ? undefined : (values as FeatureValue[]);
}
