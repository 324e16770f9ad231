import type { aws_sagemaker as sagemaker } from 'aws-cdk-lib';
import { render } from '../cdk/rendered';
import { isToken } from '../cdk/tokens';
import { at } from '../core/compare';
import { SUBJECT_NAME } from '../core/erasure';
import { isObject, show } from '../core/problems';
import { listSome } from '../core/words';

/** For each kind of identifier, the feature or the attribute that holds it. */
export type Subjects = Readonly<Record<string, string>>;

const EXAMPLE = "such as { user: 'user_id' }";

export function subjectProblems(subjects: unknown): string[] {
  if (subjects === undefined) return [];
  if (!isObject(subjects) || Object.keys(subjects).length === 0) {
    return [`subjects is ${show(subjects)}. Name each kind of identifier and where it is, ${EXAMPLE}.`];
  }
  return Object.entries(subjects).flatMap(([subject, attribute]) => {
    if (!SUBJECT_NAME.test(subject)) {
      return [`subjects has the name ${show(subject)}. Use up to 64 letters, digits, "-" and "_", ${EXAMPLE}.`];
    }
    return typeof attribute === 'string' && attribute.trim() !== ''
      ? []
      : [`subjects.${subject} is ${show(attribute)}, but must be the name of one feature or attribute, ${EXAMPLE}.`];
  });
}

/** For a group that this app declares. Call it from a validation. */
export function subjectFeatureProblems(group: sagemaker.CfnFeatureGroup, subjects: Subjects): string[] {
  const definitions: unknown = at(render(group).Properties, 'FeatureDefinitions');
  if (!Array.isArray(definitions)) return [];
  const names = definitions.map((one) => at(one, 'FeatureName'));
  if (!names.every((name) => typeof name === 'string')) return [];
  return Object.entries(subjects).flatMap(([subject, feature]) => {
    if (isToken(feature)) return [];
    const index = names.findIndex((name) => name.toLowerCase() === feature.toLowerCase());
    const start = `subjects.${subject} is ${show(feature)}, but`;
    if (index < 0)
      return [`${start} ${group.node.path} has no such feature with one value. It has ${listSome(names)}.`];
    return at(definitions[index], 'FeatureType') === 'Fractional'
      ? [`${start} that feature is Fractional, and can't be matched exactly. Name a String or an Integral feature.`]
      : [];
  });
}
