import type { FeatureDefinition } from '@aws-sdk/client-sagemaker';
import type { FeatureValue } from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { show } from '../core/problems';
import {
  isFractionalText,
  isIntegralText,
  joinedText,
  lineBreakProblems,
  recordSizeProblems,
  type FeatureText,
} from '../core/record-rules';
import type { Assumptions } from './assumptions';
import type { LocalGroup } from './local-group';
import { refuseRecordRequest, refuseRequest } from './service-error';

/** The API model's pattern is checked before the operation runs, so the error is a `ValidationException`. */
export function checkLineBreaks({ lineBreaks }: Assumptions, sent: readonly FeatureValue[] = []): void {
  if (lineBreaks === 'accepted') return;
  refuseRequest(sent.flatMap((value) => lineBreakProblems(value.FeatureName ?? '', joinedText(value))));
}

/** The values of a request as they are stored. It throws unless each fits a feature of the group. */
export function checkValues(group: LocalGroup, sent: readonly FeatureValue[] = []): FeatureText[] {
  const definitions = new Map(group.features.map((feature) => [feature.FeatureName, feature]));
  const values = new Map<string, FeatureText>();
  const problems: string[] = [];
  for (const value of sent) {
    const { FeatureName: name = '' } = value;
    const feature = definitions.get(name);
    const found = feature ? valueProblems(feature, value) : [`${group.name} has no feature ${show(name)}.`];
    if (values.has(name)) problems.push(`${name} is given twice.`);
    else if (feature && found.length === 0) values.set(name, toStored(name, feature, value));
    problems.push(...found);
  }
  refuseRecordRequest(problems);
  const stored = [...values.values()];
  refuseRecordRequest(recordSizeProblems(stored));
  return stored;
}

export function findValue(values: readonly FeatureText[], name: string): FeatureText | undefined {
  return values.find(({ FeatureName }) => FeatureName === name);
}

function valueProblems(feature: FeatureDefinition, value: FeatureValue): string[] {
  const { FeatureName: name, FeatureType: type, CollectionType: collection } = feature;
  const [needed, other] = collection
    ? (['ValueAsStringList', 'ValueAsString'] as const)
    : (['ValueAsString', 'ValueAsStringList'] as const);
  if (value[needed] == null || value[other] != null) return [`${name} needs a ${needed}, and no ${other}.`];
  const texts = textsOf(value);
  const dimension = feature.CollectionConfig?.VectorConfig?.Dimension ?? texts.length;
  if (texts.length !== dimension) return [`${name} has ${texts.length} elements, but its Dimension is ${dimension}.`];
  const invalid = texts.find(
    (text) => type !== 'String' && !(type === 'Integral' ? isIntegralText : isFractionalText)(text),
  );
  return invalid === undefined
    ? []
    : [`${name} ${collection ? 'holds' : 'is'} ${show(invalid)}, which is not ${type}.`];
}

function toStored(FeatureName: string, feature: FeatureDefinition, value: FeatureValue): FeatureText {
  if (!feature.CollectionType) return { FeatureName, ValueAsString: value.ValueAsString };
  const texts = textsOf(value);
  if (feature.CollectionType !== 'Set') return { FeatureName, ValueAsStringList: [...texts] };
  // Two spellings of one number are one element.
  const parse = { String, Integral: BigInt, Fractional: Number }[feature.FeatureType ?? 'String'];
  return { FeatureName, ValueAsStringList: [...new Map(texts.map((text) => [parse(text), text])).values()] };
}

function textsOf({ ValueAsString, ValueAsStringList }: FeatureValue): string[] {
  return ValueAsStringList ?? [ValueAsString ?? ''];
}
