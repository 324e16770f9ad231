import { collectionProblems, otherNameProblems, vectorCountProblems } from './collection-rules';
import { FeatureType, type FeatureGroupSchema } from './feature';
import { misspeltPropProblems } from './misspelt-props';
import { nameProblems } from './names';
import { choiceProblems, hasLineBreak, isObject, NO_TOKENS, show, textProblems, type IsToken } from './problems';

/** The most features in one group. */
const MAX_FEATURES = 2_500;

/** The most parameters on one feature. */
export const MAX_PARAMETERS = 25;

const MAX_METADATA_LENGTH = 255;
const PARAMETER_TEXT = /^[\p{L}\p{Z}\p{N}_.:/=+-]{1,255}$/u;
const RESERVED_NAMES = ['is_deleted', 'write_time', 'api_invocation_time'];
const FEATURE_PROPS = ['name', 'type', 'collectionType', 'dimension', 'description', 'parameters'];
const EXAMPLE = "{ name: 'user_id', type: FeatureType.STRING }";

/** A schema as plain JavaScript may pass it. */
export type UncheckedSchema = { readonly [Prop in keyof FeatureGroupSchema]?: unknown };

/** Everything about a schema that SageMaker would refuse. */
export function schemaProblems(schema: UncheckedSchema, isToken: IsToken = NO_TOKENS): string[] {
  if (!Array.isArray(schema.features) || schema.features.length === 0) {
    return [`features is ${show(schema.features)}, but must list at least one feature, such as ${EXAMPLE}.`];
  }
  const entries = Array.from<unknown>(schema.features);
  const features = entries.filter(isObject);
  const problems = entries.flatMap((entry, index) => featureProblems(`features[${index}]`, entry, isToken));
  if (entries.length > MAX_FEATURES) {
    problems.push(`features has ${entries.length} entries, but at most ${MAX_FEATURES} are allowed. Split the group.`);
  }
  problems.push(...duplicateProblems(features), ...vectorCountProblems(features));

  for (const prop of ['recordIdentifierFeatureName', 'eventTimeFeatureName'] as const) {
    problems.push(...referenceProblems(prop, schema[prop], features, isToken));
  }
  if (features.find(({ name }) => name === schema.eventTimeFeatureName)?.type === FeatureType.INTEGRAL) {
    problems.push(
      `eventTimeFeatureName ${show(schema.eventTimeFeatureName)} is Integral, but an event time must be String ` +
        "(ISO 8601) or Fractional (epoch seconds). Change the feature's type.",
    );
  }
  return problems;
}

function featureProblems(prop: string, feature: unknown, isToken: IsToken): string[] {
  if (!isObject(feature)) return [`${prop} is ${show(feature)}, but must be a feature. Write it as ${EXAMPLE}.`];
  const { name, type, description, parameters } = feature;
  const problems = [
    ...nameProblems(`${prop}.name`, name, isToken),
    ...choiceProblems(`${prop}.type`, type ?? null, 'FeatureType', FeatureType),
    ...featureDescriptionProblems(`${prop}.description`, description, isToken),
    ...parameterProblems(`${prop}.parameters`, parameters, isToken),
    ...misspeltPropProblems(`${prop}.`, feature, FEATURE_PROPS),
    ...collectionProblems(prop, feature, isToken),
    ...otherNameProblems(prop, feature, FEATURE_PROPS),
  ];
  if (typeof name === 'string' && RESERVED_NAMES.includes(name.toLowerCase())) {
    problems.push(`${prop}.name ${show(name)} is reserved: SageMaker adds ${RESERVED_NAMES.join(', ')}. Rename it.`);
  }
  return problems;
}

/** Everything about a feature's optional description that SageMaker would refuse. */
export function featureDescriptionProblems(prop: string, description: unknown, isToken: IsToken = NO_TOKENS): string[] {
  const problems = textProblems(prop, description, MAX_METADATA_LENGTH, isToken);
  if (typeof description === 'string' && hasLineBreak(description)) {
    problems.push(`${prop} ${show(description)} has a line break, which SageMaker refuses. Write it on one line.`);
  }
  return problems;
}

function parameterProblems(prop: string, parameters: unknown, isToken: IsToken): string[] {
  if (parameters === undefined) return [];
  if (!isObject(parameters)) return [`${prop} is ${show(parameters)}. Write it as { owner: 'growth' }.`];
  const entries = Object.entries(parameters);
  const problems = entries
    .flat()
    .filter((text) => !isToken(text) && (typeof text !== 'string' || !PARAMETER_TEXT.test(text)))
    .map(
      (text) =>
        `${prop} holds ${show(text)}, but keys and values are strings of 1 to ${MAX_METADATA_LENGTH} letters, ` +
        'digits, spaces and _ . : / = + -. Rewrite it.',
    );
  if (entries.length > MAX_PARAMETERS) {
    problems.push(`${prop} has ${entries.length} entries, but at most ${MAX_PARAMETERS} are allowed. Remove some.`);
  }
  return problems;
}

/** AWS doesn't say whether names that differ only in case collide, so they count as one. */
function duplicateProblems(features: readonly Record<string, unknown>[]): string[] {
  const firstSpellings = new Map<string, string>();
  return features.flatMap(({ name }) => {
    if (typeof name !== 'string') return [];
    const first = firstSpellings.get(name.toLowerCase());
    if (first === undefined) {
      firstSpellings.set(name.toLowerCase(), name);
      return [];
    }
    const clash =
      first === name ? `${show(name)} twice` : `${show(first)} and ${show(name)}, which differ only in case`;
    return [`features has ${clash}. Remove or rename one.`];
  });
}

function referenceProblems(
  prop: string,
  name: unknown,
  features: readonly Record<string, unknown>[],
  isToken: IsToken,
): string[] {
  if (typeof name !== 'string') return [`${prop} is ${show(name)}, but is required. Name one of the features.`];
  const named = features.find((feature) => feature.name === name);
  if (named?.collectionType) {
    return [`${prop} ${show(name)} is a collection, but must hold one value. Remove its collectionType.`];
  }
  if (named || isToken(name) || features.some((feature) => isToken(feature.name))) return [];
  const near = features.find((feature) => String(feature.name).toLowerCase() === name.trim().toLowerCase());
  const fix = near ? `Write ${show(near.name)}.` : 'Add it to features, or name one of them.';
  return [`${prop} ${show(name)} is not one of the features. ${fix}`];
}
