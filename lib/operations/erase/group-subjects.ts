import type { Finding } from '../../core/finding';
import type { DescribedGroup } from '../../stores/online/describe-group';
import { erasureFinding } from './rules';

/** A feature that holds identifiers. */
export interface SubjectFeature {
  /** As the group spells it. */
  readonly name: string;
  readonly isNumeric: boolean;
  readonly isRecordIdentifier: boolean;
}

/** The features with these names, which SageMaker compares without regard to case, or else findings. */
export function subjectFeatures(
  group: DescribedGroup,
  names: readonly string[],
): { features: SubjectFeature[]; findings: Finding[] } {
  const [features, findings]: [SubjectFeature[], Finding[]] = [[], []];
  for (const feature of names) {
    const isNamed = (name = ''): boolean => name.toLowerCase() === feature.toLowerCase();
    const found = group.FeatureDefinitions?.find(({ FeatureName }) => isNamed(FeatureName));
    const type = found?.CollectionType ? `a ${found.CollectionType}` : found?.FeatureType;
    if (type === 'String' || type === 'Integral') {
      const isRecordIdentifier = isNamed(group.RecordIdentifierFeatureName);
      features.push({ name: String(found?.FeatureName), isNumeric: type === 'Integral', isRecordIdentifier });
    } else findings.push(erasureFinding('erasure-subject-unusable', { feature, type }));
  }
  return { features, findings };
}
