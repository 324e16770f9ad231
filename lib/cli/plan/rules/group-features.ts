import { at } from '../../../core/compare';
import { MAX_FEATURE_ADDITIONS } from '../../../core/quotas';
import { diffFeatures, type FeatureDefinition } from '../../../core/schema-diff';
import { unknownsIn } from '../../../core/unknown';
import type { DescribedGroup } from '../../../stores/online/describe-group';
import type { ResourceTraits } from '../catalogue/details';
import type { Change } from '../evaluate/resource';
import { finding, valueUnknown, type PlanFinding } from './findings';

const namesOf = (features: readonly FeatureDefinition[]): string[] => features.map((one) => one.FeatureName ?? '');

/** Compares the declared features with the live ones. The deployed template separates an edit from drift. */
export function featureFindings(
  kind: ResourceTraits,
  { declared, before }: Change,
  group: DescribedGroup,
): PlanFinding[] {
  const [now, then] = [declared, before].map((resource) => at(resource?.properties, 'FeatureDefinitions') ?? []);
  if (unknownsIn([now, then]).length > 0) return [valueUnknown('The list of features', [now, then])];
  const { added, removed, retyped } = diffFeatures(now as FeatureDefinition[], group.FeatureDefinitions ?? []);
  const edit = diffFeatures(now as FeatureDefinition[], then as FeatureDefinition[]);
  const removedFromApp = new Set(namesOf(edit.removed));
  const dropped = namesOf(removed).filter((name) => removedFromApp.has(name));
  const undeclared = namesOf(removed).filter((name) => !removedFromApp.has(name));

  const findings = retyped.map((feature) => finding('feature-retyped', feature));
  if (dropped.length > 0) findings.push(finding('feature-removed', { kind, features: dropped }));
  if (undeclared.length > 0) findings.push(finding('features-undeclared', { features: undeclared }));
  if (added.length > 0) findings.push(addition(namesOf(added), before !== undefined, edit.added.length > 0));
  else if (before && edit.added.length > 0 && retyped.length === 0) {
    findings.push(finding('features-added', { features: namesOf(edit.added), areLive: true }));
  }
  return findings;
}

/** For declared features that the group does not have. */
function addition(features: string[], isInStack: boolean, templateAddsFeatures: boolean): PlanFinding {
  if (!isInStack) return finding('import-adds-features', { features });
  if (!templateAddsFeatures) return finding('features-missing', { features });
  if (features.length > MAX_FEATURE_ADDITIONS) return finding('too-many-features', { features });
  return finding('features-added', { features, areLive: false });
}
