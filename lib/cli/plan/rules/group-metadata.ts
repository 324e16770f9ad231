import { at, compare } from '../../../core/compare';
import type { DescribedGroup } from '../../../stores/online/describe-group';
import { hasGuessedText, type Change, type Resource } from '../evaluate/resource';
import type { AccountReader } from '../load/account-reader';
import { finding, type PlanFinding } from './findings';

/** The handler makes one call for each feature and has 13 minutes. Similar SageMaker calls allow one a second. */
const MAX_METADATA_CHANGES = 500;

/** The changes to tags and to feature metadata in a `Custom::FeatureGroupTtl`, which the handler applies. */
export async function metadataFindings(
  reader: AccountReader,
  change: Change,
  group: DescribedGroup,
): Promise<PlanFinding[]> {
  const findings = (await tagsChange(reader, change, group)) ? [finding('tags-changed', {})] : [];
  const [now, then] = [metadataByFeature(change.declared), metadataByFeature(change.before)];
  const changed = [...new Set([...now.keys(), ...then.keys()])].filter(
    (name) => compare(now.get(name), then.get(name)) !== 'same',
  ).length;
  if (changed > 0) findings.push(finding('feature-metadata-changed', {}));
  if (changed > MAX_METADATA_CHANGES)
    findings.push(finding('too-many-metadata-changes', { changed, limit: MAX_METADATA_CHANGES }));
  return findings;
}

async function tagsChange(
  reader: AccountReader,
  { declared, before }: Change,
  group: DescribedGroup,
): Promise<boolean> {
  const tags = at(declared.properties, 'Tags');
  const differs = compare(tags, at(before?.properties, 'Tags')) !== 'same';
  // The live tags decide where there is no deployed template, or its text was guessed.
  const needsLiveTags = before ? !differs && hasGuessedText(before, tags) : differs;
  if (!needsLiveTags) return differs;
  const live = await reader.tags(group);
  return [tags].flat().some((tag) => live.get(at(tag, 'Key') as string) !== at(tag, 'Value'));
}

function metadataByFeature(resource: Resource | undefined): Map<unknown, unknown> {
  const entries: unknown[] = [at(resource?.properties, 'FeatureMetadata') ?? []].flat();
  return new Map(entries.map((entry) => [at(entry, 'FeatureName'), entry]));
}
