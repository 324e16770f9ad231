import { at, compare } from '../../../core/compare';
import { createOnlyDifferences, createOnlyEdits, DATA_CATALOG } from '../../../core/create-only';
import { storageTypeOf } from '../../../core/group-state';
import { StorageType } from '../../../core/store-rules';
import { unknownsIn } from '../../../core/unknown';
import type { DescribedGroup } from '../../../stores/online/describe-group';
import type { ResourceTraits } from '../catalogue/details';
import { hasGuessedText, type Change, type Resource } from '../evaluate/resource';
import type { AccountReader } from '../load/account-reader';
import { finding, valueUnknown, type PlanFinding } from './findings';
import { createOnlyEdit, importMismatch } from './lifecycle';

type Tag = { readonly Key: string; readonly Value: unknown };

export function createOnlyFindings(
  kind: ResourceTraits,
  { declared, before }: Change,
  group: DescribedGroup,
): PlanFinding[] {
  const differences = createOnlyDifferences(group, declared.properties);
  if (!before) return differences.map((edit) => importMismatch(kind, group.FeatureGroupName, edit));

  const edits = createOnlyEdits(before.properties, declared.properties);
  const hiddenEdits = differences.filter(
    ({ path, after }) => hasGuessedText(before, after) && !edits.some((edit) => edit.path === path),
  );
  if (edits.length + hiddenEdits.length > 0)
    return [...edits, ...hiddenEdits].map((edit) => createOnlyEdit(kind, edit));

  // Equal templates can still differ from the group: after an inexact import, or when another stack's output has changed.
  return differences
    .filter(({ isCertain, path }) => isCertain && !path.startsWith(DATA_CATALOG))
    .map((edit) => finding('create-only-drift', { edit }));
}

/** Checks the creation tags that the deployed template shows only as question marks, against the live tags. */
export async function guessedTagFindings(
  reader: AccountReader,
  kind: ResourceTraits,
  { before }: Change,
  deployedTtlResource: Resource | undefined,
  group: DescribedGroup,
): Promise<PlanFinding[]> {
  const guessed = before ? tagsIn(before).filter((tag) => hasGuessedText(before, tag)) : [];
  if (guessed.length === 0) return [];
  const live = await reader.tags(group);
  // The handler applies the creation tags too, with any other value that `Tags.of()` gives them.
  const applied = new Map(tagsIn(deployedTtlResource).map(({ Key, Value }) => [Key, Value]));
  return guessed.flatMap(({ Key: key, Value: value }) => {
    if (compare(applied.get(key) ?? value, value) !== 'same') return [finding('creation-tag-unreadable', { key })];
    if (live.get(key) === value) return [];
    const edit = { path: `Tags.${key}`, before: live.get(key), after: value, isCertain: typeof value === 'string' };
    return [createOnlyEdit(kind, edit)];
  });
}

/** A `FeatureGroupWithTtl` declares `Standard_V2` on its custom resource. Any other tier is a create-only value. */
export function storageTypeFindings({ declared, before }: Change, group: DescribedGroup): PlanFinding[] {
  const [now, then] = [declared, before].map((one) => at(one?.properties, 'StorageType'));
  const live = storageTypeOf(group);
  if (unknownsIn(now).length > 0) return [valueUnknown('The storage type', now)];
  if (now === StorageType.STANDARD_V2)
    return live === StorageType.STANDARD ? [finding('storage-type-upgraded', {})] : [];
  // A `FeatureGroupTtl` has no features, and can't declare a tier.
  if (live !== StorageType.STANDARD_V2 || at(declared.properties, 'Features') === undefined) return [];
  return [finding(then === StorageType.STANDARD_V2 ? 'storage-type-reverted' : 'storage-type-undeclared', {})];
}

export function throughputFindings({ declared, before }: Change, group: DescribedGroup): PlanFinding[] {
  const configs = [declared.properties, (before ?? declared).properties, group].map((one) =>
    at(one, 'ThroughputConfig'),
  );
  if (unknownsIn(configs).length > 0) return [valueUnknown('The throughput', configs)];
  const [wanted, deployed, live] = configs.map(describeThroughput) as [string, string, string];
  if (wanted !== deployed) return [finding('throughput-changed', { from: live, to: wanted })];
  return wanted === live || configs[0] === undefined ? [] : [finding('throughput-drift', { live, declared: wanted })];
}

function tagsIn(resource: Resource | undefined): Tag[] {
  const tags = at(resource?.properties, 'Tags');
  return Array.isArray(tags) ? (tags as Tag[]) : [];
}

function describeThroughput(config: unknown): string {
  if (at(config, 'ThroughputMode') !== 'Provisioned') return 'on-demand';
  const [read, write] = ['Read', 'Write'].map((kind) => Number(at(config, `Provisioned${kind}CapacityUnits`)));
  return `${read} read and ${write} write units`;
}
