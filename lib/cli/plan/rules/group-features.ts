import { at } from '../../../core/compare';
import { CollectionType } from '../../../core/feature';
import type { FeatureDefinition } from '../../../core/feature-definition';
import { MAX_FEATURE_ADDITIONS } from '../../../core/quotas';
import { diffFeatures } from '../../../core/schema-diff';
import { unknownsIn } from '../../../core/unknown';
import type { DescribedGroup } from '../../../stores/online/describe-group';
import type { ResourceTraits } from '../catalogue/details';
import { isEdited, type Change } from '../evaluate/resource';
import { finding, valueUnknown, type PlanFinding } from './findings';

const namesOf = (features: readonly FeatureDefinition[]): string[] => features.map((one) => one.FeatureName ?? '');
const isNative = (feature: FeatureDefinition): boolean => feature.CollectionType === undefined;
const isVector = (feature: FeatureDefinition): boolean => feature.CollectionType === CollectionType.VECTOR;

/** Compares the declared features with the live ones. The deployed template separates an edit from drift. */
export function featureFindings(
  kind: ResourceTraits,
  change: Change,
  ttlResource: Change | undefined,
  group: DescribedGroup,
): PlanFinding[] {
  const [now, then] = (['declared', 'before'] as const).map((version) =>
    [
      at(change[version]?.properties, 'FeatureDefinitions') ?? [],
      at(ttlResource?.[version]?.properties, 'CollectionFeatures') ?? [],
    ].flat(),
  ) as [FeatureDefinition[], FeatureDefinition[]];
  if (unknownsIn([now, then]).length > 0) return [valueUnknown('The list of features', [now, then])];
  const { added, removed, retyped } = diffFeatures(now, group.FeatureDefinitions ?? []);
  const edit = diffFeatures(now, then);
  const removedFromApp = new Set(namesOf(edit.removed));
  const dropped = namesOf(removed).filter((name) => removedFromApp.has(name));
  const undeclared = namesOf(removed).filter((name) => !removedFromApp.has(name));
  const native = namesOf(added.filter(isNative));
  const collections = namesOf(added.filter((feature) => !isNative(feature)));

  const findings = retyped.map((feature) => finding('feature-retyped', feature));
  if (dropped.length > 0) findings.push(finding('feature-removed', { kind, features: dropped }));
  if (undeclared.length > 0) findings.push(finding('features-undeclared', { features: undeclared }));
  if (native.length > 0) findings.push(addition(native, change.before !== undefined, edit.added.some(isNative)));
  const [[name], [live]] = [namesOf(added.filter(isVector)), namesOf(removed.filter(isVector))];
  if (name && live) findings.push(finding('second-vector', { name, live }));
  else if (ttlResource && collections.length > 0) {
    // The handler adds any number of them, whenever it runs.
    const details = { features: collections, areLive: false, areCollections: true };
    findings.push(finding(isEdited(ttlResource) ? 'features-added' : 'features-missing', details));
  }
  if (change.before && added.length === 0 && edit.added.length > 0 && retyped.length === 0) {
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
