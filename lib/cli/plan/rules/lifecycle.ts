import { at, compare, type Edit } from '../../../core/compare';
import type { OldResource, ResourceTraits } from '../catalogue/details';
import { retains, type Resource } from '../evaluate/resource';
import type { AccountReader } from '../load/account-reader';
import { finding, valueUnknown, type PlanFinding } from './findings';

/** For a resource that `edit` replaces. The new template's policy decides what happens to the old one. */
export function replacement(kind: ResourceTraits, edit: Edit, declared: Resource, before: Resource): PlanFinding {
  return finding('resource-replaced', { kind, edit, old: oldResource(before, declared.updateReplacePolicy) });
}

/** For a resource that leaves its stack. `added` are the new resources, one of which may be the same construct. */
export function removal(
  kind: ResourceTraits,
  before: Resource,
  isStackRetained: boolean,
  added: readonly Resource[],
): PlanFinding {
  const idOf = ({ path }: Resource): string | undefined => path.split('/').at(-1);
  const withSameId = added.filter((one) => idOf(one) === idOf(before));
  return finding('resource-removed', {
    kind,
    old: oldResource(before, isStackRetained ? 'Retain' : before.deletionPolicy),
    nameTakenBy: added.find(({ properties }) => at(properties, kind.nameProperty) === before.physicalId)?.path,
    movedTo: (withSameId.length > 0 ? withSameId : added).map(({ path }) => path),
  });
}

export function deletionPolicyChange(kind: ResourceTraits, declared: Resource, before: Resource): PlanFinding[] {
  const [from, to] = [before, declared].map(({ deletionPolicy }) => deletionPolicy ?? 'Delete');
  return compare(from, to) === 'same' ? [] : [finding('deletion-policy-changed', { kind, from, to })];
}

/** For a resource that its stack still lists, but that no longer exists. */
export function deletedOutsideStack(kind: ResourceTraits, mayBeEdited: boolean): PlanFinding {
  return finding(mayBeEdited ? 'deleted-resource-edited' : 'deleted-outside-stack', { kind });
}

/** For an edit to a create-only property of a resource that keeps its name. */
export function createOnlyEdit(kind: ResourceTraits, edit: Edit): PlanFinding {
  if (edit.isCertain) return finding('create-only-changed', { kind, edit });
  return valueUnknown(`The create-only ${edit.path}`, [edit.after, edit.before]);
}

/** For a create-only property that differs from the resource that is to be imported. */
export function importMismatch(kind: ResourceTraits, name: string, edit: Edit): PlanFinding {
  if (edit.isCertain) return finding('import-mismatch', { kind, name, edit });
  return valueUnknown(`The create-only ${edit.path}`, edit.after);
}

/** Whether a resource that already exists can be imported into the stack that now declares it. */
export async function checkImport(
  reader: AccountReader,
  kind: ResourceTraits,
  declared: Resource,
  name: string,
): Promise<PlanFinding> {
  const owner = await reader.owner(kind.types, name);
  if (owner && owner.stackName === declared.stack.name)
    return finding('logical-id-changed', { kind, logicalId: owner.logicalId });
  if (owner) return finding('owned-by-other-stack', { kind, stackName: owner.stackName });
  if (!retains(declared.deletionPolicy)) return finding('import-needs-retain', { kind });
  return finding('needs-import', { kind, isRetainedOnRollback: declared.deletionPolicy === 'Retain' });
}

function oldResource({ physicalId: name, properties }: Resource, policy: unknown): OldResource {
  return { name, policy, offlineStore: at(properties, 'OfflineStoreConfig.S3StorageConfig.S3Uri') };
}
